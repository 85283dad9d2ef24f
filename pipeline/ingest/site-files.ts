// The robots.txt, tdmrep.json and licence files that archives have captured, and the opt-outs that they give to ingested pages.

import { basename } from 'node:path/posix';
import { LRUCache } from 'lru-cache';
import { unionOf } from '../corpus/records/opt-outs.ts';
import type { CrawlRun } from '../crawl/context.ts';
import { hadSiteFiles } from '../crawl/state/files.ts';
import type { PageRow, SiteFileRow } from '../crawl/state/schema.ts';
import type { PageFilter, State } from '../crawl/state/state.ts';
import { parseStated, withLicenses } from '../crawl/state/stated.ts';
import { parseRobots, rulesFor } from '../web/robots/index.ts';
import { licensesNamedIn, siteOptOuts } from '../web/robots/opt-outs.ts';
import { licenseOptOuts, type Terms } from '../web/robots/rsl.ts';
import type { Origin } from './rivals.ts';

const PATHS = { robots: '/robots.txt', tdmrep: '/.well-known/tdmrep.json' };
const MAX_HOPS = 5;
/** PostgreSQL indexes no key of any length. */
const MAX_URL_LENGTH = 600;
/** In `meta`: the user agent for which all ingested pages have their opt-outs. Empty after a site file has changed. */
const APPLIED = 'site files applied';

export const isKeyable = (url: string): boolean => url.length <= MAX_URL_LENGTH;

/** `isOwn` if it is at the path where it counts. Elsewhere, a redirect from there may lead to it. */
export function siteFileAt(url: string): { name: keyof typeof PATHS; isOwn: boolean } | undefined {
  const path = isKeyable(url) ? /^https?:\/\/[^/]+(\/[^?]*)/.exec(url)?.[1] : undefined;
  const name = (['robots', 'tdmrep'] as const).find((own) => path?.endsWith(`/${basename(PATHS[own])}`));
  return name && { name, isOwn: path === PATHS[name] && url.endsWith(path) };
}

/** A redirect is kept beside the last real file, since it may lead to nothing. */
export const redirectKey = (url: string): string => `redirect ${url}`;

/** A failed request for a file, which counts as long as no capture has the answer. */
export const unreadKey = (url: string): string => `unread ${url}`;
/** Its row holds the licence's `Terms`. */
export const licenseKey = (url: string): string => `license ${url}`;

/** Only a newer capture replaces one. So an opt-out outlasts the file that it came in. */
export async function storeSiteFiles(state: State, found: { siteFile: SiteFileRow; from: Origin }[]): Promise<void> {
  if (found.length === 0) return;
  const order = (file: SiteFileRow): string => `${file.captured_at} ${file.text} ${file.target}`;
  await state.transaction(async (transaction) => {
    const known = await transaction.get('site_files', new Set(found.map(({ siteFile }) => siteFile.url)));
    const newer = new Map<string, SiteFileRow>();
    for (const { siteFile } of found) {
      const before = newer.get(siteFile.url) ?? known.get(siteFile.url);
      if (!before || order(siteFile) > order(before)) newer.set(siteFile.url, siteFile);
    }
    await transaction.put('site_files', [...newer.values()]);
    if (newer.size > 0) await transaction.setMeta(APPLIED, '');
    for (const root of new Set(found.map(({ from }) => from.root))) await transaction.setMeta(hadSiteFiles(root), '1');
  });
}

/** A file's URL, and the same under the other scheme: archives often have only one of them. */
function spellings(url: string): string[] {
  return [url, url.replace(/^https?/, (scheme) => (scheme === 'http' ? 'https' : 'http'))];
}

type Found = Pick<SiteFileRow, 'captured_at'> & { text: string };

/** The newest real answer at each of these URLs, be it the file or a redirect to one. */
async function filesAt(state: State, urls: string[]): Promise<Map<string, Found>> {
  const found = new Map<string, Found>();
  let open = urls.map((url): { url: string; at: string; since?: string } => ({ url, at: url }));
  for (let hops = 0; hops <= MAX_HOPS && open.length > 0; hops++) {
    const rows = await state.get('site_files', new Set(open.flatMap(({ at }) => [at, redirectKey(at)])));
    open = open.flatMap(({ url, at, since }) => {
      const [file, redirect] = [rows.get(at), rows.get(redirectKey(at))];
      if (file) {
        const captured_at = since ?? file.captured_at;
        if (captured_at >= (found.get(url)?.captured_at ?? '')) found.set(url, { captured_at, text: file.text ?? '' });
      }
      const isNewer = redirect?.target && redirect.captured_at > (file?.captured_at ?? '');
      return isNewer ? { url, at: redirect.target as string, since: since ?? redirect.captured_at } : [];
    });
  }
  return found;
}

/** Those of these licences that an archive has captured. */
async function licensesAt(state: State, addresses: string[]): Promise<Record<string, Terms>> {
  const rows = await state.get('site_files', new Set(addresses.flatMap(spellings).map(licenseKey)));
  const licenses: Record<string, Terms> = {};
  for (const address of new Set(addresses)) {
    const [own, other] = spellings(address).map((url) => rows.get(licenseKey(url))?.text);
    const text = own ?? other;
    if (text) licenses[address] = JSON.parse(text);
  }
  return licenses;
}

type Policy = (page: PageRow) => string | null;

/** The texts of an origin's files. Undefined where no archive has one, and null where one has only a failed request. */
interface Captured {
  origin: string;
  robots: string | undefined;
  tdmrep: string | null | undefined;
}

/** What one of the two files stated earlier stays, as long as nothing is known of that file. */
async function policyOf(state: State, { origin, robots, tdmrep }: Captured, userAgent: string): Promise<Policy> {
  if (robots === undefined && tdmrep === undefined) return (page) => page.opt_outs;
  const file = parseRobots(robots ?? '');
  const licenses = await licensesAt(state, licensesNamedIn(file, origin, userAgent));
  // Most crawlers never ask for a tdmrep.json, so an archive without one says nothing against its pages.
  const stated = siteOptOuts({ origin, robots: file, tdmrep: tdmrep === undefined ? '' : tdmrep, licenses }, userAgent);
  const { allows } = rulesFor(file, userAgent);
  return ({ url, opt_outs }) => {
    const before: string[] = JSON.parse(opt_outs ?? '[]');
    const kept = before.filter((optOut) => typeof (optOut.startsWith('tdm-') ? tdmrep : robots) !== 'string');
    // A crawl would not have fetched a page that is closed to all crawlers, those for training among them.
    const all = unionOf(kept, stated(url), allows(url) ? [] : ['training-crawlers']);
    if (all.length > 0 || robots !== undefined) return JSON.stringify(all);
    return before.length > 0 ? null : opt_outs;
  };
}

/** Gives the pages that this run has read their sites' opt-outs, and all ingested pages if a site file has changed. */
export async function applySiteFiles(
  { options, signal }: CrawlRun,
  state: State,
  runNumber: number,
  hasRead: boolean,
): Promise<void> {
  const applied = await state.meta(APPLIED);
  if (applied === undefined || (applied === options.userAgent && !hasRead)) return;
  const isDue: PageFilter = (eb) => {
    const ingested = eb('source', 'is not', null).and('record', 'is not', null);
    return applied === options.userAgent ? ingested.and('run', '=', runNumber) : ingested;
  };
  for await (const pages of state.scanPages(isDue)) {
    signal.throwIfAborted();
    const originOf = ({ url }: PageRow): string => /^https?:\/\/[^/]+/.exec(url)?.[0] ?? '';
    const origins = [...new Set(pages.map(originOf))].filter(Boolean);
    const files = await filesAt(
      state,
      origins.flatMap((origin) => Object.values(PATHS).flatMap((path) => spellings(origin + path))),
    );
    const tdmrepKeys = (origin: string): string[] => spellings(origin + PATHS.tdmrep).map(unreadKey);
    const failed = await state.get('site_files', new Set(origins.flatMap(tdmrepKeys)));
    const linked = await licensesAt(
      state,
      pages.flatMap(({ stated }) => Object.keys(parseStated(stated).licenses)),
    );
    const textAt = (origin: string, path: string): string | undefined => {
      const [own, other] = spellings(origin + path).map((url) => files.get(url));
      return own?.text || (other && other.captured_at > (own?.captured_at ?? '') ? other : (own ?? other))?.text;
    };
    const capturedOn = (origin: string): Captured => {
      const hasFailed = tdmrepKeys(origin).some((key) => failed.has(key));
      const tdmrep = textAt(origin, PATHS.tdmrep) ?? (hasFailed ? null : undefined);
      return { origin, robots: textAt(origin, PATHS.robots), tdmrep };
    };
    // The pages come by URL, so those of one origin come together.
    const policies = new LRUCache<string, Promise<Policy>>({
      max: 1,
      memoMethod: (origin) => policyOf(state, capturedOn(origin), options.userAgent),
    });
    const changed: PageRow[] = [];
    for (const page of pages) {
      const opt_outs = (await policies.memo(originOf(page)))(page);
      const stated = withLicenses(page.stated, (address) =>
        address in linked ? licenseOptOuts(linked[address], page.url) : null,
      );
      if (opt_outs !== page.opt_outs || stated !== page.stated) changed.push({ ...page, opt_outs, stated });
    }
    if (changed.length > 0) await state.transaction((transaction) => transaction.put('pages', changed));
  }
  await state.setMeta(APPLIED, options.userAgent);
}
