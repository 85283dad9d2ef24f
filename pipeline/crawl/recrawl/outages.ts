import { counted } from '../../corpus/counted.ts';
import { minuteOf } from '../../corpus/minute.ts';
import type { Reason } from '../../corpus/records/reasons.ts';
import type { CrawlRun } from '../context.ts';
import { describeHosts, downSince } from '../health/down-hosts.ts';
import { judgeHosts, type UnservedHost } from '../health/judge.ts';
import { recordNight } from '../health/nights.ts';
import { isFailing, isHealthy, wasServed } from '../health/pages.ts';
import { PROBES } from '../health/probes.ts';
import type { Ending } from '../problems.ts';
import { askedIn } from '../state/lifecycle.ts';
import type { PageFilter, State } from '../state/state.ts';

/** Of this many pages or more, at least one must be served. */
const LEAST_ASKED = 20;
const NAMED_HOSTS = 10;

const UNANSWERED: (Reason | null)[] = ['network-error', 'timeout'];

const isQueued: PageFilter = (eb) => eb('queued', 'is not', null);

/** The newest outages come first, so that hosts that are long dead do not hide them. */
async function noticeDownHosts({ emit }: CrawlRun, state: State): Promise<void> {
  const down = [...(await downSince(state))].sort(([, a], [, b]) => b - a);
  const notice = (message: string): void => emit({ type: 'notice', code: 'host-down', message });
  for (const { host, since, pages, example, detail } of await describeHosts(state, down.slice(0, NAMED_HOSTS))) {
    const failed = `${counted(pages, 'page')} failed, such as ${example} (${detail})`;
    notice(`${host} has served nothing since ${minuteOf(since)}: ${failed}.`);
  }
  if (down.length > NAMED_HOSTS)
    notice(`The same holds for ${counted(down.length - NAMED_HOSTS, 'more host')}. \`corpusmill status\` lists them.`);
}

/** Whether all that a run asked for failed. The probes of some dead hosts do not make an outage of a quiet night. */
async function isOutage(state: State, run: number, unserved: UnservedHost[]): Promise<boolean> {
  if (unserved.length === 0 || (await state.hasPage((eb) => eb.and([askedIn(run)(eb), wasServed(eb)])))) return false;
  if (unserved.some(({ wasDown, pages }) => !wasDown || pages > PROBES)) return true;
  const failingHosts = state.db.selectFrom('host_health').select('host');
  return !(await state.hasPage((eb) => eb.and([isHealthy(eb), eb('host', 'not in', failingHosts)])));
}

/** The fault may be on our side, so the next run asks for the failed documents again. */
async function outageProblem(run: CrawlRun, state: State, { pass, counters }: Ending): Promise<string | null> {
  const hasFailed: PageFilter = (eb) => eb.and([eb.and({ run: pass.number, listing: 0 }), isFailing(eb)]);
  const causes = await state.db
    .selectFrom('pages')
    .select(({ fn }) => ['reason', 'detail', fn.min('url').as('url'), fn.countAll().as('count')])
    .where(hasFailed)
    .groupBy(['reason', 'detail'])
    .orderBy('count', 'desc')
    .execute();
  if (run.options.allowMassDelete && causes.some(({ reason }) => reason === 'blocked-page')) return null;
  const asked = causes.reduce((sum, { count }) => sum + Number(count), 0);
  // A host that keeps failing is given up before all of its pages have had their turn.
  const unasked = counters.givenUp.size > 0 && counters.failed > 0 ? await state.countPages(isQueued) : 0;
  const isOffline = counters.requests >= LEAST_ASKED && counters.answered === 0;
  if (asked === 0 || (asked + unasked < LEAST_ASKED && !isOffline)) return null;

  await state.updatePages((eb) => eb.and([hasFailed(eb), eb('record', 'is not', null)]), { changed: 1 });
  const [{ url, detail }] = causes;
  const question = run.options.proxy === null ? ' Is the network up?' : ' Does the proxy work?';
  const isSilent = causes.every(({ reason }) => UNANSWERED.includes(reason));
  return (
    `None of ${asked} pages was served, such as ${url} (${detail}).${isSilent ? question : ''} ` +
    'Documents that failed keep their last good versions, and the next run asks for them again.'
  );
}

/** Judges the hosts, and tells of those that are down. If no host served any page, that is the run's problem, which this gives. */
export async function unservedNight(run: CrawlRun, state: State, ending: Ending): Promise<string | null> {
  const { pass } = ending;
  const outage = await isOutage(state, pass.number, await judgeHosts(state, pass.number));
  await recordNight(state, pass, outage);
  await noticeDownHosts(run, state);
  return outage ? outageProblem(run, state, ending) : null;
}
