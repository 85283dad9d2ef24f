import { setMaxListeners } from 'node:events';
import type { Run } from '../../corpus/run/context.ts';
import type { Renderer } from '../../web/browser/index.ts';
import { Client } from '../../web/client.ts';
import { bindHeaders } from '../../web/headers.ts';
import { Pacer } from '../../web/pacer.ts';
import { RobotsCache } from '../../web/robots/cache.ts';
import { hostQueueNamer } from '../frontier/scope.ts';
import { webSeeds } from '../seeds/sources.ts';
import type { State } from '../state/state.ts';
import { OriginPolicies } from './origin-policies.ts';

const MAX_WAIT_MS = 300_000;
const NOTEWORTHY_PAUSE_MS = 10_000;

/** One run's polite way to the web. */
export interface Network {
  client: Client;
  pacer: Pacer;
  policies: OriginPolicies;
  /** Null without `--render`. */
  renderer: Renderer | null;
  close(): Promise<void>;
}

/** A host that asks for a longer wait is reported and left for a later run. `--max-time` may leave room for more. */
export function longestWaitMs({ maxTime }: Run['options']): number {
  return Math.max(MAX_WAIT_MS, maxTime * 60_000);
}

async function openRenderer(run: Run, pacer: Pacer, signal: AbortSignal): Promise<Renderer | null> {
  const { options, clock, emit } = run;
  if (options.render.length === 0) return null;
  const { Renderer } = await import('../../web/browser/index.ts');
  const web = { pacer, clock, robots: new RobotsCache(pacer, options.userAgent, clock, signal) };
  return new Renderer(options, web, (message) => emit({ type: 'notice', message }));
}

export async function openNetwork(run: Run, state: State, signal: AbortSignal): Promise<Network> {
  const { options, clock, emit } = run;
  setMaxListeners(0, signal);
  let saving: Promise<unknown> = Promise.resolve();
  const client = new Client(options, bindHeaders(options.header, webSeeds(run.config)), run.lookup);
  const pacer = new Pacer(client, options, {
    clock,
    hostQueueOf: hostQueueNamer(options.scope),
    maxWaitMs: longestWaitMs(options),
    onPause(lane, until) {
      // If the database is failing, the next commit says so.
      saving = saving.then(() => state.put('pauses', [{ lane, until }])).catch(() => {});
      const wait = until - clock.now();
      if (wait >= NOTEWORTHY_PAUSE_MS)
        emit({ type: 'notice', message: `${lane} asks for a pause of ${Math.round(wait / 1000)} s (Retry-After).` });
    },
  });
  for (const { lane, until } of await state.db
    .selectFrom('pauses')
    .selectAll()
    .where('until', '>', clock.now())
    .execute()) {
    pacer.pause(lane, until);
  }
  const renderer = await openRenderer(run, pacer, signal);
  const close = async (): Promise<void> => {
    await saving;
    await renderer?.close();
    await client.close();
  };
  return { client, pacer, policies: new OriginPolicies(run, state, pacer, signal), renderer, close };
}
