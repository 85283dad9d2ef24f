import type { Run } from '../../corpus/run/context.ts';
import { SHOWN_HOSTS } from '../../corpus/run/events.ts';
import { type Attempt, HostUnavailable } from '../../web/pacer.ts';
import { countVisit, type Tally } from '../counters.ts';
import { Discovery } from '../frontier/discovery.ts';
import type { RunFacts } from '../frontier/merge-link.ts';
import { Scope } from '../frontier/scope.ts';
import { Echoes } from '../frontier/traps.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';
import { Journal } from '../store/journal.ts';
import type { Budget } from './budget.ts';
import { Lanes } from './host-queues.ts';
import type { Network } from './network.ts';
import { recordVisits } from './record-visits.ts';
import { cutOff, type Visit, visit } from './visit.ts';

/** A paced host spends most of its time waiting, so it takes many of them to fill the slots. */
const LANES_FOR_A_SLOT = { polite: 16, fast: 2 };
const PROGRESS_EVERY_MS = 100;

export interface Fetching {
  run: Run;
  state: State;
  facts: RunFacts;
  network: Network;
  budget: Budget;
  tally: Tally;
  /** Aborted to end the fetching: by the user, the time cap, or a failure to write. */
  stop: AbortController;
}

/** Another process may have followed a seed's redirect to one of these pages. */
async function noteLandings(state: State, scope: Scope, pages: PageRow[]): Promise<void> {
  const arrivals = pages.filter((page) => page.depth === 0 && page.hops > 0 && !scope.isSeedOrLanding(page));
  const seeds = await state.get('pages', new Set(arrivals.map((page) => page.seed)));
  for (const { url, seed } of arrivals) if (seeds.get(seed)?.landed === url) scope.land(seed, url);
}

/** Fetches the queued pages of the lanes that are handed in, and of those that it `owns` as links lead to them. */
export async function drain(
  fetching: Fetching,
  handedIn: Iterable<string[]> | AsyncIterable<string[]>,
  owns: (lane: string) => boolean = () => true,
): Promise<void> {
  const { run, state, facts, network, budget, tally, stop } = fetching;
  const { options } = run;
  const scope = await Scope.load(state, options);
  const discovery = new Discovery(scope, facts, { sitemaps: options.sitemaps, fresh: true });
  const visitor = { run, scope, budget, ...network, echoes: new Echoes(), signal: stop.signal };
  const errors: unknown[] = [];
  const onError = (error: unknown): void => {
    if (!stop.signal.aborted) errors.push(error);
    stop.abort();
  };

  const journal = new Journal<Visit>(
    run.layout,
    state,
    async (transaction, visits, segment) => {
      const woken = await recordVisits(transaction, visits, { run: facts.number, segment, scope, discovery });
      lanes.wake([...woken].filter(owns));
    },
    onError,
  );

  const visitPage = async (page: PageRow): Promise<boolean> => {
    const attempts: Attempt[] = [];
    const result = await visit(page, visitor, attempts).catch((error) => {
      if (error instanceof HostUnavailable) tally.givenUp.set(page.lane, error.message);
      else onError(error);
      return cutOff(page.url, attempts);
    });
    if (!result) return false;
    countVisit(tally, result);
    await journal.add(result, result.outcome?.type === 'stored' ? result.outcome.member : null).catch(onError);
    return result.outcome !== null && !stop.signal.aborted;
  };

  const lanes: Lanes = new Lanes({
    width: network.pacer.width,
    maxLanes: options.concurrency * LANES_FOR_A_SLOT[options.fast ? 'fast' : 'polite'],
    async next(lane, limit) {
      await journal.flush();
      const isOver = stop.signal.aborted || tally.givenUp.has(lane) || (await budget.isSpent());
      const pages = isOver ? [] : await state.nextInLane(lane, limit);
      await noteLandings(state, scope, pages);
      return pages;
    },
    visit: visitPage,
    onError,
  });

  const report = (): void => {
    const hosts = [...lanes.active].slice(0, SHOWN_HOSTS).map((lane) => network.pacer.activity(lane));
    run.emit({ type: 'crawl', fetched: tally.stored + tally.unchanged, failed: tally.failed, hosts });
  };
  const reporter = setInterval(report, PROGRESS_EVERY_MS);
  try {
    try {
      for await (const busy of handedIn) lanes.wake(busy);
    } catch (error) {
      onError(error);
    }
    do {
      await lanes.idle();
      await journal.flush();
    } while (lanes.active.size > 0);
  } finally {
    clearInterval(reporter);
    await journal.close();
  }
  report();
  if (errors.length > 0) throw errors[0];
}
