import { counted } from '../../corpus/counted.ts';
import { isPermanent, MAX_REDIRECTS } from '../../web/status.ts';
import type { CrawlRun } from '../context.ts';
import { webSeeds } from '../seeds/sources.ts';
import { isOnOrigin, wasReplaced } from '../state/lifecycle.ts';
import type { State } from '../state/state.ts';
import { destinationsOf } from './redirects.ts';

const NAMED_MOVES = 10;

/** The documents under one seed that now redirect from one origin to another. */
interface Move {
  seed: string;
  from: string;
  to: string;
  pages: number;
  targets: Set<string>;
  /** Where the seed itself leads, if it was asked for. */
  newSeed?: string;
  /** How many of the pages left their origin by a redirect that says it is for good. */
  permanent: number;
}

/** Whether each of a page's redirects is a 301 or a 308, as far as the one that leaves its origin. */
async function leavesForGood(state: State, url: string): Promise<boolean> {
  const { origin } = new URL(url);
  for (let [at, hops] = [url, 0]; hops <= MAX_REDIRECTS; hops++) {
    const target = (await state.get('pages', [at])).get(at)?.target;
    if (!target || !isPermanent((await state.attemptsOf(at)).at(-1)?.status)) return false;
    if (new URL(target).origin !== origin) return true;
    at = target;
  }
  return false;
}

async function movesOf(state: State): Promise<Move[]> {
  const moves = new Map<string, Move>();
  for await (const pages of state.scanPages((eb) => eb.and([wasReplaced(eb), eb('target', 'is not', null)]))) {
    const destinations = await destinationsOf(state, pages);
    for (const { url, seed, source } of pages) {
      const target = destinations.get(url)?.url as string;
      const from = new URL(url).origin;
      const to = new URL(target).origin;
      if (from === to || source !== null) continue;
      const key = `${seed} ${from} ${to}`;
      const move = moves.get(key) ?? { seed, from, to, pages: 0, permanent: 0, targets: new Set() };
      moves.set(key, move);
      move.pages++;
      if (await leavesForGood(state, url)) move.permanent++;
      move.targets.add(target);
      if (url === seed) move.newSeed = target;
    }
  }
  // Pages that all lead to one place have not moved there.
  return [...moves.values()].filter(({ pages, targets }) => targets.size > pages / 2);
}

/** Tells of each site whose pages now redirect to another host or to https, and names the seed to give. */
export async function noticeMoves(run: CrawlRun, state: State, number: number): Promise<void> {
  const moves = (await movesOf(state)).sort((a, b) => b.pages - a.pages).slice(0, NAMED_MOVES);
  for (const { seed, from, to, pages, permanent, newSeed = to + seed.slice(new URL(seed).origin.length) } of moves) {
    const stayed = await state.countPages((eb) =>
      eb.and([isOnOrigin(from)(eb), eb.and({ seed, run: number, status: 'fetched' })]),
    );
    if (stayed >= pages || webSeeds(run.config).includes(newSeed)) continue;
    const led = `${counted(pages, 'page')} now led to ${to}`;
    const advice = `the new seed ${newSeed} in place of ${seed}`;
    const message =
      permanent > pages / 2
        ? `${from} has moved: ${led}. Give ${advice}.`
        : `${from} redirects for the time being: ${led}. If that lasts, give ${advice}.`;
    run.emit({ type: 'notice', code: 'site-moved', message });
  }
}
