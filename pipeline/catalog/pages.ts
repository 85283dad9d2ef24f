// Reading the fates of pages.

import type { Manifest } from '../corpus/records/manifest.ts';
import { isCurrent, type PageEntry } from '../corpus/records/page-list.ts';
import { type Drop, REASON_NAMES, type Reason, type ReasonCounts } from '../corpus/records/reasons.ts';
import type { Catalog } from './catalog.ts';
import type { Listed, Outcome, PageRow, Remarks } from './schema.ts';

/** The orders of `dropped.jsonl` within a stage, and of dedup. */
export const AS_LISTED = 'listed, length(url), url';
export const AS_RANKED = 'rank, length(url), url';

/**
 * A document's lot, for a query with `versions`. Splits, budgets and the shuffle draw by it. A file's URL depends on where
 * the corpus lies, so its text counts instead, with the lines that it may lose.
 */
export const LOT = `iif(versions.url like 'file:%',
  substr(coalesce(versions.remarks ->> 'unstripped', content_hash), 1, 32), document_id)`;

/** The version that the export cites for `own`: the first since which its page has given the same Document. */
export const citedFor = (own: string): string => `(
  select min(id) from versions where url = ${own}.url and id > coalesce(
    (select max(id) from versions where url = ${own}.url and id < ${own}.id and digest != ${own}.digest), -1))`;

export const citedCoverage = (own: string): string =>
  `(select remarks ->> 'coverage' from versions where id = ${citedFor(own)})`;

/** What became of one URL. Without a drop, it is exported. */
export interface Fate {
  page: PageEntry;
  drop: Drop | null;
}

/** Some pages that count alike. `page`, `drop` and `remarks` are those of the one that was asked for last. */
export interface Group extends Fate, Pick<PageRow, 'kind'>, Pick<Outcome, 'note'> {
  count: number;
  remarks: Remarks;
}

type FateRow = Listed & Omit<Drop, 'reason'> & { reason: Reason | null };

/** Reads pages for `fateOf`. */
export const FATES = `select url, entry, run, attempted_at, reason, coalesce(failure_detail, copy_detail) as detail,
  coalesce(duplicate_of, iif(failure = 'superseded', entry ->> 'requested_url')) as duplicate_of, similarity from pages`;

export function entryOf({ url, entry, run, attempted_at }: Listed): PageEntry {
  return Object.assign(JSON.parse(entry as string), {
    url,
    run: run ?? undefined,
    attempted_at: attempted_at ?? undefined,
  });
}

/** The fates of the pages that the rest of a query picks. No detail names a forgotten page. */
export function* fatesOf(catalog: Catalog, clauses: string, ...values: (string | number | null)[]): Generator<Fate> {
  for (const row of catalog.each<FateRow>(`${FATES} ${clauses}`, ...values)) yield fateOf(catalog, row);
}

function fateOf(catalog: Catalog, row: FateRow): Fate {
  const { url, reason, duplicate_of, similarity } = row;
  const page = entryOf(row);
  const isHidden =
    page.target && catalog.get("select 1 from pages where url = ? and reason = 'forgotten'", page.target);
  if (isHidden) page.detail = undefined;
  return { page, drop: reason && { url, reason, detail: isHidden ? null : row.detail, duplicate_of, similarity } };
}

export function fateAt(catalog: Catalog, url: string): Fate | undefined {
  const row = catalog.get<FateRow>(`${FATES} where url = ?`, url);
  return row && fateOf(catalog, row);
}

export function remarksOf(catalog: Catalog, version: number | null): Remarks {
  return JSON.parse(catalog.value<string>('select remarks from versions where id = ?', version) ?? '{}');
}

/** The version that a page has in a record, or -1. */
export function versionIn(catalog: Catalog, url: string, record: string | null | undefined): number {
  return catalog.value('select min(id) from versions where url = ? and record = ?', url, record ?? null) ?? -1;
}

/** All pages in groups, from which every count of a run is taken. It reads one index, and one page of each group. */
export function census(catalog: Catalog): Group[] {
  const groups = `select kind, note, count, url, current from pages join (
    select rowid as id, count(*) as count, max(coalesce(attempted_at, 0)) from pages group by kind, run, reason, note
  ) on pages.rowid = id order by kind, run, reason, note`;
  type Row = Pick<Group, 'kind' | 'note' | 'count'> & Pick<PageRow, 'url' | 'current'>;
  return catalog.memo('census', () =>
    catalog.all<Row>(groups).map(({ url, current, ...group }) => {
      const fate = fateAt(catalog, url) as Fate;
      // Whether a blocked or excluded page was ever extracted depends on when it became so.
      const isUnwanted = fate.drop?.reason === 'blocked-domain' || fate.drop?.reason === 'excluded';
      return { ...group, ...fate, remarks: isUnwanted ? {} : remarksOf(catalog, current) };
    }),
  );
}

/** When the last pages of a group were asked for. */
export function latestAttempts(catalog: Catalog, { kind, page, drop, note }: Group, count: number): number[] {
  const times = `select attempted_at as at from pages where kind = ? and run is ? and reason is ? and note is ?
    and attempted_at is not null order by attempted_at desc limit ?`;
  return catalog
    .all<{ at: number }>(times, kind, page.run ?? null, drop?.reason ?? null, note, count)
    .map(({ at }) => at);
}

export function countOf(groups: Group[], matches: (group: Group) => unknown): number {
  return groups.reduce((total, group) => total + (matches(group) ? group.count : 0), 0);
}

export function dropCounts(groups: Group[]): ReasonCounts {
  const counts: ReasonCounts = {};
  for (const { drop, count } of groups) if (drop) counts[drop.reason] = (counts[drop.reason] ?? 0) + count;
  return Object.fromEntries(REASON_NAMES.flatMap((reason) => (counts[reason] ? [[reason, counts[reason]]] : [])));
}

export type Funnel = Pick<Manifest['counts'], 'urls' | 'fetched' | 'dropped' | 'unfetched' | 'near_copies' | 'partial'>;

/** From the URLs known to the documents kept. With `before: 'dedup'`, it leaves out what dedup has decided. */
export function funnelOf(catalog: Catalog, before?: 'dedup'): Funnel {
  const groups = census(catalog);
  const nearCopies = before ? 0 : countOf(groups, ({ note }) => note === 'near-copy');
  const partial = before ? 0 : countOf(groups, ({ drop, remarks }) => !drop && remarks.shortfall);
  const isOfDedup = ({ drop, note }: Group): boolean => note === 'reference' || drop?.similarity != null;
  return {
    urls: countOf(groups, () => true),
    fetched: countOf(groups, ({ page }) => isCurrent(page)),
    dropped: dropCounts(groups.filter((group) => !before || !isOfDedup(group))),
    unfetched: dropCounts(groups.filter(({ page }) => !isCurrent(page))),
    ...(nearCopies > 0 && { near_copies: nearCopies }),
    ...(partial > 0 && { partial }),
  };
}
