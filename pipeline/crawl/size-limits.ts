import { counted } from '../corpus/counted.ts';
import { TooLarge } from '../corpus/run/too-large.ts';
import { includeMatcher } from '../corpus/urls/included.ts';
import { MAX_URL_LENGTH } from '../corpus/urls/normalize.ts';
import type { CrawlRun } from './context.ts';
import type { PageFilter, State } from './state/state.ts';

const SHOWN_CHARACTERS = 100;

const isTooLarge: PageFilter = (eb) => eb('reason', '=', 'too-large').and('barred', 'is', null);

export const hasTooLongUrl: PageFilter = (eb) => eb(eb.fn('length', ['url']), '>', eb.lit(MAX_URL_LENGTH));

/** Every run names these, until the user raises the limit, or prunes or excludes them. */
async function noticeRefused(run: CrawlRun, state: State): Promise<void> {
  const { count, listings } = await state.db
    .selectFrom('pages')
    .select(({ fn }) => [fn.countAll().as('count'), fn.sum('listing').as('listings')])
    .where(isTooLarge)
    .executeTakeFirstOrThrow();
  if (Number(count) === 0) return;
  const isIncludedAt = run.sites.perSite(includeMatcher);
  const refused = new TooLarge();
  // Sitemaps and feeds come first, as each stands for many pages.
  for (const listing of Number(listings) > 0 ? [1, 0] : [0]) {
    for await (const pages of state.scanPages((eb) => eb.and([isTooLarge(eb), eb('listing', '=', listing)])))
      for (const { url, detail } of pages) if (listing || isIncludedAt(url)(url)) refused.add(url, detail);
  }
  refused.tell(run);
}

/** No option lifts this limit, so only the run that meets such a URL names it. */
async function noticeLongUrls({ emit }: CrawlRun, state: State, runNumber: number): Promise<void> {
  const { count, first } = await state.db
    .selectFrom('pages')
    .select(({ fn }) => [fn.countAll().as('count'), fn.min('url').as('first')])
    .where((eb) => eb.and({ refused_run: runNumber, reason: 'trap', barred: null }))
    .where(hasTooLongUrl)
    .executeTakeFirstOrThrow();
  if (Number(count) === 0) return;
  const urls = `${counted(Number(count), 'URL')}, such as ${first.slice(0, SHOWN_CHARACTERS)}…`;
  emit({
    type: 'notice',
    code: 'too-large',
    message: `Not fetched, as over ${MAX_URL_LENGTH} characters long: ${urls}`,
  });
}

/** Tells of the pages, sitemaps, files and rows that the crawl stage has refused for their size. */
export async function noticeSizeLimits(run: CrawlRun, state: State, runNumber: number): Promise<void> {
  await noticeRefused(run, state);
  await noticeLongUrls(run, state, runNumber);
}
