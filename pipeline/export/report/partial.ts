// The exported pages that are flagged `partial`, by host and by what would help.

import type { Catalog } from '../../catalog/catalog.ts';
import { hostOf } from '../../catalog/facets.ts';
import { census } from '../../catalog/pages.ts';
import { groupBy } from '../../corpus/group.ts';
import type { Shortfall } from '../../corpus/records/coverage.ts';
import { selectFor } from '../../options/select-for.ts';
import { addressOf, label } from './bounds.ts';
import type { PartialHost, PartialPages } from './data.ts';

const MAX_HOSTS = 300;
const SELECTORS_OF_HOST = 20;
const EXAMPLES = 5;

const OF_KINDS = `from json_each(?) as kinds cross join pages on pages.kind = kinds.value
  cross join versions on versions.id = pages.current where pages.reason is null`;
const SELECTOR = "versions.remarks ->> '$.shortfall.select'";

/** The pages of one host and cause, by their selector. The commonest comes first. */
function pagesOf(catalog: Catalog, cause: Shortfall['cause'], kinds: number[]): PartialPages[] {
  type Row = { css: string | null; count: number; first: string; last: string };
  const groups = `select ${SELECTOR} as css, count(*) as count, min(pages.url) as first, max(pages.url) as last
    ${OF_KINDS} group by 1 order by 2 desc, 1 limit ${SELECTORS_OF_HOST}`;
  const examples = `select pages.url ${OF_KINDS} and ${SELECTOR} is ? order by pages.url limit ${EXAMPLES}`;
  const list = JSON.stringify(kinds);
  return catalog.all<Row>(groups, list).map(({ css, count, first, last }) => ({
    cause,
    count,
    select: css && selectFor(css, first, last),
    examples: catalog.all<{ url: string }>(examples, list, css).map(({ url }) => addressOf(url)),
  }));
}

/** The hosts with the most such pages come first. */
export function partialHostsOf(catalog: Catalog): PartialHost[] {
  const flagged = census(catalog).filter(({ drop, remarks }) => !drop && remarks.shortfall);
  return Array.from(
    groupBy(flagged, ({ page }) => hostOf(page.url)),
    ([host, groups]) => ({ host, groups, count: groups.reduce((total, { count }) => total + count, 0) }),
  )
    .sort((a, b) => b.count - a.count || (a.host < b.host ? -1 : 1))
    .slice(0, MAX_HOSTS)
    .map(({ host, groups, count }) => ({
      host: label(host),
      count,
      isLocal: groups.every(({ page }) => Boolean(page.source)),
      pages: [...groupBy(groups, ({ remarks }) => (remarks.shortfall as Shortfall).cause)]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .flatMap(([cause, own]) => pagesOf(catalog, cause, [...new Set(own.map(({ kind }) => kind))])),
    }));
}
