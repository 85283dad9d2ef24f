import { blockerOf } from '../../corpus/blocklists/lookup.ts';
import { fileUrl } from '../../corpus/files/layout.ts';
import { sha256 } from '../../corpus/records/document.ts';
import type { Bar } from '../../corpus/records/page-list.ts';
import { publishedUrl, withoutLogin } from '../../corpus/urls/credentials.ts';
import { formatsWith } from '../../formats/detect.ts';
import { siteTable } from '../../options/sites.ts';
import type { CrawlRun } from '../context.ts';
import { restraintOf } from '../seeds/access.ts';
import { localPaths, seedAddresses } from '../seeds/sources.ts';
import { barred, DEQUEUED, enqueued, isFetchable, retryPages, wasRefusedForItsType } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import { reconsiderCuts, reconsiderOwnCuts } from '../traps/cuts.ts';
import { Discovery } from './discovery.ts';
import { seedLink } from './links.ts';
import type { CrawlPass } from './merge-link.ts';
import { reexpand } from './reexpand.ts';
import { replanRendering } from './replan-rendering.ts';
import { Scope } from './scope.ts';

const BATCH_SEEDS = 1024;

const hasLinks: PageFilter = (eb) => eb('links_depth', 'is not', null);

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
async function syncSeeds(run: CrawlRun, state: State, pass: CrawlPass, urls: string[], roots: string[]): Promise<void> {
  const current = new Set([...urls.map(publishedUrl), ...roots]);
  const isRemoved = (page: PageRow): boolean => !current.has(page.seed);
  let anyRemoved = false;
  await state.revisePages(
    (eb) => eb.lit(true),
    (page) => {
      anyRemoved ||= isRemoved(page);
      if (isRemoved(page) === (page.barred === 'removed')) return null;
      return barred(isRemoved(page) ? 'removed' : null);
    },
  );
  // The other seeds may lead to some of the same pages.
  if (anyRemoved) await state.updatePages(hasLinks, { links_stale: 1 });

  const scope = await Scope.load(state, run.sites);
  const discovery = new Discovery(run, scope, pass, { fresh: false });
  for (let start = 0; start < urls.length; start += BATCH_SEEDS) {
    const links = urls.slice(start, start + BATCH_SEEDS).map((url) => seedLink(url, scope));
    await state.transaction((transaction) => discovery.write(transaction, new Map(), links));
  }
}

/** Gives the bar on a page within the scope, if it has one. */
function barFinder({ layout, options, sites }: CrawlRun): (url: string) => Bar | null {
  const [prunedBy, blocker] = [sites.globMatcher('prune'), blockerOf(layout, options.blocklists)];
  return (url) => (prunedBy(url) ? 'pruned' : blocker(url) ? 'blocked' : null);
}

/** Bars the known pages that today's scope, `--prune` and blocklists shut out, and frees the others. */
async function applyBounds(run: CrawlRun, state: State): Promise<void> {
  const scope = await Scope.load(state, run.sites);
  const barAt = barFinder(run);
  await state.revisePages(
    (eb) => eb.and([eb('source', 'is', null), eb('barred', 'is distinct from', 'removed')]),
    (page) => {
      const hostQueue = scope.hostQueueOf(page.host);
      const isInside = page.listing === 1 || page.url === page.seed || scope.admits(new URL(page.url));
      const bar = isInside ? barAt(page.url) : 'out-of-scope';
      return hostQueue === page.host_queue && bar === page.barred ? null : { host_queue: hostQueue, ...barred(bar) };
    },
  );
}

/** Brings the state in line with the seeds and options, for every command that runs the crawl stage. */
export async function applyConfig(run: CrawlRun, state: State, pass: CrawlPass): Promise<void> {
  const { config, options } = run;
  // A seed's login goes to its whole origin, as a header.
  const urls = seedAddresses(config).map(withoutLogin);
  const roots = localPaths(config).map(fileUrl);
  const seeds = [urls.toSorted(), roots.toSorted()];
  await whenChanged(state, 'seeds', seeds, () => syncSeeds(run, state, pass, urls, roots));
  const scopes = [
    options.scope,
    options.sites.filter(({ scope }) => scope !== options.scope).map(({ url, scope }) => [url, scope]),
  ];
  // Landings are left to `settleFrontier`: a seed that leads elsewhere for a night must not put its pages out of scope.
  const prunes = siteTable({ ...options, sites: options.sites.map((site) => ({ ...site, landings: [] })) }, ['prune']);
  await whenChanged(state, 'bounds', [seeds[0], scopes, prunes, ...options.blocklists], () => applyBounds(run, state));
  // Links that left the scope were only counted. With another host or mode, some of them may be inside it.
  const hosts = [...new Set(seeds[0].map((url) => new URL(url).hostname))];
  await whenChanged(state, 'scope', [scopes, hosts], () =>
    state.updatePages((eb) => eb('offsite', '>', 0), { links_stale: 1 }),
  );
  await whenChanged(state, 'formats of files', [formatsOf(run), run.options.ocr.length > 0], () =>
    rereadRefusedFiles(state),
  );
}

/** All that decides whether a body is refused for its type. */
function formatsOf({ options }: CrawlRun): unknown {
  return formatsWith(options.plugins).map(({ mediaTypes, extensions, signature, opening, isText }) => [
    mediaTypes,
    extensions,
    signature?.source,
    opening?.source,
    isText,
  ]);
}

/** A file is read only when its stamp differs, so the stamps of those with a refused document are cleared. */
async function rereadRefusedFiles({ db }: State): Promise<void> {
  // A table, or a document in JSON that no format knew, was taken for a data set, and found to be none.
  const wasNoDataSet: PageFilter = (eb) =>
    eb('reason', '=', 'unreadable').and(eb.or(['%.json', '%.csv', '%.tsv'].map((name) => eb('source', 'like', name))));
  const refused = db
    .selectFrom('pages')
    .select('source')
    .where((eb) => eb.or([wasRefusedForItsType(eb), wasNoDataSet(eb)]));
  await db.updateTable('files').set({ stamp: null }).where('url', 'in', refused).execute();
}

/** Queues the pending pages that lie within their site's depth, and takes the others out of the frontier. */
async function applyDepths({ sites }: CrawlRun, state: State, now: number): Promise<void> {
  const depths = sites.valuesOf('depth');
  const least = Math.min(...depths);
  const most = Math.max(...depths);
  const isPending: PageFilter = (eb) => eb.and([isFetchable(eb), eb('status', '=', 'pending')]);
  await state.updatePages(
    (eb) => eb.and([isPending(eb), eb('depth', '>', most), eb('queued', 'is not', null)]),
    DEQUEUED,
  );
  await state.updatePages(
    (eb) => eb.and([isPending(eb), eb('depth', '<=', least), eb('queued', 'is', null)]),
    enqueued(now),
  );
  // Between the two it depends on the page's site, which SQL cannot tell.
  if (least === most) return;
  await state.revisePages(
    (eb) => eb.and([isPending(eb), eb('depth', '>', least), eb('depth', '<=', most)]),
    ({ url, depth, queued }) => {
      const isWithin = depth <= sites.optionsAt(url).depth;
      if (isWithin === (queued !== null)) return null;
      return isWithin ? enqueued(now) : DEQUEUED;
    },
  );
}

/** Brings the frontier up to date with what the fetching so far has shown, before more is fetched. */
export async function settleFrontier(run: CrawlRun, state: State, pass: CrawlPass): Promise<void> {
  while (await reexpand(run, state, pass));
  const { sites } = run;
  if (sites.list.length === 0) return;
  // A seed's redirect can move known pages to another site, with another depth and other globs to prune.
  await whenChanged(state, 'landings', sites.places(), async () => {
    const barAt = barFinder(run);
    await state.revisePages(
      (eb) =>
        eb.and([
          eb('source', 'is', null),
          eb.or([eb('barred', 'is', null), eb('barred', 'in', ['pruned', 'blocked'])]),
        ]),
      (page) => {
        const bar = barAt(page.url);
        return bar === page.barred ? null : barred(bar);
      },
    );
    await applyDepths(run, state, pass.startedAt);
  });
}

/** Queues the pages whose cause for not being fetched this run's options have removed. */
export async function queueUnblocked(run: CrawlRun, state: State, pass: CrawlPass): Promise<void> {
  const { options } = run;
  const now = pass.startedAt;
  const logins = [options.header.length, options.cookies !== null];
  const yields = {
    ...siteTable(options, ['depth', 'render', 'minLength', 'prune']),
    ...(options.purpose === 'rag' && { keepsShortPages: true }),
  };
  await whenChanged(state, 'cuts', [options.alwaysFollow, logins, yields, formatsOf(run)], () =>
    reconsiderCuts(state, restraintOf(run)),
  );
  await reconsiderOwnCuts(state, pass.number);
  await applyDepths(run, state, now);
  await replanRendering(state, options, now);
  await whenChanged(state, 'formats of pages', formatsOf(run), () => retryPages(state, 'formats changed', now));
  await whenChanged(state, 'max-bytes', options.maxBytes, () => retryPages(state, 'max-bytes changed', now));
  // Header values are secrets, of which not even a hash is stored.
  const access = [options.allowNet, options.proxy !== null, options.header.length, options.userAgent, options.timeout];
  if (options.cookies !== null) access.push('cookies');
  if (seedAddresses(run.config).some((seed) => withoutLogin(seed) !== seed)) access.push('login');
  await whenChanged(state, 'access', access, () => retryPages(state, 'access changed', now));
  await whenChanged(state, 'sitemaps', options.sitemaps, async () => {
    if (!options.sitemaps) return;
    await retryPages(state, 'sitemaps turned on', now);
    await state.updatePages((eb) => eb.and([hasLinks(eb), eb('depth', '=', 0)]), { links_stale: 1 });
  });
  if (!pass.nightly) await retryPages(state, 'crawl repeated', now);
}
