import { blockerOf } from '../../corpus/blocklists/lookup.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { Cookies } from '../../web/client/cookies.ts';
import { bindHeaders } from '../../web/client/headers.ts';
import { Web } from '../../web/index.ts';
import type { CrawlRun } from '../context.ts';
import { hostQueueNamer } from '../frontier/scope.ts';
import { seedAddresses } from '../seeds/sources.ts';
import type { State } from '../state/state.ts';
import { TrapFinder } from '../traps/index.ts';
import { OriginPolicies } from './origin-policies.ts';

const MAX_WAIT_MS = 300_000;
const ROBOTS_RETRY_MS = 600_000;
/** A run closes the browser when it ends. This only frees its memory during a long stretch of plain pages. */
const LINGER_MS = 120_000;
const NOTEWORTHY_PAUSE_MS = 10_000;

/** The web client of one run. What hosts ask for, such as pauses and opt-outs, is kept in the state. */
export interface Network {
  web: Web;
  policies: OriginPolicies;
  traps: TrapFinder;
  close(): Promise<void>;
}

/** A host that asks for a longer wait is reported and left for a later run. `--max-time` may leave room for more. */
export function longestWaitMs({ maxTime }: CrawlRun['options']): number {
  return Math.max(MAX_WAIT_MS, maxTime * 60_000);
}

export async function openNetwork(run: CrawlRun, state: State, signal: AbortSignal): Promise<Network> {
  const { options, sites, clock, lookup } = run;
  const notice: Notify = (code, message) => run.emit({ type: 'notice', code, message });
  let saving: Promise<unknown> = Promise.resolve();
  const cookies = new Cookies(options.login);
  const web = new Web(options, {
    headers: bindHeaders(options.header, seedAddresses(run.config)),
    sites,
    lookup,
    clock,
    signal,
    hostQueueOf: hostQueueNamer(sites),
    maxWaitMs: longestWaitMs(options),
    robotsRetryMs: ROBOTS_RETRY_MS,
    lingerMs: LINGER_MS,
    scriptSignIn: async (html) => (await import('../../extract/html/script-signs.ts')).scriptSignIn(html),
    cookies: () => cookies,
    blocker: blockerOf(run.layout, options.blocklists),
    notice,
    onPause(hostQueue, until) {
      // If the database is failing, the next commit says so.
      saving = saving.then(() => state.put('pauses', [{ host_queue: hostQueue, until }])).catch(() => {});
      const wait = until - clock.now();
      if (wait >= NOTEWORTHY_PAUSE_MS)
        notice('host-slow', `${hostQueue} asks for a pause of ${Math.round(wait / 1000)} s (Retry-After).`);
    },
  });
  const pauses = await state.db.selectFrom('pauses').selectAll().where('until', '>', clock.now()).execute();
  for (const { host_queue, until } of pauses) web.pacer.pause(host_queue, until);
  const close = async (): Promise<void> => {
    await saving;
    await web.close();
  };
  return { web, policies: new OriginPolicies(run, state, web, signal), traps: new TrapFinder(sites), close };
}
