import type { Catalog } from '../../catalog/catalog.ts';
import { AS_LISTED, census, countOf, type Fate, fatesOf, type Group } from '../../catalog/pages.ts';
import { isCurrent, isWithheld } from '../../corpus/records/page-list.ts';
import { bytesOf, label } from './bounds.ts';
import type { ReportData, UrlRow } from './data.ts';
import { FATE_NAMES, type FateName, fateName } from './fate-names.ts';
import { troubleOf } from './troubles.ts';

function rowOf(fate: Fate): UrlRow {
  const { page, drop } = fate;
  const { url, reason, detail } = page;
  const row: UrlRow = { url };
  if (drop) row.reason = drop.reason;
  if (drop?.detail) row.detail = label(drop.detail);
  const found = troubleOf(fate);
  if (found) row.trouble = found.trouble;
  if (drop?.duplicate_of) row.kept = drop.duplicate_of;
  if (reason && isCurrent(page)) row.latest = { reason, detail: detail && label(detail), withheld: isWithheld(page) };
  return row;
}

function fatesNamed(catalog: Catalog, name: FateName, groups: Group[]): Generator<Fate> {
  const kinds = JSON.stringify(groups.filter(({ page }) => page.reason).map(({ kind }) => kind));
  const [isLastGood, order] = ['kind in (select value from json_each(?))', `order by ${AS_LISTED}`];
  // The plus keeps SQLite from going through all exported pages for these few.
  if (name === 'last-good') return fatesOf(catalog, `where +reason is null and ${isLastGood} ${order}`, kinds);
  if (name === 'exported') return fatesOf(catalog, `where reason is null and not ${isLastGood} ${order}`, kinds);
  return fatesOf(catalog, `where reason = ? ${order}`, name);
}

/**
 * As many URLs with their fates as fit into some bytes, the drops first. The fate that has taken least room so far goes
 * next, so a million URLs that were not reached do not crowd out ten that failed. Exported pages get what is left.
 */
export function urlsWithin(catalog: Catalog, bytes: number): ReportData['urls'] {
  // A report gets passed around, and the address of a forgotten page can say as much as its text.
  const groups = census(catalog).filter(({ drop }) => drop?.reason !== 'forgotten');
  const present = new Set(groups.map((group) => fateName(rowOf(group))));
  const lists = FATE_NAMES.filter((name) => present.has(name)).map((name) => ({
    fates: fatesNamed(catalog, name, groups),
    rows: [] as UrlRow[],
    taken: name === 'exported' ? Number.POSITIVE_INFINITY : 0,
  }));
  for (let open = lists, left = bytes; open.length > 0; ) {
    const list = open.reduce((least, other) => (other.taken < least.taken ? other : least));
    const { done, value } = list.fates.next();
    if (done) {
      open = open.filter((other) => other !== list);
      continue;
    }
    const row = rowOf(value);
    const size = bytesOf(row);
    if (size > left) break;
    list.rows.push(row);
    list.taken += size;
    left -= size;
  }
  for (const { fates } of lists) fates.return(undefined);
  return { rows: lists.flatMap(({ rows }) => rows), total: countOf(groups, () => true) };
}
