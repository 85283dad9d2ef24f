// What becomes of the pages whose files a walk did not come to, or which their files no longer hold.

import { posix } from 'node:path';
import { sql } from 'kysely';
import type { Failure } from '../corpus/records/reasons.ts';
import type { CrawlRun } from '../crawl/context.ts';
import type { CrawlPass } from '../crawl/frontier/merge-link.ts';
import { afterOutcome, wasReplaced } from '../crawl/state/lifecycle.ts';
import { batches, type PageFilter, type State } from '../crawl/state/state.ts';
import { DELETED } from './writer.ts';

const BATCH = 1024;
/** In `meta`: the files that the last ingest left with orphans. It is empty while one is under way. */
const WITH_ORPHANS = 'files with orphans';

/** The files and folders that the walks of a run have passed over, by URL. */
export type PassedOver = Map<string, Failure>;

/** Why no walk read a file: it was passed over, or a folder around it was. */
function whyPassedOver(passedOver: PassedOver, source: string | null): Failure | undefined {
  if (source === null) return undefined;
  for (let url = source; url !== '.'; url = posix.dirname(url)) {
    const failure = passedOver.get(url);
    if (failure) return url === source ? failure : { ...failure, detail: `lies in ${url}: ${failure.detail}` };
  }
}

/** Whether a path has documents, and none is accounted for by what was passed over. An emptied disk keeps its trash folder. */
export async function lostAllDocuments(state: State, root: string, passedOver: PassedOver): Promise<boolean> {
  let hasDocuments = false;
  for await (const pages of state.scanPages((eb) => eb('host', '=', root).and('first_run', 'is not', null))) {
    if (pages.some(({ source }) => whyPassedOver(passedOver, source))) return false;
    hasDocuments ||= pages.some(({ record }) => record !== null);
  }
  return hasDocuments;
}

/** A folder that an earlier walk passed over is no longer listed so, once it is named itself. */
export async function unlistNamed(state: State, roots: string[]): Promise<void> {
  const listed = [...(await state.get('pages', roots)).values()].filter(
    ({ reason, first_run }) => first_run === null && (reason === 'ignored' || reason === 'pruned'),
  );
  await state.rereadFiles(listed);
  for (const { url } of listed) await state.db.deleteFrom('pages').where('url', '=', url).execute();
}

/**
 * The files that may have orphans before an ingest reads any. Null if that may be any file, as after a kill.
 * It is not known again until `noteSuspects`.
 */
export async function takeSuspects(state: State): Promise<string[] | null> {
  const noted = await state.meta(WITH_ORPHANS);
  await state.setMeta(WITH_ORPHANS, '');
  return noted ? JSON.parse(noted) : null;
}

export function noteSuspects(state: State, sources: string[]): Promise<void> {
  return state.setMeta(WITH_ORPHANS, JSON.stringify(sources));
}

/** Its file is gone, or did not have it when it was last read to its end. */
const isUnowned: PageFilter = (eb) => {
  const owner = eb
    .selectFrom('files')
    .select('files.url')
    .whereRef('files.url', '=', 'pages.source')
    .whereRef('files.reading', '=', 'pages.reading');
  return eb.and([eb('source', 'is not', null), eb('status', '!=', 'forgotten'), eb.not(eb.exists(owner))]);
};

/** Those of these files, or of all, that have orphans. One that is gone counts while the gate may yet put it back. */
async function filesWithOrphans(state: State, suspects: string[] | null): Promise<string[]> {
  const all = state.db
    .selectFrom('pages')
    .select('source')
    .distinct()
    .where(isUnowned)
    .where((eb) => eb.or([eb('status', '!=', 'gone'), wasReplaced(eb)]));
  const queries = suspects ? [...batches(suspects, BATCH)].map((some) => all.where(state.cameFrom(some))) : [all];
  const sources: string[] = [];
  for (const query of queries) for (const { source } of await query.execute()) sources.push(source as string);
  return sources;
}

/** What was only ever a reason for a row, a record or a walk is not gone: it just has nothing to say any more. */
async function deleteOutdatedReasons({ db }: State, orphaned: PageFilter): Promise<void> {
  const file = db
    .selectFrom('files')
    .select('files.url')
    .where('files.url', '=', sql.ref<string>('pages.source'))
    .where('files.reading', 'is not', null);
  await db
    .deleteFrom('pages')
    .where(orphaned)
    .where('first_run', 'is', null)
    .where((eb) => eb.or([eb('reason', 'in', ['superseded', 'ignored', 'pruned']), eb.exists(file)]))
    .execute();
}

/** What an ingest's walks have found. */
export interface Walked {
  /** The paths that were walked to their end. */
  roots: ReadonlySet<string>;
  /** The files that may have orphans, or null for all. */
  suspects: string[] | null;
  passedOver: PassedOver;
  /** As in `IngestWriter`. */
  rechecked: ReadonlySet<string>;
}

/** Gives the files that had orphans. Some of those may stay, or come back. */
export async function removeOrphans(
  { clock }: CrawlRun,
  state: State,
  pass: CrawlPass,
  { roots, suspects, passedOver, rechecked }: Walked,
): Promise<string[]> {
  const remove = async (urls: string[]): Promise<void> => {
    const orphaned: PageFilter = (eb) => eb('url', 'in', urls).and('status', '!=', 'gone');
    await deleteOutdatedReasons(state, orphaned);
    await state.revisePages(orphaned, (page) => {
      const failure = whyPassedOver(passedOver, page.source);
      if (failure && page.record === null && page.detail === failure.detail) return null;
      const gone = afterOutcome(page, failure ? { type: 'failure', failure } : DELETED, pass.number, clock.now(), null);
      // Without a prior version, the gate does not hold a garbled row back.
      return rechecked.has(page.source ?? '') ? { ...gone, prior: null } : gone;
    });
    // Of a folder that is now passed over, only the former documents stay listed.
    if (passedOver.size > 0) await deleteOutdatedReasons(state, orphaned);
  };
  const sources = await filesWithOrphans(state, suspects);
  const orphans = state.db.selectFrom('pages').select(['url', 'host']).where(isUnowned).where('status', '!=', 'gone');
  for (const some of batches(sources, BATCH)) {
    const pages = await orphans.where(state.cameFrom(some)).execute();
    const urls = pages.filter(({ host }) => roots.has(host)).map(({ url }) => url);
    for (const batch of batches(urls, BATCH)) await remove(batch);
  }
  return sources;
}
