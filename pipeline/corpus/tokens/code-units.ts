import { endianness } from 'node:os';

const IS_BIG_ENDIAN = endianness() === 'BE';
const usual = new Uint16Array(2 ** 16);
const usualBytes = Buffer.from(usual.buffer);

/**
 * A text's UTF-16 code units, which a loop reads twice as fast as those of a string. The array may be longer than the
 * text, and the next call overwrites it.
 */
export function codeUnitsOf(text: string): Uint16Array {
  const units = text.length <= usual.length ? usual : new Uint16Array(text.length);
  const bytes = units === usual ? usualBytes : Buffer.from(units.buffer);
  const written = bytes.write(text, 'utf16le');
  if (IS_BIG_ENDIAN) bytes.subarray(0, written).swap16();
  return units;
}
