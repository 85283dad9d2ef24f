import { open } from 'node:fs/promises';
import { readBytes } from '../files/lines.ts';
import { entriesIn } from './entries.ts';
import { TableWriter } from './table.ts';

const MAX_LINE_LENGTH = 2 ** 16;
/** Decoded in pieces this small, the text is garbage before it can grow old. */
const PIECE_BYTES = 2 ** 14;
const EXAMPLES = 3;

export interface ParsedList {
  table: TableWriter;
  hasComments: boolean;
  skipped: number;
  /** The first of the skipped lines. */
  examples: string[];
}

async function isGzip(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return buffer.readUInt16BE() === 0x1f8b;
}

function encodingOf([first, second]: Buffer): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** It throws if the file cannot be read to its end, or has a line that no list has. */
export async function readBlocklist(path: string, signal: AbortSignal): Promise<ParsedList> {
  const list: ParsedList = { table: new TableWriter(), hasComments: false, skipped: 0, examples: [] };
  let number = 0;
  const take = (line: string): void => {
    number++;
    const entries = entriesIn(line);
    if (!entries && list.skipped++ < EXAMPLES)
      list.examples.push(`line ${number}: ${JSON.stringify(line.slice(0, 60))}`);
    if (entries?.length === 0 && line.trim() !== '') list.hasComments = true;
    for (const name of entries ?? []) list.table.add(name);
  };

  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = '';
  for await (const chunk of readBytes(path, await isGzip(path))) {
    signal.throwIfAborted();
    decoder ??= new TextDecoder(encodingOf(chunk));
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const text = rest + decoder.decode(chunk.subarray(at, at + PIECE_BYTES), { stream: true });
      // A carriage return at the end may have its line feed in the next piece.
      const lines = text.includes('\r') ? text.split(/\r\n|\n|\r(?!$)/) : text.split('\n');
      rest = lines.pop() as string;
      for (const line of lines) take(line);
      if (rest.length > MAX_LINE_LENGTH) throw new Error(`line ${number + 1} has over ${MAX_LINE_LENGTH} characters`);
    }
  }
  take(rest);
  return list;
}
