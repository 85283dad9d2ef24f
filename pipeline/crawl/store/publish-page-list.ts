import { existsSync } from 'node:fs';
import { sql } from 'kysely';
import { AppendableFile, writeWhole } from '../../corpus/files/appendable.ts';
import { type Output, writeAtomic } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { sha256 } from '../../corpus/records/document.ts';
import { unionOf } from '../../corpus/records/opt-outs.ts';
import { listCursor, type PageEntry, readPageList } from '../../corpus/records/page-list.ts';
import { withoutCredentials } from '../../corpus/urls/credentials.ts';
import type { Sites } from '../../options/sites.ts';
import { downSince } from '../health/down-hosts.ts';
import { PUBLISHED, PUBLISHED_LIST } from '../state/indexes.ts';
import { priorVersion, standingOf, wasReplaced } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import { batches, type PageFilter, type State } from '../state/state.ts';
import { linkedOptOutsIn } from '../state/stated.ts';

/** The list is written whole again once the appended lines would pass this share of it. */
const APPENDED_SHARE = 1 / 4;
/** As many as a statement may well name. */
const NAMED_HOSTS = 1024;

type Published = Pick<PageRow, (typeof PUBLISHED)[number]> & { http_status: number | null };

const HTTP_STATUS = sql<number | null>`case when reason = 'http-error' then (select status from attempts
  where attempts.url = pages.url and method = 'GET' order by number desc limit 1) end`;

/** Until a run completes, the gate may yet withhold its changes, so the versions that it replaced still stand. */
function asBefore(page: Published): Published {
  if (page.prior === null) return page;
  const version = priorVersion(page);
  return { ...page, ...version, status: version.record === null ? 'pending' : 'fetched', reason: null, detail: null };
}

function optOutsOf({ opt_outs, later_opt_outs, stated }: Published): string[] | undefined {
  const linked = linkedOptOutsIn(stated);
  if (opt_outs === null && later_opt_outs === null && linked.length === 0) return undefined;
  return unionOf<string>(JSON.parse(opt_outs ?? '[]'), JSON.parse(later_opt_outs ?? '[]'), linked);
}

function entryOf(page: Published, sites: Sites<'depth'>, down: ReadonlyMap<string, number>): PageEntry {
  // The filter drops blocked pages by the lists themselves, so that a replay can take a domain off.
  const barred = page.barred === 'blocked' ? null : page.barred;
  const { status, reason, detail } = standingOf({ ...page, barred }, sites);
  return {
    url: page.url,
    status,
    reason: reason ?? undefined,
    detail: detail === null ? undefined : withoutCredentials(detail),
    shape: (reason === 'trap' && page.shape) || undefined,
    segment: page.segment ?? undefined,
    record: page.record ?? undefined,
    first_run: page.first_run ?? undefined,
    first_depth: page.first_depth ?? undefined,
    depth: page.depth,
    requested_url: page.requested ?? undefined,
    opt_outs: optOutsOf(page),
    erased: page.erased ?? undefined,
    seed: page.seed,
    address: page.address ?? undefined,
    via: (page.address && page.via) ?? undefined,
    barred: barred ?? undefined,
    source: page.source ?? undefined,
    target: page.target ?? undefined,
    landed: page.landed ?? undefined,
    listing: page.listing ? 1 : undefined,
    attempted_at: page.attempted_at ?? undefined,
    run: page.source === null ? (page.run ?? undefined) : undefined,
    http_status: page.http_status ?? undefined,
    host_down_since: reason && (status === 'failed' || status === 'fetched') ? down.get(page.host) : undefined,
  };
}

/** What lines take from elsewhere than their pages' rows. */
interface Surroundings {
  down: [host: string, since: number][];
  /** A hash of all that decides how deep a page may lie. */
  depths: string;
}

/** What the state keeps of the list that it last wrote. */
interface Written extends Surroundings {
  cursor: string;
  /** How many lines the last whole write had, and how many were appended since. */
  lines: number;
  appended: number;
}

async function surroundingsOf(state: State, sites: Sites<'depth'>): Promise<Surroundings> {
  const ofSites = sites.valuesOf('depth').length > 1 && [
    sites.list.map(({ scope, options }) => [scope, options.depth]),
    sites.places(),
  ];
  return { down: [...(await downSince(state))], depths: sha256(JSON.stringify([sites.general.depth, ofSites])) };
}

/** Null unless the list is the one that the state last wrote. */
async function lastWritten(layout: Layout, state: State): Promise<Written | null> {
  const written: Written | null = JSON.parse((await state.meta(PUBLISHED_LIST)) ?? 'null');
  return written && existsSync(layout.pages) && listCursor(layout) === written.cursor ? written : null;
}

/** The pages whose lines differ in other surroundings. */
function affectedBy(before: Surroundings, now: Surroundings): PageFilter[] {
  const [wasDown, isDown] = [new Map(before.down), new Map(now.down)];
  const hosts = [...wasDown.keys(), ...isDown.keys()].filter((host) => wasDown.get(host) !== isDown.get(host));
  const filters: PageFilter[] = [];
  for (const named of batches(hosts, NAMED_HOSTS))
    filters.push((eb) => eb('host', 'in', named).and('reason', 'is not', null).and('barred', 'is', null));
  if (before.depths !== now.depths) filters.push((eb) => eb('status', '=', 'pending'), wasReplaced);
  return filters;
}

/** The URLs of the rows that have changed or gone since the list was written, and of those that these filters match. */
function unpublishedUrls({ db }: State, filters: PageFilter[]) {
  const matching = filters.map((filter) => db.selectFrom('pages').select('url').where(filter));
  return db.selectFrom('unpublished').select('url').distinct().union(matching);
}

type Urls = ReturnType<typeof unpublishedUrls>;

/** Writes the lines of these URLs, or else of all pages. Says how many pages that were. */
async function writeLines(
  output: Output,
  state: State,
  urls: Urls | null,
  entry: (page: Published) => PageEntry,
): Promise<number> {
  const { db } = state;
  const pages = db.selectFrom('pages').select(PUBLISHED).select(HTTP_STATUS.as('http_status'));
  let count = 0;
  for await (const page of (urls ? pages.where('url', 'in', urls) : pages).stream(2048)) {
    output.line(JSON.stringify(entry(page)));
    count++;
  }
  const row = db.selectFrom('pages').select('pages.url').where('pages.url', '=', sql.ref<string>('unpublished.url'));
  const deleted = unpublishedUrls(state, []).where((eb) => eb.not(eb.exists(row)));
  for await (const { url } of urls ? deleted.stream(2048) : []) output.line(JSON.stringify({ url, removed: true }));
  return count;
}

/** Has the next publication write the list whole, so that none of its present lines stays. */
export async function distrustPageList({ db }: State): Promise<void> {
  await db.deleteFrom('meta').where('name', '=', PUBLISHED_LIST).execute();
}

/** Brings `raw/pages.jsonl.gz` in line with the state. If a kill comes before the state notes that, it is written whole next time. */
export function publishPageList(layout: Layout, whole: State, sites: Sites<'depth'>): Promise<void> {
  return whole.transaction(async (state) => {
    const [written, now] = [await lastWritten(layout, state), await surroundingsOf(state, sites)];
    const down = new Map(now.down);
    const entry = (page: Published): PageEntry => entryOf(asBefore(page), sites, down);
    const urls = unpublishedUrls(state, written ? affectedBy(written, now) : []);
    const { count } = await state.db
      .selectFrom(urls.as('urls'))
      .select((eb) => eb.fn.countAll().as('count'))
      .executeTakeFirstOrThrow();
    let [lines, appended] = [written?.lines ?? 0, (written?.appended ?? 0) + Number(count)];
    if (!written || appended > APPENDED_SHARE * lines) {
      lines = await writeWhole(layout.pages, (output) => writeLines(output, state, null, entry));
      appended = 0;
    } else if (Number(count) > 0) {
      await new AppendableFile(layout.pages, 'r+').append((output) => writeLines(output, state, urls, entry));
    }
    await state.db.deleteFrom('unpublished').execute();
    await state.setMeta(PUBLISHED_LIST, JSON.stringify({ ...now, cursor: listCursor(layout), lines, appended }));
  });
}

/**
 * Writes how the latest answers would change the list, for the gate to judge. With `asBefore`, it is how
 * `publishPageList` would change it.
 */
export async function proposePageList(
  layout: Layout,
  state: State,
  sites: Sites<'depth'>,
  options: { asBefore?: boolean } = {},
): Promise<void> {
  const [written, now] = [await lastWritten(layout, state), await surroundingsOf(state, sites)];
  const down = new Map(now.down);
  const entry = (page: Published): PageEntry => entryOf(options.asBefore ? asBefore(page) : page, sites, down);
  const urls =
    written && unpublishedUrls(state, [...affectedBy(written, now), ...(options.asBefore ? [] : [wasReplaced])]);
  const write = async (output: Output): Promise<void> => {
    await writeLines(output, state, urls, entry);
    // A list that is not the state's own may have any pages.
    for await (const entries of !written && existsSync(layout.pages) ? readPageList(layout) : []) {
      const listed = entries.map(({ url }) => url);
      const known = await state.get('pages', listed);
      for (const url of listed) if (!known.has(url)) output.line(JSON.stringify({ url, removed: true }));
    }
  };
  await writeAtomic(layout.proposedPages, write, { trailer: true });
}
