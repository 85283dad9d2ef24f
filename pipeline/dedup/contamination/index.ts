import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { keepCached, readCached } from '../../corpus/files/cache.ts';
import type { Part } from '../../corpus/records/parts.ts';
import { eachUnit } from '../../corpus/run/context.ts';
import { NO_DATA, type OutsideData } from '../outside.ts';
import { benchmarkPaths, storeBenchmarks } from './benchmark.ts';
import { leaksPath, type SearchInput } from './search-unit.ts';
/** The items of `--decontaminate`. Only new parts are searched for them. */
export async function benchmarksOf(run: CatalogRun): Promise<OutsideData> {
  const { layout, catalog, options } = run;
  const files = options.references.filter(({ option }) => option === 'decontaminate');
  const key = files.length > 0 ? await storeBenchmarks(run, files) : null;
  keepCached(layout, 'benchmarks', key ? [key, ...catalog.parts().map(({ documents }) => `${documents}-${key}`)] : []);
  catalog.set('exemptions', key ? readCached(benchmarkPaths(layout, key).exemptions) : []);
  if (!key) return NO_DATA;

  const inputOf = ({ documents }: Part): SearchInput => ({ documents, benchmarks: key });
  return {
    key,
    async search(parts) {
      const due = parts.map(inputOf).filter((input) => !existsSync(leaksPath(layout, input)));
      await eachUnit(run, 'dedup', due, (input) => run.executor.run('search', input));
      return (part) => readCached(leaksPath(layout, inputOf(part)));
    },
  };
}
