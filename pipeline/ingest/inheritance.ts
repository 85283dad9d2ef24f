// A row is a page's text without its headers and tags. So it keeps the opt-outs of every capture of its URL, whichever
// of them is read first.

import { unionOf } from '../corpus/records/opt-outs.ts';
import type { PageRow } from '../crawl/state/schema.ts';
import { parseStated, statedColumn } from '../crawl/state/stated.ts';

const isRow = ({ place }: PageRow): boolean => place !== null && place !== 'file' && !place.startsWith('offset=');

/** A page once it has superseded a version with this `stated` column. */
export function inherit(page: PageRow, stated: string | null): PageRow {
  if (stated === null || page.record === null) return page;
  const [own, other] = [parseStated(page.stated), parseStated(stated)];
  const optOuts = unionOf(own.optOuts, other.optOuts);
  // A capture speaks for itself, and only holds these for a row that may come.
  if (!isRow(page)) return { ...page, stated: statedColumn({ ...own, optOuts }) };
  return {
    ...page,
    stated: statedColumn({ optOuts, licenses: { ...other.licenses, ...own.licenses } }),
    later_opt_outs: optOuts.length > 0 ? JSON.stringify(optOuts) : page.later_opt_outs,
  };
}
