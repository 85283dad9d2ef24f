import { actualPath, fileUrl } from '../corpus/files/layout.ts';
import type { IngestCounts } from '../corpus/run/events.ts';
import type { Notify } from '../corpus/run/notices.ts';
import type { Problem } from '../corpus/run/problems.ts';
import type { Verdict } from './complete.ts';
import type { CrawlRun } from './context.ts';
import type { Counters } from './counters.ts';
import type { Cap } from './fetch/fetch-all.ts';
import type { CrawlPass } from './frontier/merge-link.ts';
import { unservedNight } from './recrawl/outages.ts';
import { noticeSizeLimits } from './size-limits.ts';
import { hadSiteFiles, isFileUnder } from './state/files.ts';
import { beyondDepth, isEntryPoint, isFetchable } from './state/lifecycle.ts';
import type { PageRow } from './state/schema.ts';
import type { PageFilter, State } from './state/state.ts';

const NAMED_HOSTS = 10;

/** How reading from disk ended. */
export interface Ingested {
  /** The paths that are missing or empty, and were left as they are: an unmounted disk looks just like that. */
  absent: string[];
  /** The paths of which no file could be read, and whose pages stay. */
  unread: string[];
  ingested: IngestCounts;
}

/** How the crawl stage ended. */
export interface Ending extends Ingested {
  pass: CrawlPass;
  /** False for `ingest`. */
  fetched: boolean;
  counters: Counters;
  cap: Cap;
  /** The stored paths that were to be read. */
  paths: string[];
}

/** Tells the user what the crawl left undone, and which flag would do it. */
export async function adviseOn(run: CrawlRun, state: State, { pass, fetched, counters, cap }: Ending): Promise<void> {
  const notice: Notify = (code, message) => run.emit({ type: 'notice', code, message });
  for (const [hostQueue, cause] of [...counters.givenUp].slice(0, NAMED_HOSTS))
    notice('host-left', `${hostQueue} was left for a later run: ${cause}.`);
  if (counters.givenUp.size > NAMED_HOSTS)
    notice('host-left', `So were ${counters.givenUp.size - NAMED_HOSTS} more hosts.`);
  if (cap) {
    const queued = await state.countPages((eb) => eb('queued', 'is not', null));
    notice(
      'cap-reached',
      `--${cap} ended the crawl with ${queued} URLs still queued. Run it again to go on, or raise --${cap}.`,
    );
  }
  if (fetched) for (const message of await depthAdvice(run, state)) notice('depth-reached', message);
  await noticeSizeLimits(run, state, pass.number);
}

async function depthAdvice({ sites }: CrawlRun, state: State): Promise<string[]> {
  const { depth } = sites.general;
  const isTooDeep: PageFilter = (eb) =>
    eb.and([isFetchable(eb), eb('status', '=', 'pending'), eb('depth', '>', Math.min(...sites.valuesOf('depth')))]);
  const counts = { general: 0, ofSites: 0 };
  if (sites.valuesOf('depth').length === 1) {
    counts.general = await state.countPages(isTooDeep);
  } else {
    for await (const pages of state.scanPages(isTooDeep)) {
      for (const page of pages.filter((page) => beyondDepth(page, sites)))
        counts[sites.siteOf(page.url)?.options.depth === undefined ? 'general' : 'ofSites']++;
    }
  }
  const how = sites.general.config
    ? 'raise depth in the config file'
    : `run it again with --depth ${depth + 1} or more`;
  return [
    ...(counts.general > 0 ? [`${counts.general} URLs lie beyond --depth ${depth}. To fetch them, ${how}.`] : []),
    ...(counts.ofSites > 0
      ? [`${counts.ofSites} URLs lie beyond the depth that the config file gives their site.`]
      : []),
  ];
}

async function unreadSeeds(state: State): Promise<Problem | null> {
  const read = await state.db
    .selectFrom('pages')
    .select('url')
    .where((eb) =>
      eb.or([
        eb('record', 'is not', null),
        eb('source', 'is not', null),
        eb('links_depth', 'is not', null).and('listing', '=', 1),
      ]),
    )
    .where('barred', 'is', null)
    .limit(1)
    .execute();
  if (read.length > 0) return null;
  const seed = await state.db
    .selectFrom('pages')
    .selectAll()
    .where(isEntryPoint)
    .orderBy('hops', 'desc')
    .orderBy('url')
    .limit(1)
    .executeTakeFirst();
  if (seed?.status === 'forgotten') return null;
  const example = seed ? `: ${seed.url}: ${seed.barred ?? seed.detail ?? 'not reached'}` : '';
  return { code: 'nothing-read', message: `No seed could be read${example}.` };
}

const wasRead: PageFilter = (eb) => eb('record', 'is not', null).or('reason', 'in', ['superseded', 'forgotten']);

/** Why an ingest could read nothing, if that is so. */
async function unreadPaths({ layout }: CrawlRun, state: State, { paths, unread }: Ending): Promise<Problem[]> {
  const pages = state.db.selectFrom('pages').select(['url', 'detail']).limit(1);
  let example: Pick<PageRow, 'url' | 'detail'> | undefined;
  for (const root of paths.filter((path) => !unread.includes(path)).map(fileUrl)) {
    if (await state.meta(hadSiteFiles(root))) return [];
    const own = pages.where('host', '=', root);
    // A file that lies under two paths belongs to one of them, which may be the other.
    const ofOthers = state.db.selectFrom('files').select('url').where(isFileUnder(root)).where('root', '!=', root);
    if (await own.where(wasRead).executeTakeFirst()) return [];
    const isShared = await ofOthers.limit(1).executeTakeFirst();
    if (isShared && (await pages.where('source', 'in', ofOthers).where(wasRead).executeTakeFirst())) return [];
    // A data set that was refused says more than a stray file does.
    example ??= await own
      .orderBy((eb) => eb('reason', '=', 'unsupported-type'))
      .orderBy('url')
      .executeTakeFirst();
  }
  const subject = paths.length === 1 ? actualPath(layout, paths[0]) : `the ${paths.length} paths`;
  const cause = example ? `: ${example.url}: ${example.detail}` : '';
  return [{ code: 'nothing-read', message: `Nothing could be read from ${subject}${cause}.` }];
}

/** What makes the run a failure, though it went to its end. Single pages that fail are only data. */
export async function problemsOf(
  run: CrawlRun,
  state: State,
  ending: Ending,
  verdict: Verdict | null,
): Promise<Problem[]> {
  const advice = 'so nothing was changed there. If that is what you want, run it again with --allow-mass-delete.';
  const { pass, fetched, absent } = ending;
  const withheld = (message: string): Problem => ({ code: 'changes-withheld', message });
  const problems = (verdict?.problems ?? []).map(withheld);
  for (const path of absent) {
    const documents = await state.countPages((eb) =>
      eb.and([eb('host', '=', fileUrl(path)), eb('record', 'is not', null)]),
    );
    const missing = `${actualPath(run.layout, path)} is missing or empty`;
    const moved = 'If it has moved, ingest it where it is now.';
    if (documents > 0) problems.push(withheld(`${missing} and would lose ${documents} documents, ${advice} ${moved}`));
    else run.emit({ type: 'notice', code: 'source-missing', message: `${missing}.` });
  }
  // With --allow-mass-delete, an emptied folder is meant.
  if (!fetched) return problems.length > 0 || run.options.allowMassDelete ? problems : unreadPaths(run, state, ending);
  const unread = pass.nightly ? null : await unreadSeeds(state);
  const unserved = await unservedNight(run, state, ending);
  if (unread) return [...problems, unread];
  // The gate's own message says more about the same pages.
  if (!unserved || verdict?.problems.length) return problems;
  return [...problems, { code: 'nothing-served', message: unserved }];
}
