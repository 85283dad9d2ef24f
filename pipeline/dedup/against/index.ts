import { existsSync, statSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { cachePath, keepCached, readCached, stepKey } from '../../corpus/files/cache.ts';
import type { Part } from '../../corpus/records/parts.ts';
import { eachUnit, type Run } from '../../corpus/run/context.ts';
import { dedupMode } from '../../options/dedup-mode.ts';
import { NO_DATA, type OutsideData } from '../outside.ts';
import { signaturesFile } from '../signed.ts';
import type { MatchInput } from './match-unit.ts';
import { signReference } from './sign.ts';

/** Of signatures: some 100,000 documents. Each unit reads all of the references, so fewer units are less work. */
const UNIT_BYTES = 2 ** 24;

function inGroups({ layout }: Run, parts: Part[]): Part[][] {
  const groups: Part[][] = [];
  let bytes = UNIT_BYTES;
  for (const part of parts) {
    if (bytes >= UNIT_BYTES) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)?.push(part);
    bytes += statSync(signaturesFile(cachePath(layout, 'sign', part.signed))).size;
  }
  return groups;
}

/** The texts of `--against`. A reference is signed once, and only new parts are matched with it. */
export async function referencesOf(run: CatalogRun): Promise<OutsideData> {
  const { layout, catalog, options } = run;
  const { threshold } = options;
  // Who names a reference wants its copies out, also with `--dedup off`.
  const mode = dedupMode(options) === 'off' ? 'exact' : dedupMode(options);
  const batches: MatchInput['batches'] = [];
  for (const file of options.references.filter(({ option }) => option === 'against'))
    for (const name of await signReference(run, file)) batches.push({ name, source: file.name });
  const key = stepKey('against', batches, threshold, mode);
  const results = batches.length > 0 ? catalog.parts().map(({ signed }) => `${signed}-${key}`) : [];
  keepCached(layout, 'against', [...batches.map(({ name }) => name), ...results]);
  if (batches.length === 0) return NO_DATA;

  const pathOf = ({ signed }: Part): string => cachePath(layout, 'against', `${signed}-${key}`);
  return {
    key,
    async search(parts) {
      const due = parts.filter((part) => !existsSync(pathOf(part)));
      await eachUnit(run, 'dedup', inGroups(run, due), (group) =>
        run.executor.run('match', { parts: group, key, batches, threshold, mode } satisfies MatchInput),
      );
      return (part) => readCached(pathOf(part));
    },
  };
}
