// What a run does after its export, so that nobody need run `compact`. Each chore waits until enough has been added
// since it was last done, so its cost is in proportion to the nights' own work, and a quiet night has none.

import { sql } from 'kysely';
import type { CatalogRun } from '../catalog/catalog.ts';
import { commit } from '../catalog/commit.ts';
import { segmentOf, versionsOf } from '../corpus/records/parts.ts';
import { listSegments, type Segment } from '../corpus/warc/segments.ts';
import type { CorpusRun } from '../crawl/context.ts';
import type { State } from '../crawl/state/state.ts';
import { publishPageList } from '../crawl/store/publish-page-list.ts';
import { reconcileSegments } from '../crawl/store/reconcile.ts';
import { countMergeable, mergeSegments } from './merge-segments.ts';
import { removeVersions } from './remove-versions.ts';
import { Retention } from './retention.ts';

/** The share by which `raw/` must have grown before it is looked at, and that must be needless before it is rewritten. */
const WORTHWHILE_SHARE = 1 / 8;
/** A merge has its segments signed and chunked again, so it waits until it saves this many. */
const WORTHWHILE_MERGES = 256;
const KEPT_ATTEMPTS = 10;
/** Old attempts are deleted once each URL has had this many new ones, on average. */
const NEW_ATTEMPTS = 2;

/** How things stood when each chore was last considered. It is kept in the state. */
interface LastTime {
  rawBytes: number;
  keepVersions: number | null;
  attempts: number;
}

const META = 'housekeeping';

const bytesOf = (segments: Segment[]): number => segments.reduce((total, { bytes }) => total + bytes, 0);

/**
 * Keeps each URL's last attempts, and all those of the last run. Its last GETs that succeeded and failed stay too, and
 * the attempt after that success: from these, `status` tells how old a document is and since when it has failed.
 */
async function deleteOldAttempts(state: State): Promise<void> {
  const old = sql<number>`(
    select number from (
      select
        number,
        method,
        row_number() over (partition by url order by number desc) as age,
        row_number() over (partition by url, method, reason is null order by number desc) as age_in_kind,
        lag(number) over (partition by url order by number) as previous,
        max(case when method = 'GET' and reason is null then number end) over (partition by url) as last_served
      from attempts
    ) as aged
    where age > ${KEPT_ATTEMPTS} and (method <> 'GET' or age_in_kind > 1) and previous is distinct from last_served
  )`;
  await state.db
    .deleteFrom('attempts')
    .where('run', '<', (await state.runNumber()) - 1)
    .where('number', 'in', old)
    .execute();
}

/** An estimate, which takes the records of a segment to be of one size. */
function needlessShare({ layout, catalog }: CatalogRun, needless: number[]): number {
  const segments = listSegments(layout);
  const count = 'select count(*) from versions where id between ? and ?';
  const recordBytes = new Map(
    segments.map(({ id, bytes }) => [id, bytes / (catalog.value(count, ...versionsOf(id)) as number)]),
  );
  const bytes = needless.reduce((total, version) => total + (recordBytes.get(segmentOf(version)) as number), 0);
  return bytes / Math.max(1, bytesOf(segments));
}

/** Says how many records it removed. */
async function removeNeedlessVersions(run: CatalogRun, state: State): Promise<number> {
  const { keepVersions } = run.options;
  const retention = new Retention(run.catalog);
  const isWorthIt = (needless: number[]): boolean => needlessShare(run, needless) >= WORTHWHILE_SHARE;
  await retention.hearState(state);
  let needless = retention.needless(keepVersions ?? Number.POSITIVE_INFINITY);
  // Reading the change files is the dearest part.
  if (keepVersions === null && isWorthIt(needless)) {
    await retention.hearChangeFiles();
    needless = retention.needless(Number.POSITIVE_INFINITY);
  }
  return isWorthIt(needless) ? removeVersions(run, needless) : 0;
}

/** Says whether `raw/` has changed. */
async function doChores(run: CorpusRun, state: State, urls: number): Promise<boolean> {
  const { layout, options } = run;
  const segments = listSegments(layout);
  const now: LastTime = {
    rawBytes: bytesOf(segments),
    keepVersions: options.keepVersions,
    attempts: Number((await state.meta('attempts')) ?? 0),
  };
  const stored = await state.meta(META);
  // A first run has superseded nothing. A corpus of an earlier release may have, for years.
  const isFirstRun = (await state.runNumber()) <= 2;
  const last: LastTime = stored ? JSON.parse(stored) : { ...now, ...(!isFirstRun && { rawBytes: 0, attempts: 0 }) };

  if (now.attempts - last.attempts > NEW_ATTEMPTS * urls) {
    await deleteOldAttempts(state);
    last.attempts = now.attempts;
  }
  const hasGrown = Math.abs(now.rawBytes - last.rawBytes) > WORTHWHILE_SHARE * last.rawBytes;
  const isDue = hasGrown || now.keepVersions !== last.keepVersions;
  const removed = isDue ? await removeNeedlessVersions(run, state) : 0;
  const merged = countMergeable(listSegments(layout)) >= WORTHWHILE_MERGES ? await mergeSegments(run) : 0;
  if (removed + merged > 0) await reconcileSegments(layout, state, run.clock.now());
  // The page list names each record's segment.
  if (merged > 0) await publishPageList(layout, state, run.sites);
  if (isDue) Object.assign(last, { rawBytes: bytesOf(listSegments(layout)), keepVersions: now.keepVersions });
  // Last, so that the next run takes up what a kill has left undone.
  if (JSON.stringify(last) !== stored) await state.setMeta(META, JSON.stringify(last));
  return removed + merged > 0;
}

/** Compacts a corpus that knows so many URLs, as far as that is worth it. The export stays as it is. */
export async function keepHouse(
  whole: CorpusRun,
  urls: number,
  decideFates: (run: CorpusRun) => Promise<void>,
): Promise<void> {
  // The stages have had their say.
  const run = { ...whole, emit: () => {}, enter: () => {} };
  if (!(await run.useState((state) => doChores(run, state, urls)))) return;
  // These drop what was derived from the removed records, and leave the next night nothing to catch up on.
  await decideFates(run);
  await commit(run);
}
