import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { causeOf } from '../../corpus/errors.ts';
import { actualPath, fileUrl, storedPath } from '../../corpus/files/layout.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { formatsWith } from '../../formats/detect.ts';
import type { CrawlRun } from '../context.ts';
import type { Counters } from '../counters.ts';
import type { CrawlPass } from '../frontier/merge-link.ts';
import { localPaths } from '../seeds/sources.ts';
import { afterOutcome } from '../state/lifecycle.ts';
import type { FileRow } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import type { IngestRules } from './item.ts';
import { readItems, shadowsContainer } from './read-items.ts';
import { type DirectoryEntry, walk } from './walk.ts';
import { IngestWriter, SUPERSEDED } from './writer.ts';

const BATCH_FILES = 512;
/** A shell's `*` can give more paths than a statement can take values. */
const BATCH_ROOTS = 8192;
const DELETED: Failure = { reason: 'gone', detail: 'no longer on disk' };

interface PathIngest {
  run: CrawlRun;
  state: State;
  writer: IngestWriter;
  rules: IngestRules;
  /** The URL of the path that is ingested. */
  root: string;
  /** The URLs of all of the corpus's paths. */
  roots: Set<string>;
  /** A random name for this ingest, with which it marks the files that it sees and reads. */
  token: string;
}

function rulesOf({ options }: CrawlRun): IngestRules {
  return { maxBytes: options.maxBytes, formats: formatsWith(options.plugins), readsImages: options.ocr.length > 0 };
}

/** Counts the files of a folder that cannot be listed as seen. Says whether it had any. */
async function keepFilesIn({ state, token }: PathIngest, folder: string): Promise<boolean> {
  const prefix = folder === fileUrl('.') ? 'file:' : `${folder}/`;
  const { numUpdatedRows } = await state.db
    .updateTable('files')
    .set({ walk: token })
    .where((eb) => eb(eb.fn('substr', ['url', eb.lit(1), eb.lit([...prefix].length)]), '=', prefix))
    .where('reading', 'is not', null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

async function readFile(
  ingest: PathIngest,
  found: DirectoryEntry,
  url: string,
  known: FileRow | undefined,
): Promise<void> {
  const { run, writer, rules, root, token } = ingest;
  const from = { root, source: url, reading: token };
  // Another --max-bytes, or a plug-in, may make something else of the same file.
  const recipe = `${rules.maxBytes}${shadowsContainer(url, rules.formats) ? ' as one document' : ''}`;
  const stamp = 'stamp' in found ? `${found.stamp} ${recipe}` : null;
  if (known && stamp !== null && known.stamp === stamp && ingest.roots.has(known.root)) {
    return writer.add({ file: { ...known, walk: token } });
  }
  let failure = 'failure' in found ? found.failure : null;
  try {
    for await (const item of 'size' in found ? readItems({ ...found, url }, rules) : []) {
      run.signal.throwIfAborted();
      await writer.add({ item, from });
    }
  } catch (error) {
    const { syscall, path = found.path } = error as NodeJS.ErrnoException;
    if (!['open', 'read'].includes(syscall ?? '') || path !== found.path) throw error;
    failure = { reason: 'unreadable', detail: causeOf(error) };
  }
  if (failure?.reason === 'unreadable' && (known?.stamp || (await keepFilesIn(ingest, url)))) {
    run.emit({
      type: 'notice',
      message: `${found.path} cannot be read (${failure.detail}), so what it last held is kept.`,
    });
    return known && writer.add({ file: { ...known, walk: token } });
  }
  if (failure) await writer.add({ item: { url, failure }, from });
  await writer.add({ file: { url, root, stamp: failure ? null : stamp, reading: token, walk: token } });
}

async function* filesUnder({ config, layout }: CrawlRun, stored: string): AsyncGenerator<DirectoryEntry> {
  const path = actualPath(layout, stored);
  if (existsSync(path)) yield* walk(path, { skip: layout.root, confined: !config.ingested.includes(stored) });
}

/** Says whether there was any file. */
async function readFiles(ingest: PathIngest, stored: string): Promise<boolean> {
  const { layout } = ingest.run;
  let any = false;
  let batch = new Map<string, DirectoryEntry>();
  const readBatch = async (): Promise<void> => {
    const known = await ingest.state.get('files', batch.keys());
    for (const [url, found] of batch) await readFile(ingest, found, url, known.get(url));
    batch = new Map();
  };
  for await (const found of filesUnder(ingest.run, stored)) {
    ingest.run.signal.throwIfAborted();
    any = true;
    batch.set(fileUrl(storedPath(layout, found.path)), found);
    if (batch.size >= BATCH_FILES) await readBatch();
  }
  await readBatch();
  await ingest.writer.flush();
  return any;
}

/** A page is orphaned when its file is gone, or did not have it when it was last read to its end. */
function isOrphaned(roots: string[]): PageFilter {
  return (eb) => {
    const owner = eb
      .selectFrom('files')
      .select('files.url')
      .whereRef('files.url', '=', 'pages.source')
      .whereRef('files.reading', '=', 'pages.reading');
    return eb.and([eb('host', 'in', roots), eb('status', 'not in', ['gone', 'forgotten']), eb.not(eb.exists(owner))]);
  };
}

/** Two files may have one URL. If the later one no longer does, the page is read from the earlier one again. */
async function adoptOrphans(run: CrawlRun, state: State, writer: IngestWriter, orphaned: PageFilter): Promise<void> {
  const { config, layout } = run;
  const marks = await state.db.selectFrom('meta').select('value').where('name', 'like', `${SUPERSEDED}%`).execute();
  const files = await state.get(
    'files',
    marks.map((mark) => mark.value),
  );
  const roots = new Set([...files.values()].flatMap((file) => (file.reading === null ? [] : file.root)));
  const urls = new Set<string>();
  for await (const pages of roots.size > 0 ? state.scanPages(orphaned) : [])
    for (const page of pages) urls.add(page.url);
  if (urls.size === 0) return;

  for (const stored of localPaths(config).filter((path) => roots.has(fileUrl(path)))) {
    for await (const found of filesUnder(run, stored)) {
      const file = files.get(fileUrl(storedPath(layout, found.path)));
      if (!file?.reading || !('size' in found)) continue;
      const from = { root: file.root, source: file.url, reading: file.reading };
      for await (const item of readItems({ ...found, url: file.url }, rulesOf(run))) {
        run.signal.throwIfAborted();
        if (urls.has(item.url)) await writer.add({ item, from });
      }
    }
  }
  await writer.flush();
}

/**
 * Brings the corpus in step with files and folders on disk. Gives those of them that are missing or empty
 * and were left as they are: an unmounted disk looks just like a folder whose files were all deleted.
 */
export async function ingestPaths(
  run: CrawlRun,
  state: State,
  pass: CrawlPass,
  paths: string[],
  counters: Counters,
): Promise<string[]> {
  const { config, options } = run;
  const roots = new Set(localPaths(config).map(fileUrl));
  const writer = new IngestWriter(run, state, pass.number, counters);
  const absent: string[] = [];
  const scanned: string[] = [];
  try {
    for (const path of paths) {
      const ingest = {
        run,
        state,
        writer,
        rules: rulesOf(run),
        root: fileUrl(path),
        roots,
        token: randomBytes(6).toString('hex'),
      };
      if (!(await readFiles(ingest, path)) && !options.allowMassDelete) {
        absent.push(path);
        continue;
      }
      scanned.push(ingest.root);
      await state.db
        .updateTable('files')
        .set({ stamp: null, reading: null })
        .where('root', '=', ingest.root)
        .where('walk', '!=', ingest.token)
        .execute();
    }
    for (let start = 0; start < scanned.length; start += BATCH_ROOTS) {
      const orphaned = isOrphaned(scanned.slice(start, start + BATCH_ROOTS));
      await adoptOrphans(run, state, writer, orphaned);
      await state.revisePages(orphaned, (page) =>
        afterOutcome(page, { type: 'failure', failure: DELETED }, pass.number, run.clock.now(), null),
      );
    }
  } finally {
    await writer.close();
  }
  const { count, example } = writer.repeats;
  if (count > 0) {
    const message = `${count} rows or records repeat a URL of their file with other content, such as ${example}. The last of each is used.`;
    run.emit({ type: 'notice', message });
  }
  return absent;
}
