// Works out, for each part, which lines `--drop-lines` takes out of it. That follows from `raw/` alone.

import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { cachePath, readCached, stepKey, writeCached } from '../../corpus/files/cache.ts';
import { lineInSegment, versionsOf } from '../../corpus/records/parts.ts';
import type { Cuts } from '../../corpus/repeats/lines.ts';
import { eachUnit } from '../../corpus/run/context.ts';
import { censusPath } from './census-unit.ts';
import { addToIndex, numbersIn, removeFromIndex } from './line-index.ts';
import { areAlike, unpacked } from './sketch.ts';
import { ALL_DUE, type Learnt, loadLearnt } from './stored.ts';

interface LinePart {
  segment: number;
  key: string;
  /** The name of its `Cuts` in the cache. Empty if nothing is to go, and null if that is not known. */
  cuts: string | null;
}

async function updateIndex(run: CatalogRun, extracted: Map<number, string>): Promise<void> {
  const { layout, catalog, options } = run;
  const keyOf = (segment: number): string => stepKey('strip', stepKey('sign'), extracted.get(segment));
  const known = new Set<number>();
  await catalog.transaction(() => {
    for (const { segment, key } of catalog.all<LinePart>('select * from line_parts')) {
      if (key === keyOf(segment)) {
        known.add(segment);
        continue;
      }
      removeFromIndex(catalog, segment);
      catalog.run('delete from line_parts where segment = ?', segment);
      catalog.set(ALL_DUE, true);
    }
    if (catalog.set('lines blocklists', options.blocklists)) catalog.set(ALL_DUE, true);
    if (!catalog.set('lines threshold', options.threshold)) return;
    catalog.run('update line_parts set cuts = null');
    catalog.set(ALL_DUE, true);
  });
  const due = [...extracted].filter(([segment]) => !known.has(segment));
  await eachUnit(run, 'extract', due, ([, name]) => run.executor.run('lines', { extracted: name }));
  for (const [segment, name] of due) {
    await catalog.transaction(() => {
      addToIndex(catalog, segment, readCached(censusPath(layout, name)));
      catalog.insert('line_parts', [{ segment, key: keyOf(segment), cuts: null }]);
    });
  }
}

function cutsIn({ catalog, options }: CatalogRun, segment: number): Cuts {
  const versions = catalog
    .all<{ version: number; sketch: string; keys: Uint8Array }>(
      'select * from line_versions where version between ? and ?',
      ...versionsOf(segment),
    )
    .map(({ keys, ...row }) => ({ ...row, keys: [...numbersIn(keys)] }));
  const learnt = catalog.all<Learnt>(
    'select * from learnt_lines where key in (select value from json_each(?)) order by key',
    JSON.stringify(versions.flatMap(({ keys }) => keys)),
  );
  const holders = new Map(learnt.map(({ key, holder }) => [key, holder && unpacked(holder)]));
  const kept = versions.flatMap(({ version, sketch, keys }): Cuts['kept'] => {
    const own = unpacked(sketch);
    const held = keys.filter((key) => {
      const holder = holders.get(key);
      return holder && areAlike(own, holder, options.threshold);
    });
    return held.length > 0 ? [[lineInSegment(version), held]] : [];
  });
  return { keys: [...holders.keys()], kept };
}

/** For each extracted segment that has learnt lines, the name of its `Cuts` in the cache. */
export async function cutsOf(run: CatalogRun, extracted: Map<number, string>): Promise<Map<number, string>> {
  const { layout, catalog } = run;
  await loadLearnt(run);
  await updateIndex(run, extracted);
  const names = new Map<number, string>();
  for (const part of catalog.all<LinePart>('select * from line_parts')) {
    run.signal.throwIfAborted();
    let name = part.cuts;
    if (name === null || (name && !existsSync(cachePath(layout, 'strip', name)))) {
      const cuts = catalog.get('select 1 from learnt_lines') ? cutsIn(run, part.segment) : null;
      name = cuts?.keys.length ? `cuts-${stepKey('strip', cuts)}` : '';
      if (name) await writeCached(cachePath(layout, 'strip', name), cuts);
      catalog.run('update line_parts set cuts = ? where segment = ?', name, part.segment);
    }
    if (name) names.set(part.segment, name);
  }
  return names;
}
