// Which files are refused for their encoding. `--encoding` is for these, and leaves all others as they are.

import { isUtf8 } from 'node:buffer';
import { decodeText } from '../corpus/records/raw-page.ts';
import { NOT_UTF8, notInEncoding, textBytes } from '../rows/bytes.ts';
import { unreadable } from '../rows/format.ts';
import type { Item } from './item.ts';

/** By how many the characters that could not be decoded outnumber the others beyond ASCII. */
function excessOfErrors(text: string): number {
  let excess = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) excess += code === 0xfffd ? 1 : -1;
  }
  return excess;
}

/** UTF-16 without a byte order mark may be sound UTF-8. Its NULs are dropped, which gives the right text only for ASCII. */
function isUnmarkedUtf16(body: Buffer): boolean {
  const nuls = [0, 0];
  for (let at = body.indexOf(0); at >= 0; at = body.indexOf(0, at + 1)) nuls[at % 2]++;
  const [fewer, more] = nuls.sort((a, b) => a - b);
  // Every space has one, and all are on the same side of their character.
  return more > 2 && more * 50 > body.length && fewer * 10 < more && more * 2 < body.length - 1;
}

/** Whether a file is in an encoding that it does not name. One stray byte in sound UTF-8 is not that. */
function isGarbled(body: Buffer, contentType: string): boolean {
  return isUtf8(body) ? isUnmarkedUtf16(body) : excessOfErrors(decodeText(body, contentType)) > 0;
}

/** The record of a text file, or why it is refused. */
export function storedText(
  url: string,
  kind: string,
  type: string,
  body: Buffer,
  encoding?: string | null,
): Exclude<Item, { target: string }> {
  const stored = { url, kind, headers: { 'content-type': type }, body, status: null };
  if (!isGarbled(body, type)) return stored;
  if (!encoding) return { url, ...unreadable(NOT_UTF8) };
  // The record names the encoding as a server would, so a replay needs no option.
  const named = `${type}; charset=${encoding}`;
  if (decodeText(body, named).includes('\ufffd')) return { url, ...unreadable(notInEncoding(encoding)) };
  return { ...stored, headers: { 'content-type': named } };
}

/** Like `isGarbled`, for a table or JSON file, which may be too large to hold. */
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
