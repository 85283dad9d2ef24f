// Which versions have which lines. The index is cut by key into slices, and only one slice is ever in memory.

import type { Catalog } from '../../catalog/catalog.ts';
import { addTo } from '../../corpus/group.ts';
import { versionAt, versionsOf } from '../../corpus/records/parts.ts';
import type { Census } from './census-unit.ts';

export const SLICES = 128;

export const sliceOf = (key: number): number => key % SLICES;

const packed = (numbers: number[]): Uint8Array => new Uint8Array(Float64Array.from(numbers).buffer);
export const numbersIn = (blob: Uint8Array): Float64Array => new Float64Array(new Uint8Array(blob).buffer);

export function addToIndex(catalog: Catalog, segment: number, census: Census): void {
  const slices = Array.from({ length: SLICES }, (): number[] => []);
  const versions = census.map(([position, sketch, keys]) => {
    const version = versionAt(segment, position);
    for (const key of keys) slices[sliceOf(key)].push(key, version);
    return { version, sketch, keys: packed(keys) };
  });
  catalog.insert('line_versions', versions);
  catalog.insert(
    'line_index',
    slices.flatMap((pairs, slice) => (pairs.length > 0 ? { slice, segment, pairs: packed(pairs) } : [])),
  );
}

export function removeFromIndex(catalog: Catalog, segment: number): void {
  catalog.run('delete from line_index where segment = ?', segment);
  catalog.run('delete from line_versions where version between ? and ?', ...versionsOf(segment));
}

/** The versions that have each key of a slice, oldest first. Without `keys`, it gives all. */
export function versionsByKey(catalog: Catalog, slice: number, keys?: ReadonlySet<number>): Map<number, number[]> {
  const versions = new Map<number, number[]>();
  const ofSlice = 'select pairs from line_index where slice = ? order by segment';
  for (const row of catalog.each<{ pairs: Uint8Array }>(ofSlice, slice)) {
    const pairs = numbersIn(row.pairs);
    for (let at = 0; at < pairs.length; at += 2)
      if (keys?.has(pairs[at]) ?? true) addTo(versions, pairs[at], pairs[at + 1]);
  }
  return versions;
}
