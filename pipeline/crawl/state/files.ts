// What `ingest/` notes in the state, and the crawl stage reads.

import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import { fileUrl } from '../../corpus/files/layout.ts';
import type { Database } from './schema.ts';

/** The files in a folder, or the file itself. */
export function isFileUnder(url: string): (eb: ExpressionBuilder<Database, 'files'>) => Expression<SqlBool> {
  const prefix = url === fileUrl('.') ? 'file:' : `${url}/`;
  return (eb) => eb(eb.fn('substr', ['url', eb.lit(1), eb.lit([...prefix].length)]), '=', prefix).or('url', '=', url);
}

/** The `meta` name that says that an ingested path had site files. */
export const hadSiteFiles = (root: string): string => `site files in ${root.slice(-500)}`;
