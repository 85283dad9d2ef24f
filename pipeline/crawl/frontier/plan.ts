import { fileUrl } from '../../corpus/files/layout.ts';
import { sha256 } from '../../corpus/records/document.ts';
import type { Run } from '../../corpus/run/context.ts';
import { localPaths, webSeeds } from '../seeds/sources.ts';
import type { PageRow } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import { Discovery } from './discovery.ts';
import { seedLink } from './links.ts';
import { type CrawlPass, STALE_LINKS, URGENT } from './merge-link.ts';
import { replanRendering } from './replan-rendering.ts';
import { isWebSeed, Scope } from './scope.ts';

const BATCH_SEEDS = 1024;

/** Pages that the crawl may ask for. */
export const isFetchable: PageFilter = (eb) =>
  eb.and([eb('source', 'is', null), eb('barred', 'is', null), eb('status', '!=', 'forgotten')]);

/** Seeds, and the pages that they redirect to. */
export const isEntryPoint: PageFilter = (eb) =>
  eb.or([isWebSeed(eb), eb.and([eb('depth', '=', 0), eb('hops', '>', 0)])]);

const hasLinks: PageFilter = (eb) => eb('expanded', 'is not', null);

/**
 * Does `work` if `value` differs from what it was in the last run, or was never seen. It is noted only afterwards,
 * so a killed run does the work again.
 */
async function whenChanged(state: State, name: string, value: unknown, work: () => Promise<unknown>): Promise<void> {
  const hash = sha256(JSON.stringify(value));
  if ((await state.meta(name)) === hash) return;
  await work();
  await state.setMeta(name, hash);
}

/** Shuts out the pages of seeds that are gone from the lists, lets in those that are back, and queues new seeds. */
async function syncSeeds(run: Run, state: State, pass: CrawlPass, urls: string[], roots: string[]): Promise<void> {
  const current = new Set([...urls, ...roots]);
  const isRemoved = (page: PageRow): boolean => !current.has(page.seed);
  let anyRemoved = false;
  await state.revisePages(
    (eb) => eb.lit(true),
    (page) => {
      anyRemoved ||= isRemoved(page);
      if (isRemoved(page) === (page.barred === 'removed')) return null;
      return { barred: isRemoved(page) ? 'removed' : null, queued: null };
    },
  );
  // The other seeds may lead to some of the same pages.
  if (anyRemoved) await state.updatePages(hasLinks, { expanded: STALE_LINKS });

  const scope = await Scope.load(state, run.options);
  const discovery = new Discovery(scope, pass, { sitemaps: false, fresh: false });
  for (let start = 0; start < urls.length; start += BATCH_SEEDS) {
    const links = urls.slice(start, start + BATCH_SEEDS).map((url) => seedLink(url, scope));
    await state.transaction((transaction) => discovery.write(transaction, new Map(), links));
  }
}

/** Holds every known page against today's scope and `--prune`. */
async function rejudge(run: Run, state: State): Promise<void> {
  const scope = await Scope.load(state, run.options);
  await state.revisePages(
    (eb) => eb.and([eb('source', 'is', null), eb('barred', 'is distinct from', 'removed')]),
    (page) => {
      const lane = scope.hostQueueOf(page.host);
      const isInside = page.listing === 1 || page.url === page.seed || scope.admits(new URL(page.url));
      const barred = isInside ? (scope.prunedBy(page.url) ? 'pruned' : null) : 'out-of-scope';
      return lane === page.lane && barred === page.barred ? null : { lane, barred, queued: null };
    },
  );
}

/** Brings the state in line with the seeds and options, for every command that runs the crawl stage. */
export async function applyConfig(run: Run, state: State, pass: CrawlPass): Promise<void> {
  const { config, options } = run;
  const urls = webSeeds(config);
  const roots = localPaths(config).map(fileUrl);
  const seeds = [urls.toSorted(), roots.toSorted()];
  await whenChanged(state, 'seeds', seeds, () => syncSeeds(run, state, pass, urls, roots));
  await whenChanged(state, 'bounds', [seeds[0], options.scope, options.prune], () => rejudge(run, state));
  await whenChanged(state, 'scope', options.scope, () =>
    state.updatePages((eb) => eb('offsite', '>', 0), { expanded: STALE_LINKS }),
  );
}

/** Queues the pages whose cause for not being fetched this run's options have removed. */
export async function queueUnblocked(run: Run, state: State, pass: CrawlPass): Promise<void> {
  const { options } = run;
  const queue = (filter: PageFilter, queued = pass.startedAt): Promise<void> =>
    state.updatePages((eb) => eb.and([isFetchable(eb), filter(eb)]), { queued });

  await state.updatePages(
    (eb) => eb.and([eb('status', '=', 'pending'), eb('depth', '>', options.depth), eb('queued', 'is not', null)]),
    { queued: null },
  );
  await queue((eb) =>
    eb.and([eb('status', '=', 'pending'), eb('depth', '<=', options.depth), eb('queued', 'is', null)]),
  );

  await replanRendering(state, options, pass.startedAt);
  await whenChanged(state, 'max-bytes', options.maxBytes, () => queue((eb) => eb('reason', '=', 'too-large')));
  // Header values are secrets, of which not even a hash is stored.
  const access = [options.allowNet, options.proxy !== null, options.header.length, options.userAgent, options.timeout];
  await whenChanged(state, 'access', access, () =>
    queue((eb) => eb.or([eb('status', '=', 'failed'), eb('reason', '=', 'robots')])),
  );
  await whenChanged(state, 'sitemaps', options.sitemaps, async () => {
    if (!options.sitemaps) return;
    // It is on a visit to a seed, or to where a seed leads, that a site's sitemaps and feeds are found.
    await queue(isEntryPoint, URGENT);
    await state.updatePages((eb) => eb.and([hasLinks(eb), eb('depth', '=', 0)]), { expanded: STALE_LINKS });
  });
  if (pass.nightly) return;
  await queue((eb) => eb.and([isEntryPoint(eb), eb('status', 'in', ['failed', 'gone'])]), URGENT);
  await queue((eb) => eb('reason', '=', 'robots'));
  // The schedule never asks again for a document that, say, redirected to a maintenance page for one night.
  await queue((eb) => eb.and([eb('status', '=', 'rejected'), eb('first_run', 'is not', null)]));
}
