import type { Catalog } from '../catalog/catalog.ts';
import type { Facets } from '../catalog/facets.ts';
import { spdxName } from '../corpus/records/licenses.ts';
import { forbids } from '../corpus/records/opt-outs.ts';

/** The values that a document has for each thing that is counted. */
const COUNTED = {
  hosts: ({ host }: Facets) => [host],
  languages: ({ language }: Facets) => [language ?? 'unknown'],
  licenses: ({ license }: Facets) => [license ? spdxName(license) : 'unknown'],
  extractors: ({ extractor }: Facets) => [extractor],
  quality_flags: ({ quality_flags }: Facets) => quality_flags,
  opt_outs: ({ opt_outs }: Facets) => opt_outs,
  /** Each opt-out after its host and a space. */
  host_opt_outs: ({ host, opt_outs }: Facets) => opt_outs.map((optOut) => `${host} ${optOut}`),
  opted_out_of: ({ opt_outs }: Facets) =>
    (['train', 'rag'] as const).filter((purpose) => forbids(opt_outs, purpose).length > 0),
  lengths: ({ length }: Facets) => [String(length)],
};

const SUMS = ['documents', 'words', 'tokens', 'chunks', 'chunk_tokens', 'opt_outs_unknown'] as const;

type Sums = Record<(typeof SUMS)[number], number>;
type SourceSums = Pick<Sums, 'documents' | 'words' | 'tokens'>;
type Dates = Record<'first_fetched_at' | 'last_fetched_at', string | null>;

/** What the exported documents amount to. Each of `COUNTED` counts documents by value, and `masks` the labels in them. */
export type Statistics = Record<keyof typeof COUNTED | 'masks', Record<string, number>> &
  Sums &
  Dates & { sources: Record<string, SourceSums> };

const GROUPS = `
  select (select value from facets where id = facets) as facets, site_opt_outs, source, count(*) as documents,
    total(words) as words, total(tokens) as tokens, total(chunks) as chunks, total(chunk_tokens) as chunk_tokens,
    total(opt_outs_unknown) as opt_outs_unknown, min(fetched_at) as first, max(fetched_at) as last
  from documents_log as log where log.facets is not null group by log.facets, site_opt_outs, source`;

type Group = Sums & Record<'facets' | 'first' | 'last', string> & Record<'site_opt_outs' | 'source', string | null>;

function sumUp(catalog: Catalog): Statistics {
  // Without a prototype, a host or licence may be called anything.
  const counts = [...Object.keys(COUNTED), 'masks', 'sources'].map((name) => [name, Object.create(null)]);
  const total: Statistics = Object.fromEntries([...counts, ...SUMS.map((name) => [name, 0])]);
  total.first_fetched_at = total.last_fetched_at = null;
  for (const group of catalog.each<Group>(GROUPS)) {
    const facets = JSON.parse(group.facets);
    if (group.site_opt_outs) facets.opt_outs = JSON.parse(group.site_opt_outs);
    for (const [name, count] of Object.entries<number>(facets.masks ?? {}))
      total.masks[name] = (total.masks[name] ?? 0) + count * group.documents;
    for (const name of SUMS) total[name] += group[name];
    const source = group.source ?? facets.host;
    total.sources[source] ??= { documents: 0, words: 0, tokens: 0 };
    for (const name of ['documents', 'words', 'tokens'] as const) total.sources[source][name] += group[name];
    if (total.first_fetched_at === null || group.first < total.first_fetched_at) total.first_fetched_at = group.first;
    if (total.last_fetched_at === null || group.last > total.last_fetched_at) total.last_fetched_at = group.last;
    for (const name of Object.keys(COUNTED) as (keyof typeof COUNTED)[])
      for (const value of COUNTED[name](facets)) total[name][value] = (total[name][value] ?? 0) + group.documents;
  }
  return total;
}

export const statisticsOf = (catalog: Catalog): Statistics => catalog.memo('statistics', () => sumUp(catalog));

/** Most frequent first. */
export function ranked(counts: Record<string, number>): [string, number][] {
  return Object.entries(counts).sort(([a, countA], [b, countB]) => countB - countA || (a < b ? -1 : 1));
}
