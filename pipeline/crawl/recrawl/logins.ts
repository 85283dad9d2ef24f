import { counted } from '../../corpus/counted.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { CrawlRun } from '../context.ts';
import { looksLikeLoginUrl } from '../login-urls.ts';
import { metWall, wasReplaced } from '../state/lifecycle.ts';
import type { State } from '../state/state.ts';
import { type Destination, destinationsOf } from './redirects.ts';
import { type Withholding, withhold } from './withhold.ts';

/** A login page is often on another host, or disallowed by robots.txt. Then only its address tells what it is. */
function wallAt(from: string, { url, page }: Destination): Failure | null {
  const isLogin = looksLikeLoginUrl(url) && !looksLikeLoginUrl(from);
  if (page?.reason !== 'blocked-page' && !isLogin) return null;
  const { detail, wall } = page?.reason === 'blocked-page' ? page : { detail: 'a login page', wall: null };
  // The query of a login page holds one-time tokens.
  return { reason: 'blocked-page', detail: `redirects to ${url.split('?', 1)[0]}: ${detail}`, wall: wall ?? 'login' };
}

/** A document that now redirects to a wall has not moved. It has failed, and keeps its last good version. */
export async function keepWalledPages(run: CrawlRun, state: State, number: number): Promise<void> {
  const walled = new Map<string, Withholding>();
  for await (const pages of state.scanPages((eb) => eb.and([wasReplaced(eb), eb('target', 'is not', null)]))) {
    for (const [url, destination] of await destinationsOf(state, pages)) {
      const cause = wallAt(url, destination);
      if (cause) walled.set(url, { cause });
    }
  }
  if (walled.size > 0) await state.transaction((transaction) => withhold(transaction, number, walled));

  const walls = await state.db
    .selectFrom('pages')
    .select(({ fn }) => [fn.countAll().as('count'), fn.min('url').as('example')])
    .select((eb) => eb.case().when('wall', '=', 'login').then(eb.lit(1)).else(eb.lit(0)).end().as('login'))
    .where(metWall(number))
    .groupBy('login')
    .execute();
  for (const { count, example, login } of walls) {
    const cause = login
      ? `met a login form, such as ${example}. The login may have expired: give a new one with --cookies or --header.`
      : `met a bot challenge or a consent wall, such as ${example}.`;
    run.emit({
      type: 'notice',
      code: login ? 'login-expired' : 'wall',
      message: `${counted(Number(count), 'page')} ${cause} The last good text stays.`,
    });
  }
}
