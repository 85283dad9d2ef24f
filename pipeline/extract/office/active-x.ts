// The checkboxes of Word's "ActiveX controls" keep their state and their label in a file each, as [MS-OFORMS] defines it.

import CFB from 'cfb';
import { checkbox } from './marks.ts';

/** The bytes of each property that a control's mask may announce, by its bit. */
const SIZES = [4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4];
const BIT = { size: 8, value: 22, label: 23 };
/** The classes CheckBox and OptionButton. */
export const CHECKBOX_CLASS = /\{8BD21D[45]0-EC42-11CE-9E0D-00AA006002F3\}/i;
const ONE_BYTE_EACH = 0x8000_0000;

function checkboxOf(data: Buffer): string {
  const has = (bit: number): boolean => (data[4 + (bit >> 3)] & (1 << (bit & 7))) > 0;
  const values = new Map<number, number>();
  let at = 12;
  const align = (bytes: number): void => {
    at = Math.ceil(at / bytes) * bytes;
  };
  for (const [bit, bytes] of SIZES.entries()) {
    if (bytes === 0 || !has(bit)) continue;
    align(bytes);
    values.set(bit, data.readUIntLE(at, bytes));
    at += bytes;
  }
  align(4);
  if (has(BIT.size)) at += 8;
  const [value, label] = [BIT.value, BIT.label].map((bit) => {
    const [start, length] = [at, values.get(bit) ?? 0];
    const end = start + (length % ONE_BYTE_EACH);
    at = end;
    align(4);
    return data.toString(length >= ONE_BYTE_EACH ? 'latin1' : 'utf16le', start, end);
  });
  return `${checkbox(value === '1')} ${label}`.trim();
}

/** The sign and the label of the checkbox in a control's file. Empty if that is damaged. */
export function activeCheckbox(file: Buffer): string {
  try {
    return checkboxOf(
      file[0] === 0xd0 ? Buffer.from(CFB.find(CFB.parse(file), '/contents')?.content ?? []) : file.subarray(16),
    );
  } catch {
    return '';
  }
}
