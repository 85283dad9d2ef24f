// The addresses of the links in an xls sheet. [MS-OSHARED] defines a hyperlink.

import { stringReader } from './xls-records.ts';

const HAS = { target: 0x1, fragment: 0x8, label: 0x10, frame: 0x80, plainTarget: 0x100 };
const [URL_MONIKER, FILE_MONIKER] = [0x79ea_c9e0, 0x303];
const TOKEN = { text: 0x17, hyperlink: 359 };

/** Of a record HLink. Empty for a link within the workbook, and for a damaged one. */
export function addressIn(data: Buffer): string {
  let at = 28;
  const number = (bytes: number): number => {
    at += bytes;
    return at > data.length ? 0 : data.readUIntLE(at - bytes, bytes);
  };
  const text = (bytes: number, encoding: BufferEncoding = 'utf16le'): string => {
    at += bytes;
    return data
      .subarray(at - bytes, at)
      .toString(encoding)
      .split('\0', 1)[0];
  };
  const moniker = (): string => {
    const kind = number(4);
    at += 12;
    if (kind !== FILE_MONIKER) return kind === URL_MONIKER ? text(number(4)) : '';
    const [up, short] = ['../'.repeat(Math.min(number(2), 100)), text(number(4), 'latin1')];
    at += 24;
    return up + (number(4) > 0 ? text(2 + number(4)).slice(1) : short);
  };
  const flags = number(4);
  for (const flag of [HAS.label, HAS.frame]) if (flags & flag) text(2 * number(4));
  if (!(flags & HAS.target)) return '';
  const target = flags & HAS.plainTarget ? text(2 * number(4)) : moniker();
  return target && flags & HAS.fragment ? `${target}#${text(2 * number(4))}` : target;
}

/** Of a record Formula that is `HYPERLINK("address", …)`, with the label if that is a text too. */
export function hyperlinkIn(data: Buffer): { address: string; label?: string } | null {
  const tokens = data.subarray(22, 22 + (data.length > 22 ? data.readUInt16LE(20) : 0));
  if (tokens.length < 7 || tokens[0] !== TOKEN.text || tokens.readUInt16LE(tokens.length - 2) !== TOKEN.hyperlink)
    return null;
  const textAt = (at: number): string => stringReader([tokens], at + 1, 1)().text;
  const after = (at: number): number => at + 3 + tokens[at + 1] * (tokens[at + 2] & 1 ? 2 : 1);
  const [second, call] = [after(0), tokens.length - 4];
  if (tokens[second] === TOKEN.text && after(second) === call) return { address: textAt(0), label: textAt(second) };
  // Nothing, or one reference or number, lies between. More may be working out the address.
  return call - second <= 5 && (call === second || tokens[call - 3] === 2) ? { address: textAt(0) } : null;
}
