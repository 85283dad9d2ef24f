// What becomes of the pages whose files a walk did not come to, or which their files no longer hold.

import { posix } from 'node:path';
import type { Failure } from '../corpus/records/reasons.ts';
import type { CrawlRun } from '../crawl/context.ts';
import type { CrawlPass } from '../crawl/frontier/merge-link.ts';
import { afterOutcome } from '../crawl/state/lifecycle.ts';
import type { PageFilter, State } from '../crawl/state/state.ts';
import { DELETED } from './writer.ts';

/** A shell's `*` can give more paths than a statement can take values. */
const BATCH_ROOTS = 8192;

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

/** What was only ever a reason for a row, a record or a walk is not gone: it just has nothing to say any more. */
async function deleteOutdatedReasons({ db }: State, orphaned: PageFilter): Promise<void> {
  const present = db.selectFrom('files').select('url').where('reading', 'is not', null);
  await db
    .deleteFrom('pages')
    .where(orphaned)
    .where('first_run', 'is', null)
    .where((eb) => eb('reason', 'in', ['superseded', 'ignored', 'pruned']).or('source', 'in', present))
    .execute();
}

export async function removeOrphans(
  { clock }: CrawlRun,
  state: State,
  pass: CrawlPass,
  roots: string[],
  passedOver: PassedOver,
  rechecked: ReadonlySet<string>,
): Promise<void> {
  for (let start = 0; start < roots.length; start += BATCH_ROOTS) {
    const orphaned = isOrphaned(roots.slice(start, start + BATCH_ROOTS));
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
  }
}
