// The URLs that a run has left alone as traps or actions: how they are announced, and when they get another chance.

import { counted } from '../../corpus/counted.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { MAX_URL_LENGTH } from '../../corpus/urls/normalize.ts';
import { shapesOf } from '../../corpus/urls/shapes.ts';
import type { Restraint } from '../../web/actions.ts';
import type { CrawlRun } from '../context.ts';
import { hasTooLongUrl } from '../size-limits.ts';
import { admitted, enqueued } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import { trap } from './urls.ts';

const NAMED_CUTS = 20;

export function spent(shape: string): Failure & Pick<PageRow, 'shape'> {
  return { ...trap(`URLs of its shape led to no new text: ${shape}`), shape };
}

const isCut: PageFilter = (eb) => eb('status', '=', 'rejected').and('reason', 'in', ['trap', 'action']);

/** Queues the URLs that were cut for a shape which has since borne fruit. */
export async function revive(transaction: State, host: string, shape: string, now: number): Promise<PageRow[]> {
  const revived: PageRow[] = [];
  for await (const pages of transaction.scanPages((eb) => eb.and([isCut(eb), eb.and({ host, barred: null, shape })])))
    for (const page of pages) revived.push({ ...admitted(page), ...enqueued(now) });
  await transaction.put('pages', revived);
  return revived;
}

/** Under other options a shape may yield more, and an action may be none. The pages are pending again. */
export function reconsiderCuts(state: State, restraint: Restraint): Promise<void> {
  const isLifted = ({ url, host, reason, shape, nofollow }: PageRow): boolean =>
    reason === 'action'
      ? restraint.refusal(url, host, nofollow === 1) === null
      : shape !== null || (url.length <= MAX_URL_LENGTH && restraint.isAlwaysFollowed(url));
  return state.revisePages(isCut, (page) => (isLifted(page) ? admitted(page) : null));
}

/** A run that was killed has forgotten what it learnt, and might yet have revived these. */
export function reconsiderOwnCuts(state: State, run: number): Promise<void> {
  return state.revisePages(
    (eb) => eb.and([isCut(eb), eb('refused_run', '=', run)]),
    (page) => (page.shape === null ? null : admitted(page)),
  );
}

/** A glob for all URLs between two, in the order of their bytes. */
function globBetween(first: string, last: string): string {
  if (first === last) return shapesOf(first).whole;
  const [one, other] = [first, last].map((url) => new URL(url).pathname.split('/').slice(0, -1));
  const shared = one.findIndex((folder, at) => folder !== other[at] || /[^\w.~%-]/.test(folder));
  return `${one.slice(0, shared < 0 ? one.length : shared).join('/')}/**`;
}

export async function announceCuts({ emit }: CrawlRun, state: State, run: number): Promise<void> {
  const notice: Notify = (code, message) => emit({ type: 'notice', code, message });
  const ofRun = state.db
    .selectFrom('pages')
    .select(({ fn }) => [fn.countAll().as('count'), fn.min('url').as('first'), fn.max('url').as('last')])
    .where('refused_run', '=', run)
    .where('barred', 'is', null);
  const traps = await ofRun
    .select(['host', 'shape', 'detail'])
    .where('reason', '=', 'trap')
    // That is a limit, which no option lifts.
    .where((eb) => eb.not(hasTooLongUrl(eb)))
    .groupBy(['host', 'shape', 'detail'])
    .orderBy('count', 'desc')
    .orderBy('first')
    .execute();
  for (const { host, shape, detail, count, first, last } of traps.slice(0, NAMED_CUTS)) {
    const glob = shape ?? globBetween(first, last);
    const cause = shape ? 'others like them led to no new text' : detail;
    notice(
      'trap',
      `Cut as a trap on ${host}: ${counted(Number(count), 'URL')} of the shape ${glob} (${cause}). To fetch them, give --always-follow '${glob}'.`,
    );
  }
  if (traps.length > NAMED_CUTS)
    notice('trap', `So were ${traps.length - NAMED_CUTS} more shapes. dropped.jsonl names each, for --always-follow.`);

  const advice = 'If they only show a page, give --always-follow GLOB.';
  const actions = await ofRun.where('reason', '=', 'action').executeTakeFirstOrThrow();
  if (Number(actions.count) > 0)
    notice(
      'action',
      `Left alone, as the run is logged in and they could change the site: ${counted(Number(actions.count), 'URL')}, such as ${actions.first}. ${advice}`,
    );
  const held = await ofRun.where('record', 'is not', null).where('run', '<', run).executeTakeFirstOrThrow();
  if (Number(held.count) > 0)
    notice(
      'action',
      `Kept as they are and not asked for, as the run is logged in and they could change the site: ${counted(Number(held.count), 'stored page')}, such as ${held.first}. ${advice}`,
    );
}
