// The column `stated` of a page: what its stored version says of its own use.

import { sql } from 'kysely';
import { type OptOut, unionOf } from '../../corpus/records/opt-outs.ts';
import type { Statements } from '../../web/answer/statements.ts';
import type { PageFilter } from './state.ts';

export interface Stated {
  /** Extraction finds these again in the record. They are kept for a row that may supersede it. */
  optOuts: OptOut[];
  /** For each licence that it links to, what that refused for this page when it was last read. */
  licenses: Record<string, OptOut[]>;
}

export const linksToLicense: PageFilter = (eb) => eb('stated', 'like', sql.lit('%"licenses":{"%'));

export function parseStated(column: string | null): Stated {
  return column === null ? { optOuts: [], licenses: {} } : JSON.parse(column);
}

export function statedColumn({ optOuts, licenses }: Stated): string | null {
  return optOuts.length + Object.keys(licenses).length > 0 ? JSON.stringify({ optOuts, licenses }) : null;
}

/** The column for a new version. A licence says what it said `before`, until it is read again. */
export function statedBy({ optOuts, licenses }: Statements, before: string | null = null): string | null {
  const known = parseStated(before).licenses;
  const entries = licenses.map((address) => [address, known[address] ?? ['rsl:unread']]);
  return statedColumn({ optOuts, licenses: Object.fromEntries(entries) });
}

/** The column once some licences have been read. `read` gives nothing for the others. */
export function withLicenses(column: string | null, read: (address: string) => OptOut[] | null): string | null {
  const { optOuts, licenses } = parseStated(column);
  for (const address of Object.keys(licenses)) licenses[address] = read(address) ?? licenses[address];
  return statedColumn({ optOuts, licenses });
}

/** The opt-outs of the licences that a page links to. */
export function linkedOptOutsIn(column: string | null): OptOut[] {
  return column === null ? [] : unionOf(...Object.values(parseStated(column).licenses));
}
