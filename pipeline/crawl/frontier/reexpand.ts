import { productToken } from '../../corpus/parsing/product-token.ts';
import { STAND_IN } from '../../corpus/records/raw-page.ts';
import { readSegment } from '../../corpus/warc/segments.ts';
import { scanPage } from '../../web/answer/scan.ts';
import type { CrawlRun } from '../context.ts';
import { askedIn, enqueued, NO_LINKS } from '../state/lifecycle.ts';
import type { PageFilter, State } from '../state/state.ts';
import { Discovery } from './discovery.ts';
import type { Outlinks } from './links.ts';
import type { CrawlPass } from './merge-link.ts';
import { Scope } from './scope.ts';

const BATCH_PAGES = 256;

const hasStaleLinks: PageFilter = (eb) =>
  eb.and([eb.or([eb('links_stale', '=', 1), eb('depth', '<', eb.ref('links_depth'))]), eb('barred', 'is', null)]);

/**
 * Takes the links of stored pages again, from `raw/`, where a shorter way to the page or a wider scope has
 * changed what they lead to. So depth and scope end up the same in whatever order the responses came.
 * Says whether there was anything to do.
 */
export async function reexpand(run: CrawlRun, state: State, pass: CrawlPass): Promise<boolean> {
  const scope = await Scope.load(state, run.sites);
  const discovery = new Discovery(run, scope, pass, { fresh: false });
  await state.updatePages(
    (eb) => eb.and([askedIn(pass.number)(eb), eb('offsite', '>', 0), eb('scope_key', '!=', scope.key)]),
    { links_stale: 1 },
  );

  const take = (batch: Map<string, Outlinks | null>): Promise<unknown> =>
    state.transaction(async (transaction) => {
      const pages = await transaction.get('pages', batch.keys());
      const links = [...pages.values()].flatMap((before) => {
        const outlinks = batch.get(before.url);
        const { page, links } = outlinks
          ? discovery.expand(before, outlinks)
          : { page: { ...before, ...NO_LINKS }, links: [] };
        // A listing is not stored, so it must be asked again.
        pages.set(page.url, page.listing && !outlinks ? { ...page, ...enqueued(pass.startedAt) } : page);
        return links;
      });
      await discovery.write(transaction, pages, links);
    });

  const segments = await state.db
    .selectFrom('pages')
    .select('segment')
    .distinct()
    .where(hasStaleLinks)
    .orderBy('segment')
    .execute();
  for (const { segment } of segments) {
    const inSegment: PageFilter = (eb) =>
      eb.and([hasStaleLinks(eb), eb('segment', segment === null ? 'is' : '=', segment)]);
    const pages = await state.db
      .selectFrom('pages')
      .select(['url', 'record', 'target', 'streak'])
      .where(inSegment)
      .execute();
    const unread = new Map(pages.map((page) => [page.record ?? page.url, page]));
    let batch = new Map<string, Outlinks | null>();
    for await (const raw of segment === null ? [] : readSegment(run.layout, segment)) {
      const page = unread.get(raw.recordId);
      if (!page || raw.kind === STAND_IN) continue;
      run.signal.throwIfAborted();
      unread.delete(raw.recordId);
      const { links, nofollow, feeds, descriptions } = await scanPage(raw, productToken(run.options.userAgent));
      batch.set(page.url, { type: 'page', links, nofollow, feeds, descriptions, streak: page.streak, trap: null });
      if (batch.size < BATCH_PAGES) continue;
      await take(batch);
      batch = new Map();
    }
    for (const { url, target } of unread.values())
      batch.set(url, target === null ? null : { type: 'redirect', target });
    await take(batch);
  }
  return segments.length > 0;
}
