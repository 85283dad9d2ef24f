import { cachePath, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readExtracted } from '../../corpus/records/documents-file.ts';
import { proseKeys } from '../../corpus/repeats/lines.ts';
import { passagesOf } from '../../corpus/repeats/passages.ts';
import type { Unit } from '../../corpus/run/units.ts';
import { sketchOf } from './sketch.ts';

/** For each Document of a part that has prose: its position, its sketch, and the keys of its lines. */
export type Census = [position: number, sketch: string, keys: number[]][];

/** The next sweep of the cache takes the file away. */
export const censusPath = (layout: Layout, extracted: string): string =>
  cachePath(layout, 'strip', `census-${extracted}`);

export const takeCensus: Unit<{ extracted: string }> = async ({ extracted }, { layout }) => {
  const census = readExtracted(layout, extracted).flatMap(({ facts, document }, position): Census => {
    const keys = facts.rejection ? [] : proseKeys(passagesOf(document(), facts.signposts));
    return keys.length > 0 ? [[position, sketchOf(document().text), keys]] : [];
  });
  await writeCached(censusPath(layout, extracted), census);
};
