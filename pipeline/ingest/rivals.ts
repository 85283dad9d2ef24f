// Several rows or records may have one URL. One of them is the page. Each of the others is listed as `superseded`,
// under the URL of its place in its file.

import { blankPage } from '../crawl/state/lifecycle.ts';
import type { PageRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';

/** The higher tier wins, whatever the dates. */
const TIERS = { failure: 0, conversion: 1, page: 2 };
/** Sorts after every date. What has none is taken as of now, which is also its `fetched_at`. */
const UNDATED = '~';

/** Of two claims to a URL, that with the greater rank wins. `date` is ISO 8601 in UTC. */
export function rankOf(tier: keyof typeof TIERS, date: string = UNDATED): string {
  return `${TIERS[tier]} ${date}`;
}

/** Where an item comes from: its file, the ingest that read the file, and the path that was ingested. */
export interface Origin {
  root: string;
  source: string;
  reading: string;
}

/** A row or record that would be a URL's page. */
export interface Claim extends Origin, Pick<PageRow, 'url' | 'body_hash' | 'barred'> {
  place: string;
  rank: string;
}

/** A tie goes to the one that is read later. Between dated captures of two files, the order of reading must not matter. */
export function beats(later: Claim, earlier: Pick<Claim, 'rank' | 'source'>): boolean {
  if (later.rank !== earlier.rank) return later.rank > earlier.rank;
  return later.rank.endsWith(UNDATED) || later.source >= earlier.source;
}

export const placeUrl = ({ source, place }: Claim): string => `${source}?${place}`;

export function supersededPage(claim: Claim, run: number): PageRow {
  const { url, root, source, reading, rank, body_hash, barred } = claim;
  const why = rank.startsWith(`${TIERS.page} `) ? 'a later' : 'a better';
  return {
    ...blankPage(placeUrl(claim), root, root),
    ...{ source, reading, rank, body_hash, barred, run, requested: url },
    status: 'rejected',
    reason: 'superseded',
    detail: `${url} has ${why} row or capture`,
  };
}

/**
 * Finds the superseded claims whose winner has left its file, or has given way to a lesser one there. Their files are to
 * be read again, and this gives the paths that hold them.
 */
export function reopenClaims(state: State): Promise<string[]> {
  return state.transaction(async (transaction) => {
    const losers = await transaction.db
      .selectFrom('pages as loser')
      .innerJoin('pages as winner', 'winner.url', 'loser.requested')
      .innerJoin('files as own', (join) =>
        join.onRef('own.url', '=', 'loser.source').onRef('own.reading', '=', 'loser.reading'),
      )
      .leftJoin('files as other', (join) =>
        join.onRef('other.url', '=', 'winner.source').onRef('other.reading', '=', 'winner.reading'),
      )
      .select(['loser.source', 'loser.host'])
      .distinct()
      .where('loser.reason', '=', 'superseded')
      .where('loser.barred', 'is', null)
      .where('winner.source', 'is not', null)
      .where('winner.status', '!=', 'forgotten')
      .where((eb) =>
        eb('other.url', 'is', null).or('winner.barred', 'is not', null).or('winner.rank', '<', eb.ref('loser.rank')),
      )
      .execute();
    await transaction.rereadFiles(losers);
    return [...new Set(losers.map(({ host }) => host))];
  });
}
