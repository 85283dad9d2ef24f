// Reads those files under one ingested path that have changed.

import { existsSync } from 'node:fs';
import { causeOf } from '../corpus/errors.ts';
import { actualPath, fileUrl, type Layout, storedPath } from '../corpus/files/layout.ts';
import { type DirectoryEntry, isPassedOver, type WalkRules, walk } from '../corpus/files/walk.ts';
import { sha256 } from '../corpus/records/document.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { IngestCounts } from '../corpus/run/events.ts';
import type { CrawlRun } from '../crawl/context.ts';
import { isFileUnder } from '../crawl/state/files.ts';
import type { FileRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { sourceLanguageOf } from '../formats/file-names.ts';
import { columnMap } from '../rows/columns.ts';
import { Refusal } from '../rows/format.ts';
import { type IngestRules, published } from './item.ts';
import { mayHaveMembers, type Opener, readWithMembers } from './members/index.ts';
import type { PassedOver } from './orphans.ts';
import { shadowsContainer, typeByName } from './read-items.ts';
import type { IngestWriter } from './writer.ts';

const BATCH_FILES = 512;

export interface PathIngest {
  run: CrawlRun;
  state: State;
  writer: IngestWriter;
  rules: IngestRules;
  walkRules: WalkRules;
  opener: Opener;
  passedOver: PassedOver;
  /** The files that this run has read, or has found gone. */
  touched: Set<string>;
  encodingAt(path: string): string | null;
  /** The URL of the path that is ingested. */
  root: string;
  /** The URLs of all of the corpus's paths. */
  roots: Set<string>;
  /** A random name for this ingest, with which it marks the files that it sees and reads. */
  token: string;
  /** Whether `--column` was given for this very path. */
  hasColumns: boolean;
  /** A notice for each file that could not be read, and whose pages stay. */
  kept: string[];
  count(name: keyof IngestCounts): void;
}

/** Counts the files of a folder that cannot be listed as seen. Says whether it had any. */
async function keepFilesIn({ state, token }: PathIngest, folder: string): Promise<boolean> {
  const { numUpdatedRows } = await state.db
    .updateTable('files')
    .set({ walk: token })
    .where(isFileUnder(folder))
    .where('url', '!=', folder)
    .where('reading', 'is not', null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** Whether the corpus has pages of a file, or of the files in a folder, that cannot be read now. They stay. */
async function keepsPages(
  ingest: PathIngest,
  url: string,
  known: FileRow | undefined,
  isFile: boolean,
): Promise<boolean> {
  if (!known?.reading) return !isFile && keepFilesIn(ingest, url);
  const own = (await ingest.state.get('pages', [url])).get(url);
  return own ? own.record !== null : true;
}

/** The rows after a break may well be those that the file had before. */
async function keepUnreadRows({ run, state, writer, token }: PathIngest, path: string, url: string): Promise<void> {
  await writer.flush();
  await state.updatePages((eb) => eb.and([state.heldBy(url)(eb), eb('record', 'is not', null)]), {
    reading: token,
  });
  run.emit({
    type: 'notice',
    code: 'source-unread',
    message: `${path} breaks off, so the rows that it last held are kept.`,
  });
}

/** Keeps a document that cannot be taken apart tonight, with its members. Says whether the corpus has it. */
async function keepsDocument({ run, state, writer, token }: PathIngest, url: string, why: Failure): Promise<boolean> {
  await writer.flush();
  if (!(await state.get('pages', [url])).get(url)?.record) return false;
  await state.updatePages((eb) => eb('url', '=', url), { reading: token });
  await state.updatePages(state.heldBy(url), { reading: token });
  const message = `${url} cannot be read (${why.detail}), so what it last held is kept.`;
  run.emit({ type: 'notice', code: 'source-unread', message });
  return true;
}

async function readFile(
  ingest: PathIngest,
  found: DirectoryEntry,
  url: string,
  known: FileRow | undefined,
): Promise<void> {
  const { run, writer, root, token } = ingest;
  const site = run.sites.pathOf(url);
  const options = run.sites.optionsAt(url);
  const encoding = ingest.encodingAt(found.path) ?? options.encoding;
  const columns = site?.options.column && !ingest.hasColumns ? columnMap(options.column) : ingest.rules.columns;
  const rules = { ...ingest.rules, encoding, columns, readsSource: options.sourceCode };
  ingest.count('files');
  const from = { root, source: url, reading: token };
  // Another --encoding, --max-bytes or --column, or a plug-in, may make something else of the same file.
  const prunes = options.prune.length > 0 && mayHaveMembers(url) ? `${JSON.stringify(options.prune)} ` : '';
  const maybeSource = mayHaveMembers(url) || (sourceLanguageOf(url) && !typeByName(url, rules.formats));
  const isSource = rules.readsSource && maybeSource;
  const label = prunes + (encoding ? `${encoding} ` : '') + (isSource ? 'source ' : '');
  // The records of its rows name their site.
  const within = site ? `${sha256(site.url).slice(0, 12)} ` : '';
  const start =
    'stamp' in found && `${label}${found.stamp} ${rules.maxBytes} ${within}${shadowsContainer(url, rules.formats)} `;
  let stamp = start ? start + JSON.stringify(rules.columns) : null;
  // A file that lies under two paths keeps the columns of the other, unless this one has its own.
  const anyColumnsDo = known?.root !== root && !ingest.hasColumns;
  const isSame = start && (anyColumnsDo ? known?.stamp?.startsWith(start) : known?.stamp === stamp);
  if (known && isSame && ingest.roots.has(known.root)) {
    return writer.add({ file: { ...known, walk: token } });
  }
  ingest.count('read');
  ingest.touched.add(url);
  // What an earlier release made of these very bytes is no better than what they give now. See state/migrations.ts.
  const hasFormerPages = !('stamp' in found && known?.stamp?.startsWith(`unchecked ${found.stamp} `));
  if (!hasFormerPages) writer.rechecked.add(url);
  let failure = 'failure' in found ? found.failure : null;
  try {
    for await (const item of 'size' in found ? readWithMembers({ ...found, url }, rules, ingest.opener) : []) {
      run.signal.throwIfAborted();
      if ('url' in item && item.url !== url) ingest.count('rows');
      if ('failure' in item && item.mayPass) {
        stamp = null;
        if (await keepsDocument(ingest, item.url, item.failure)) continue;
      }
      await writer.add('siteFile' in item ? { ...item, from } : { item: published(item), from });
      if (hasFormerPages && known?.reading && 'breaksOff' in item && item.breaksOff)
        await keepUnreadRows(ingest, item.member ?? found.path, item.member ?? url);
    }
  } catch (error) {
    const { syscall, path = found.path } = error as NodeJS.ErrnoException;
    if (!(error instanceof Refusal) && (!['open', 'read'].includes(syscall ?? '') || path !== found.path)) throw error;
    failure = { reason: 'unreadable', detail: causeOf(error) };
    if (!(error instanceof Refusal)) stamp = null;
  }
  if (failure?.reason === 'unreadable') {
    // A JSON file that was source code goes with --source-code.
    const wasSource = !isSource && /^(?:\S+ )?source /.test(known?.stamp ?? '');
    if (!wasSource && (hasFormerPages || stamp === null) && (await keepsPages(ingest, url, known, 'size' in found))) {
      ingest.kept.push(`${found.path} cannot be read (${failure.detail}), so what it last held is kept.`);
      return known && writer.add({ file: { ...known, walk: token } });
    }
    writer.troubles.refused(found.path, failure.detail);
  }
  if (failure) await writer.add({ item: { url, failure }, from });
  await writer.add({ file: { url, root, stamp, reading: token, walk: token } });
}

/** Lists a file or folder that the walk has passed over, unless an earlier run has listed it for the same cause. */
async function listPassedOver(
  ingest: PathIngest,
  url: string,
  failure: Failure,
  known: FileRow | undefined,
): Promise<void> {
  const { writer, root, token } = ingest;
  const stamp = `${failure.reason} ${failure.detail}`;
  ingest.passedOver.set(url, failure);
  if (known?.stamp === stamp && ingest.roots.has(known.root)) return writer.add({ file: { ...known, walk: token } });
  ingest.touched.add(url);
  await writer.add({ item: { url, failure }, from: { root, source: url, reading: token } });
  await writer.add({ file: { url, root, stamp, reading: token, walk: token } });
}

export async function* filesUnder(layout: Layout, stored: string, rules: WalkRules): AsyncGenerator<DirectoryEntry> {
  const path = actualPath(layout, stored);
  if (existsSync(path)) yield* walk(path, rules);
}

/** Says how many files there were, and how many other files and folders were passed over. */
export async function readFiles(ingest: PathIngest, stored: string): Promise<{ files: number; others: number }> {
  const { layout } = ingest.run;
  const counts = { files: 0, others: 0 };
  let batch = new Map<string, DirectoryEntry>();
  const readBatch = async (): Promise<void> => {
    const known = await ingest.state.get('files', batch.keys());
    for (const [url, found] of batch) {
      if ('failure' in found && isPassedOver(found.failure)) {
        counts.others++;
        await listPassedOver(ingest, url, found.failure, known.get(url));
      } else {
        counts.files++;
        await readFile(ingest, found, url, known.get(url));
      }
    }
    batch = new Map();
  };
  for await (const found of filesUnder(layout, stored, ingest.walkRules)) {
    ingest.run.signal.throwIfAborted();
    batch.set(fileUrl(storedPath(layout, found.path)), found);
    if (batch.size >= BATCH_FILES) await readBatch();
  }
  await readBatch();
  await ingest.writer.flush();
  return counts;
}
