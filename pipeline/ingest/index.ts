import { randomBytes } from 'node:crypto';
import type { ExpressionBuilder } from 'kysely';
import { actualPath, fileUrl, storedPath } from '../corpus/files/layout.ts';
import { NamedPaths } from '../corpus/files/named-paths.ts';
import type { WalkRules } from '../corpus/files/walk.ts';
import type { Notify } from '../corpus/run/notices.ts';
import type { CrawlRun } from '../crawl/context.ts';
import type { Counters } from '../crawl/counters.ts';
import type { CrawlPass } from '../crawl/frontier/merge-link.ts';
import type { Ingested } from '../crawl/problems.ts';
import { localPaths } from '../crawl/seeds/sources.ts';
import type { Database } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { formatsWith } from '../formats/detect.ts';
import { columnsFor } from '../options/columns.ts';
import { encodingFinder } from '../options/encodings.ts';
import { contentsOf } from '../rows/folders.ts';
import { filesUnder, type PathIngest, readFiles } from './files.ts';
import type { IngestRules } from './item.ts';
import { warcsAmong } from './members/index.ts';
import { openerFor } from './members/opener.ts';
import {
  lostAllDocuments,
  noteSuspects,
  type PassedOver,
  removeOrphans,
  takeSuspects,
  unlistNamed,
} from './orphans.ts';
import { IngestProgress } from './progress.ts';
import { reopenRevisits, resolveRevisits } from './revisits.ts';
import { reopenClaims } from './rivals.ts';
import { applySiteFiles } from './site-files.ts';
import { IngestWriter } from './writer.ts';

function rulesOf({ options, config, emit, signal }: CrawlRun, path: string): IngestRules {
  return {
    maxBytes: options.maxBytes,
    formats: formatsWith(options.plugins),
    readsImages: options.ocr.length > 0,
    columns: columnsFor(config, options, path),
    warn: (code, message) => emit({ type: 'notice', code, message }),
    signal,
  };
}

function walkRulesOf({ layout, config, sites }: CrawlRun): WalkRules {
  const named = new NamedPaths(localPaths(config).map((path) => actualPath(layout, path)));
  const matching = sites.globMatcher('prune');
  const prunes = sites.valuesOf('prune').some((globs) => globs.length > 0);
  const prunedBy = (path: string): string | undefined =>
    prunes ? matching(fileUrl(storedPath(layout, path))) : undefined;
  return { skip: layout.root, choose: contentsOf, selective: { named, prunedBy } };
}

/** A document that was forgotten only as another's copy has kept its members. */
async function isErased(state: State, url: string): Promise<boolean> {
  if ((await state.get('pages', [url])).get(url)?.status !== 'forgotten') return false;
  return !(await state.hasPage((eb) => eb.and([state.heldBy(url)(eb), eb('status', '!=', 'forgotten')])));
}

/** Brings the corpus in step with files and folders on disk. */
export async function ingestPaths(
  run: CrawlRun,
  state: State,
  pass: CrawlPass,
  paths: string[],
  counters: Counters,
): Promise<Ingested> {
  const { config, options } = run;
  const notice: Notify = (code, message) => run.emit({ type: 'notice', code, message });
  const pathOf = new Map(localPaths(config).map((path) => [fileUrl(path), path]));
  const roots = new Set(pathOf.keys());
  const writer = new IngestWriter(run, state, pass.number, counters);
  const progress = new IngestProgress(run);
  const result: Ingested = { absent: [], unread: [], ingested: progress.counts };
  const named = new Set(paths);
  const scanned = new Set<string>();
  const walkRules = walkRulesOf(run);
  const encodingAt = encodingFinder(run.layout, config);
  const opener = openerFor(run, (url) => isErased(state, url));
  const passedOver: PassedOver = new Map();
  const touched = new Set<string>();

  const scan = async (path: string, count: PathIngest['count']): Promise<void> => {
    const root = fileUrl(path);
    const token = randomBytes(6).toString('hex');
    const hasColumns = Object.hasOwn(config.columns, path);
    const ingest: PathIngest = {
      run,
      state,
      writer,
      rules: rulesOf(run, path),
      walkRules,
      opener,
      passedOver,
      touched,
      encodingAt,
      root,
      roots,
      token,
      hasColumns,
      kept: [],
      count,
    };
    const { files, others } = await readFiles(ingest, path);
    for (const message of ingest.kept) notice('source-unread', message);
    if (files > 0 && files === ingest.kept.length) result.unread.push(path);
    const isNamed = named.has(path);
    const isEmpty = files === 0 && (others === 0 || (await lostAllDocuments(state, root, passedOver)));
    if (isEmpty && !(isNamed && options.allowMassDelete)) {
      if (isNamed) result.absent.push(path);
      return;
    }
    scanned.add(root);
    const isLost = (eb: ExpressionBuilder<Database, 'files'>) =>
      eb('root', '=', root).and('walk', '!=', token).and('reading', 'is not', null);
    for (const { url } of await state.db.selectFrom('files').select('url').where(isLost).execute()) touched.add(url);
    await state.db.updateTable('files').set({ stamp: null, reading: null }).where(isLost).execute();
  };

  async function* allFiles(): ReturnType<typeof filesUnder> {
    for (const path of pathOf.values()) yield* filesUnder(run.layout, path, walkRules);
  }

  try {
    const earlier = await takeSuspects(state);
    await unlistNamed(state, paths.map(fileUrl));
    for (const path of paths) await scan(path, (name) => progress.count(name));
    await resolveRevisits(state, writer, warcsAmong(allFiles(), opener.spool), rulesOf(run, '.'));
    if (paths.length > 0) progress.report();
    writer.troubles.tell(notice);
    // Where a URL's winner has left, the files of those that lost to it are read again, whichever path has them.
    // They are not counted twice.
    writer.trustsLosses = false;
    const again = new Set([...writer.unranked, ...(roots.size > 0 ? await reopenClaims(state) : [])]);
    for (const root of await reopenRevisits(state)) again.add(root);
    for (const [root, path] of pathOf) if (again.has(root) && !result.absent.includes(path)) await scan(path, () => {});
    await resolveRevisits(state, writer, warcsAmong(allFiles(), opener.spool), rulesOf(run, '.'));
    const suspects = earlier && [...new Set([...earlier, ...touched])];
    const walked = { roots: scanned, suspects, passedOver, rechecked: writer.rechecked };
    const withOrphans = await removeOrphans(run, state, pass, walked);
    await applySiteFiles(run, state, pass.number, earlier === null || touched.size > 0);
    await noteSuspects(state, withOrphans);
  } finally {
    await Promise.all([writer.close(), opener.close()]);
  }
  return result;
}
