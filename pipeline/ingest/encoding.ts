// Which files are refused for their encoding. `--encoding` is for these, and leaves all others as they are.

import { isUtf8 } from 'node:buffer';
import { decodeText } from '../corpus/records/raw-page.ts';
import { textBytes } from '../rows/bytes.ts';

/** By how many the characters that could not be decoded outnumber the others beyond ASCII. */
function excessOfErrors(text: string): number {
  let excess = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) excess += code === 0xfffd ? 1 : -1;
  }
  return excess;
}

/** Whether a file is in an encoding that it does not name. One stray byte in sound UTF-8 is not that. */
export function isGarbled(body: Buffer, contentType: string): boolean {
  return !isUtf8(body) && excessOfErrors(decodeText(body, contentType)) > 0;
}

/** The same for a table or JSON file, which may be too large to hold. */
export async function hasGarbledRows(path: string): Promise<boolean> {
  const decoder = new TextDecoder();
  let excess = 0;
  let replacements = 0;
  try {
    for await (const chunk of textBytes(path)) {
      excess += excessOfErrors(decoder.decode(chunk, { stream: true }));
      // A file in sound UTF-8 may hold the replacement character itself.
      for (let at = chunk.indexOf('\ufffd'); at >= 0; at = chunk.indexOf('\ufffd', at + 1)) replacements++;
    }
  } catch {
    // The reader of its rows comes to the same break, and reports it.
  }
  return excess > replacements;
}
