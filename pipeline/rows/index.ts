// Data sets, as `ingest`, `--against` and `--decontaminate` read them.

import { messageOf } from '../corpus/errors.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { hasExtension } from '../formats/detect.ts';
import { tooLarge } from '../web/client/content-encoding.ts';
import { firstBytes, notInEncoding } from './bytes.ts';
import { pathsIn, valuesAt } from './columns.ts';
import { type Entry, Refusal, type RowReader, type RowRules, unreadable } from './format.ts';
import { parseRow, type Row, type RowError, textOf } from './row.ts';

interface RowFormat {
  extensions: string[];
  isText?: true;
  load(): Promise<RowReader>;
}

export const ROW_FORMATS: RowFormat[] = [
  { extensions: ['.jsonl', '.ndjson', '.json'], isText: true, load: async () => (await import('./json.ts')).readJson },
  { extensions: ['.csv', '.tsv'], isText: true, load: async () => (await import('./csv.ts')).readCsv },
  { extensions: ['.parquet', '.pq'], load: async () => (await import('./parquet/index.ts')).readParquet },
  { extensions: ['.arrow', '.feather', '.arrows'], load: async () => (await import('./arrow.ts')).readArrow },
];

export const LFS_POINTER = 'version https://git-lfs';
/** A file is refused if so many rows at its start all lack the text's column. */
const ROWS_WITHOUT_TEXT = 1000;
const LISTED_COLUMNS = 40;

/** `place` is in words, such as "line 3". A failure's detail starts with it. */
export type Placed<Found> = { place: string } & (Found | { failure: Failure; breaksOff?: true });

export function rowFormatOf(name: string): RowFormat | undefined {
  return ROW_FORMATS.find(({ extensions }) => hasExtension(name.replace(/\.(gz|zstd?)$/i, ''), extensions));
}

function failed(place: string, { reason, detail }: Failure): Placed<never> {
  return { place, failure: { reason, detail: `${place}: ${detail}` } };
}

function parsed(entry: Entry, { maxBytes, columns, encoding }: RowRules): Placed<{ row: Row }> {
  const place = `${entry.unit} ${entry.number}`;
  if ('failure' in entry) return failed(place, entry.failure);
  if (entry.json.length * 3 > maxBytes && Buffer.byteLength(entry.json) > maxBytes)
    return failed(place, tooLarge(maxBytes));
  if (encoding && entry.json.includes('\ufffd')) return failed(place, unreadable(notInEncoding(encoding)).failure);
  const row = parseRow(entry.json, columns);
  if ('error' in row) return failed(place, unreadable(row.error).failure);
  if (row.json.length === entry.json.length) row.bytes = entry.bytes;
  return { place, row };
}

/** A file's rows, in batches. It throws a `Refusal` if the file breaks before the first of them. */
export async function* readRows(path: string, rules: RowRules): AsyncGenerator<Placed<{ row: Row }>[]> {
  if (String(await firstBytes(path, LFS_POINTER.length)) === LFS_POINTER)
    throw new Refusal('a Git LFS pointer in place of the file; fetch it with git lfs pull');
  const read = await (rowFormatOf(path) as RowFormat).load();
  let last: Entry | undefined;
  try {
    for await (const entries of read(path, rules)) {
      last = entries.at(-1) ?? last;
      yield entries.map((entry) => parsed(entry, rules));
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall || rules.signal?.aborted) throw error;
    const { cause } = error as Error;
    const after = last ? ` after ${last.unit} ${last.number}` : '';
    const detail = `${messageOf(error)}${after}${cause ? ` (${messageOf(cause)})` : ''}`;
    if (!last) throw new Refusal(detail, { cause: error });
    yield [{ place: `${last.unit} ${last.number + 1}`, ...unreadable(detail), breaksOff: true }];
  }
}

/** Says what a row has in place of a column, and the flag that would take its longest string. */
export function missingColumn({ values }: Row, lacks: string): Refusal {
  const paths = pathsIn(values);
  const lengthAt = (path: string): number => JSON.stringify(valuesAt(values, path)).length;
  const listed = paths.slice(0, LISTED_COLUMNS);
  const [likeliest = 'NAME'] = listed.toSorted((a, b) => lengthAt(b) - lengthAt(a));
  const has = listed.map((path) => JSON.stringify(path.slice(0, 80))).join(', ') || 'none';
  const flag = /^[\w.-]+$/.test(likeliest) ? `text=${likeliest}` : 'text=NAME';
  const refusal = new Refusal(
    `no "${lacks}" column; it has ${has}${paths.length > listed.length ? ', …' : ''}. Name the text's, as in --column ${flag}`,
  );
  return Object.assign(refusal, { lacksColumn: true });
}

/** The same with each row's text. It also throws a `Refusal` if the file has no column for that. */
export async function* readTexts(path: string, rules: RowRules): AsyncGenerator<Placed<{ row: Row; text: string }>[]> {
  const held: Placed<{ row: Row; text: string }>[] = [];
  let hasColumn = false;
  let refusal: Refusal | undefined;
  for await (const batch of readRows(path, rules)) {
    for (const found of batch) {
      if ('failure' in found) {
        held.push(found);
        continue;
      }
      const text: string | RowError = textOf(found.row);
      held.push(
        typeof text === 'string'
          ? { place: found.place, row: found.row, text }
          : failed(found.place, unreadable(text.error).failure),
      );
      if (typeof text === 'string' || !text.lacks) hasColumn = true;
      else if (!hasColumn) refusal ??= missingColumn(found.row, text.lacks);
    }
    if (!hasColumn && held.length < ROWS_WITHOUT_TEXT) continue;
    if (!hasColumn && refusal) throw refusal;
    yield held.splice(0);
  }
  if (!hasColumn && refusal) throw refusal;
  yield held;
}
