import type { CatalogRun } from '../catalog/catalog.ts';
import type { Manifest } from '../corpus/records/manifest.ts';
import { splitNames, TRAIN } from '../options/training.ts';

const SIZES = `select coalesce(split, '${TRAIN}') as name, count(*) as documents, total(tokens) as tokens
  from documents_log where cited is not null group by name order by name`;

/** What each split holds, with `train` first. Without `--split` there are none. */
export function splitSizes({ catalog, options }: CatalogRun): Manifest['splits'] {
  if (options.split.length === 0) return undefined;
  const empty = splitNames(options.split).map((name) => ({ name, documents: 0, tokens: 0 }));
  const counted = catalog.memo('split sizes', () => catalog.all<(typeof empty)[number]>(SIZES));
  return Object.fromEntries(
    [...empty, ...counted].map(({ name, documents, tokens }) => [
      name,
      { documents, ...(options.counter && { tokens }) },
    ]),
  );
}

/** The splits that get shards. `train` always does, so that an empty export still shows its columns. */
export function shardedSplits(sizes: Manifest['splits']): string[] {
  return [TRAIN, ...Object.keys(sizes ?? {}).filter((name) => name !== TRAIN && sizes?.[name].documents)];
}
