import type { FileRow, PageRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { bodyHash } from '../crawl/store/version-hashes.ts';
import type { Item } from './item.ts';
import { beats, type Claim, type Origin, placeUrl, rankOf } from './rivals.ts';

/** An item of the batch that is being stored. */
export interface Entrant extends Claim {
  item: Item;
}

export interface Winner extends Entrant {
  /** The page as it is now. */
  page: PageRow | undefined;
  /** The claim that the page has stood for so far, if that still holds. */
  displaced?: Claim;
}

export interface Decision {
  winners: Winner[];
  losers: Entrant[];
  /** Ingested paths that lost a page of unknown rank. Reading them again settles that. */
  unranked: Set<string>;
}

function entrantOf(item: Item, from: Origin, pages: Map<string, PageRow>): Entrant {
  const former = item.formerUrl === undefined ? undefined : pages.get(item.formerUrl);
  return {
    root: from.root,
    source: from.source,
    reading: from.reading,
    item,
    url: former && (former.record !== null || former.status === 'forgotten') ? former.url : item.url,
    place: item.place ?? 'file',
    rank: item.rank ?? rankOf('body' in item ? 'page' : 'failure'),
    body_hash: 'body' in item ? bodyHash(item) : null,
    barred: null,
  };
}

/**
 * Decides which items of a batch become pages. `files` are those that end in this batch. With `trustsLosses`, an item
 * that lost before and has not changed loses again, which spares storing it only to replace it a few rows later.
 */
export async function decide(
  state: State,
  items: { item: Item; from: Origin }[],
  files: FileRow[],
  trustsLosses: boolean,
): Promise<Decision> {
  const pages = await state.get('pages', new Set(items.flatMap(({ item }) => [item.url, item.formerUrl ?? item.url])));
  const entrants = items
    .map(({ item, from }) => entrantOf(item, from, pages))
    .filter(({ url }) => pages.get(url)?.status !== 'forgotten');
  const contested = entrants.filter(({ url, source, place }) => {
    const page = pages.get(url);
    return page && (page.source !== source || page.place !== place);
  });
  const lostBefore = await state.get('pages', trustsLosses ? new Set(contested.map(placeUrl)) : []);
  const readings = await state.get('files', new Set(contested.flatMap(({ url }) => pages.get(url)?.source ?? [])));
  for (const file of files) readings.set(file.url, file);

  /** The claim that a page stands for, unless its file has been read again or deleted since. */
  const claimOf = (page: PageRow, entrant: Entrant): Claim | undefined => {
    const { source, reading, place, rank } = page;
    const current = source === entrant.source ? entrant.reading : readings.get(source ?? '')?.reading;
    if (source === null || reading === null || place === null || rank === null || reading !== current) return undefined;
    return {
      url: page.url,
      root: page.host,
      source,
      reading,
      place,
      rank,
      body_hash: page.body_hash,
      barred: page.barred,
    };
  };

  const holdsAgainst = (page: PageRow, entrant: Entrant): boolean => {
    if (page.barred !== null && page.barred !== 'blocked') return false;
    if (page.source === null) {
      const crawled = { rank: rankOf('page', new Date(page.attempted_at ?? 0).toISOString()), source: '' };
      return page.record !== null && !beats(entrant, crawled);
    }
    const claim = claimOf(page, entrant);
    const before = lostBefore.get(placeUrl(entrant));
    const hasLost =
      before?.requested === page.url && before.body_hash === entrant.body_hash && before.rank === entrant.rank;
    if (page.source === entrant.source) return claim ? !beats(entrant, claim) : hasLost;
    return claim !== undefined && (!beats(entrant, claim) || (hasLost && entrant.rank === claim.rank));
  };

  const winners = new Map<string, Winner>();
  const losers: Entrant[] = [];
  const unranked = new Set<string>();
  for (const entrant of entrants) {
    const page = pages.get(entrant.url);
    const leader = winners.get(entrant.url);
    if (leader ? !beats(entrant, leader) : page && holdsAgainst(page, entrant)) {
      losers.push(entrant);
      continue;
    }
    if (leader) losers.push(leader);
    if (page?.record && page.source && page.source !== entrant.source && page.rank === null) unranked.add(page.host);
    const displaced = leader ? leader.displaced : page && claimOf(page, entrant);
    winners.set(entrant.url, Object.assign(entrant, { page, displaced }));
  }
  return { winners: [...winners.values()], losers, unranked };
}
