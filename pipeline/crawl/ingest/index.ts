import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { messageOf } from '../../corpus/errors.ts';
import { actualPath, fileUrl, storedPath } from '../../corpus/layout.ts';
import type { Failure } from '../../corpus/reasons.ts';
import type { Run } from '../../corpus/run-context.ts';
import type { FileRow } from '../../corpus/state/schema.ts';
import type { State } from '../../corpus/state/state.ts';
import type { Tally } from '../drain.ts';
import type { RunFacts } from '../frontier.ts';
import { settle } from '../outcome.ts';
import { seedPaths } from '../seeds.ts';
import { readItems } from './formats.ts';
import { type Found, walk } from './walk.ts';
import { IngestWriter } from './writer.ts';

const BATCH_FILES = 512;
const DELETED: Failure = { reason: 'gone', detail: 'no longer on disk' };

interface Scan {
  run: Run;
  state: State;
  writer: IngestWriter;
  /** The URL of the path that is ingested. */
  root: string;
  /** The URLs of all of the corpus's paths. */
  roots: Set<string>;
  /** Names this scan. */
  token: string;
}

async function readFile(scan: Scan, found: Found, url: string, known: FileRow | undefined): Promise<void> {
  const { run, writer, root, token } = scan;
  const from = { root, source: url, reading: token };
  // Another --max-bytes may make something else of the same file.
  const stamp = 'stamp' in found ? `${found.stamp} ${run.options.maxBytes}` : null;
  if (known && stamp !== null && known.stamp === stamp && scan.roots.has(known.root)) {
    return writer.add({ file: { ...known, walk: token } });
  }
  let failure = 'failure' in found ? found.failure : null;
  try {
    for await (const item of 'size' in found ? readItems({ ...found, url }, run.options.maxBytes) : []) {
      run.signal.throwIfAborted();
      await writer.add({ item, from });
    }
  } catch (error) {
    const { syscall, path = found.path } = error as NodeJS.ErrnoException;
    if (!['open', 'read'].includes(syscall ?? '') || path !== found.path) throw error;
    failure = { reason: 'unreadable', detail: messageOf(error).replace(/, \w+ '.*'$/s, '') };
  }
  if (failure?.reason === 'unreadable' && known?.stamp) {
    run.emit({
      type: 'notice',
      message: `${found.path} cannot be read (${failure.detail}), so what it last held is kept.`,
    });
    return writer.add({ file: { ...known, walk: token } });
  }
  if (failure) await writer.add({ item: { url, failure }, from });
  await writer.add({ file: { url, root, stamp: failure ? null : stamp, reading: token, walk: token } });
}

/** Says whether there was any file. */
async function readFiles(scan: Scan, path: string, confined: boolean): Promise<boolean> {
  const { layout } = scan.run;
  let any = false;
  let batch = new Map<string, Found>();
  const readBatch = async (): Promise<void> => {
    const known = await scan.state.get('files', batch.keys());
    for (const [url, found] of batch) await readFile(scan, found, url, known.get(url));
    batch = new Map();
  };
  for await (const found of existsSync(path) ? walk(path, { skip: layout.root, confined }) : []) {
    scan.run.signal.throwIfAborted();
    any = true;
    batch.set(fileUrl(storedPath(layout, found.path)), found);
    if (batch.size >= BATCH_FILES) await readBatch();
  }
  await readBatch();
  await scan.writer.flush();
  return any;
}

/** A page is gone when its file is, or when the file's last whole reading did not hold it. */
async function removeDeleted({ run, state, root, token }: Scan, facts: RunFacts): Promise<void> {
  await state.db
    .updateTable('files')
    .set({ stamp: null, reading: null })
    .where('root', '=', root)
    .where('walk', '!=', token)
    .execute();
  await state.revisePages(
    (eb) => {
      const holds = eb
        .selectFrom('files')
        .select('files.url')
        .whereRef('files.url', '=', 'pages.source')
        .whereRef('files.reading', '=', 'pages.reading');
      return eb.and([eb('host', '=', root), eb('status', 'not in', ['gone', 'forgotten']), eb.not(eb.exists(holds))]);
    },
    (page) => settle(page, { type: 'failure', failure: DELETED }, facts.number, run.clock.now(), null),
  );
}

/**
 * Brings the corpus in step with files and folders on disk. Gives those of them that are missing or empty
 * and were left as they are: an unmounted disk looks just like a folder whose files were all deleted.
 */
export async function ingestPaths(
  run: Run,
  state: State,
  facts: RunFacts,
  paths: string[],
  tally: Tally,
): Promise<string[]> {
  const { config, layout, options } = run;
  const roots = new Set([...config.ingested, ...seedPaths(config)].map(fileUrl));
  const writer = new IngestWriter(run, state, facts.number, tally);
  const absent: string[] = [];
  try {
    for (const path of paths) {
      const scan = { run, state, writer, root: fileUrl(path), roots, token: randomBytes(6).toString('hex') };
      const any = await readFiles(scan, actualPath(layout, path), !config.ingested.includes(path));
      if (any || options.allowMassDelete) await removeDeleted(scan, facts);
      else absent.push(path);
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
