// Files whose extension no format claims: a bare README, source code, a small table, or what its first bytes give away.

import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { decodeText } from '../corpus/records/raw-page.ts';
import { detectFormat, hasExtension } from '../formats/detect.ts';
import { fileNameOf, isBareText, sourceLanguageOf } from '../formats/file-names.ts';
import { IMAGES } from '../formats/image.ts';
import { source, table } from '../formats/local.ts';
import { mayBeOffice } from '../formats/office.ts';
import { text } from '../formats/text.ts';
import { firstBytes } from '../rows/bytes.ts';
import { Refusal } from '../rows/format.ts';
import { LFS_POINTER, readTexts } from '../rows/index.ts';
import { tooLarge } from '../web/client/content-encoding.ts';
import { containerOf } from './containers.ts';
import { storedText } from './encoding.ts';
import type { IngestRules, Item, SourceFile } from './item.ts';

type Found = Exclude<Item, { target: string }>;

const isTableFile = (url: string): boolean => hasExtension(url, ['.csv', '.tsv']);

/** Only UTF-16 has NULs in its text. */
const isBinary = (start: Buffer): boolean =>
  start.subarray(0, 1024).includes(0) && !/^(?:fffe|feff)/.test(start.toString('hex', 0, 2));

/** The kind of record that a file is stored as for its name, unless its first bytes are no text. */
function textKindOf(url: string, start: Buffer, rules: IngestRules): string | undefined {
  if (isBinary(start)) return undefined;
  if (sourceLanguageOf(url)) return rules.readsSource ? source.name : undefined;
  return isBareText(url) ? text.name : undefined;
}

/** Whether a file's first bytes suggest a format. Templates and components start with a tag too, and are no pages. */
function mayBeDocument(url: string, start: Buffer, { formats, readsImages }: IngestRules): boolean {
  const opening = start.toString('latin1', 0, 1024);
  if (mayBeOffice(start) || (readsImages && IMAGES.some(({ signature }) => signature?.test(opening)))) return true;
  const format = detectFormat(url, undefined, start, formats);
  if ('reason' in format || format.name !== 'html') return !('reason' in format);
  return !sourceLanguageOf(url) && (!fileNameOf(url).includes('.') || /<(?:!doctype )?html[\s>]/i.test(opening));
}

/** A CSV or TSV file as one document. Null if it looks like a data set. */
async function tableDocument(url: string, body: Buffer, rules: IngestRules): Promise<Found | null> {
  const { DATA_SET, tableIn } = await import('../rows/csv-table.ts');
  const stored = storedText(url, table.name, 'text/plain', body, rules.encoding);
  const found = tableIn(decodeText(body, 'headers' in stored ? stored.headers['content-type'] : 'text/plain'));
  if (found === DATA_SET) return null;
  return 'reason' in found && 'headers' in stored ? { url, failure: found } : stored;
}

/** What `read` makes of such a file, if its name decides. It has no use for rows, so any small table is one. */
export async function unclaimedBody(url: string, body: Buffer, rules: IngestRules): Promise<Found | null> {
  if (isTableFile(url))
    return (await tableDocument(url, body, rules)) ?? { url, failure: (await import('../rows/csv-table.ts')).DATA_SET };
  const kind = textKindOf(url, body, rules);
  const isDialect = kind && rules.formats.some(({ dialect }) => dialect?.holds(body));
  return kind && !isDialect ? storedText(url, kind, 'text/plain', body, rules.encoding) : null;
}

async function tableFile({ path, url, size }: SourceFile, rules: IngestRules): Promise<Found | null> {
  // Whoever names a column wants rows, and must hear that it is missing.
  if (rules.columns?.text || size > rules.maxBytes) return null;
  const { findHeader, isText } = await import('../rows/csv-header.ts');
  const header = await findHeader(path, ['text']).catch(() => undefined);
  if (!header || header.names.some((name) => isText(name, ['text']))) return null;
  const body = await readFile(path);
  if (
    (isBinary(body) && !isUtf8(body) && !rules.encoding) ||
    body.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER
  )
    return null;
  const found = await tableDocument(url, body, rules);
  if (found && 'failure' in found) throw new Refusal(found.failure.detail);
  const advice = '--column text=NAME makes a document of each row.';
  if (found) rules.warn?.('read-as-table', `${path} has no "text" column, so it is one table. ${advice}`);
  return found;
}

/** Whether a JSON file is a data set, and not such a thing as a package's settings. */
async function hasTexts(path: string, { maxBytes, columns = {} }: IngestRules): Promise<boolean> {
  try {
    for await (const batch of readTexts(path, { maxBytes, columns }))
      if (batch.some((row) => 'text' in row)) return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return false;
}

/** What `ingest` makes of such a file, or null if it is no single document. `byContent` reads it by its bytes alone. */
export async function unclaimedFile(
  file: SourceFile,
  rules: IngestRules,
  byContent: (body: Buffer) => Found,
): Promise<Found | null> {
  const { path, url, size } = file;
  if (isTableFile(url)) return tableFile(file, rules);
  const fits = size <= rules.maxBytes;
  if (containerOf(url) && !(rules.readsSource && sourceLanguageOf(url) && fits && !(await hasTexts(path, rules))))
    return null;
  const start = await firstBytes(path, 1024).catch(() => null);
  const kind = start && textKindOf(url, start, rules);
  if (kind && !fits) return { url, failure: tooLarge(rules.maxBytes) };
  if (kind) return storedText(url, kind, 'text/plain', await readFile(path), rules.encoding);
  if (!start || !fits || !mayBeDocument(url, start, rules)) return null;
  const found = byContent(await readFile(path));
  return 'failure' in found && found.failure.reason === 'unsupported-type' ? null : found;
}
