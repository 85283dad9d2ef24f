import type { CatalogRun } from '../catalog/catalog.ts';
import { census, dropCounts } from '../catalog/pages.ts';
import { sourceOf } from '../catalog/sources.ts';
import { groupBy } from '../corpus/group.ts';
import type { SourceCounts } from '../corpus/records/manifest.ts';
import type { Statistics } from './statistics.ts';

/** What each source gave and lost, the largest first. One of which all is forgotten is not named. */
export function countSources({ catalog, config, options }: CatalogRun, { sources }: Statistics): SourceCounts[] {
  const groups = [...groupBy(census(catalog), ({ page }) => sourceOf(config, page))];
  return groups
    .filter(([, own]) => own.some(({ drop }) => drop?.reason !== 'forgotten'))
    .map(([name, own]): SourceCounts => {
      const { documents, words, tokens } = Object.hasOwn(sources, name)
        ? sources[name]
        : { documents: 0, words: 0, tokens: 0 };
      return { name, documents, words, ...(options.counter && { tokens }), dropped: dropCounts(own) };
    })
    .sort((a, b) => b.documents - a.documents || (a.name < b.name ? -1 : 1));
}
