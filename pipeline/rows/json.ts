import { isUtf8 } from 'node:buffer';
import { splitLines } from '../corpus/files/lines.ts';
import { NOT_UTF8, opening, textBytes } from './bytes.ts';
import { type Entry, type RowRules, unreadable } from './format.ts';
import { tableRows } from './json-table.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
/** The start of an array or of an indented object, perhaps after a comment or a fence. */
const SPANS_LINES = /^\s*(?:(?:\/\/|#|```).*[\r\n]\s*){0,8}(?:\[|\{\s*[\r\n]|\{.*[,:{[]\r?\n[ \t]+["{])/;
const NAMED_AS_LINES = /\.(?:jsonl|ndjson)(?:\.\w+)?$/i;
const BATCH_ROWS = 512;
const SPACE = 0x20;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/**
 * The items of a JSON array, or values that follow each other, a batch for each chunk. One that is longer than
 * `maxBytes` is cut soon after that length, so that it can be refused without being held.
 */
async function* splitValues(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer[]> {
  let pieces: Buffer[] = [];
  let bytes = 0;
  let depth = 0;
  const is = { inList: false, inValue: false, inString: false, escaped: false };
  for await (const chunk of chunks) {
    const values: Buffer[] = [];
    let start = 0;
    const endValue = (end: number): void => {
      values.push(Buffer.concat([...pieces, chunk.subarray(start, end)]));
      pieces = [];
      bytes = 0;
      is.inValue = false;
    };
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (is.inString) {
        is.inString = is.escaped || byte !== QUOTE;
        is.escaped = !is.escaped && byte === BACKSLASH;
      } else if (depth === 0 && (byte === COMMA || byte === CLOSE_LIST || (byte === OPEN_LIST && !is.inList))) {
        if (is.inValue) endValue(at);
        if (byte !== COMMA) is.inList = byte === OPEN_LIST;
      } else if (byte > SPACE && (is.inValue || !BYTE_ORDER_MARK.includes(byte))) {
        if (!is.inValue) start = at;
        is.inValue = true;
        is.inString = byte === QUOTE;
        if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
        else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && depth > 0 && --depth === 0) endValue(at + 1);
      }
    }
    if (is.inValue && bytes <= maxBytes) {
      pieces.push(chunk.subarray(start));
      bytes += chunk.length - start;
    }
    yield values;
  }
  if (is.inValue || is.inList)
    throw new Error('broken JSON', { cause: 'it is cut short, or a quote or bracket is missing' });
}

async function* entriesOf(
  batches: AsyncIterable<Buffer[]>,
  unit: Entry['unit'],
  maxBytes: number,
): AsyncGenerator<Entry[]> {
  let number = 0;
  for await (const batch of batches) {
    const entries: Entry[] = [];
    for (const bytes of batch) {
      number++;
      const json = bytes.length <= maxBytes && !isUtf8(bytes) ? null : bytes.toString();
      if (json === null) entries.push({ unit, number, ...unreadable(NOT_UTF8) });
      else if (json.trim() !== '') entries.push({ unit, number, json, bytes });
    }
    yield entries;
  }
}

/** One object a line, an array of objects, indented objects, or one that holds a table. The file's start says which, and not its name. */
export async function* readJson(path: string, rules: RowRules): AsyncGenerator<Entry[]> {
  const { maxBytes } = rules;
  const hasLines = !SPANS_LINES.test(await opening(path, 1 << 16, rules.encoding));
  const batches = (hasLines ? splitLines : splitValues)(textBytes(path, rules), maxBytes);
  let count = 0;
  /** The first entry waits here until it is known not to be the only one. */
  let held: Entry[] = [];
  try {
    for await (const entries of entriesOf(batches, hasLines ? 'line' : 'row', maxBytes)) {
      count += entries.length;
      held = [...held, ...entries];
      if (count > 1) yield held.splice(0);
    }
  } catch (error) {
    yield held;
    throw error;
  }
  const [only] = count === 1 && !rules.textNames ? held : [];
  const rows =
    only && 'json' in only ? tableRows(only.json, rules.columns, hasLines && NAMED_AS_LINES.test(path)) : undefined;
  if (!rows) return yield held;
  for (let first = 0; first < rows.length; first += BATCH_ROWS)
    yield rows.slice(first, first + BATCH_ROWS).map((json, at) => ({ unit: 'row', number: first + at + 1, json }));
}
