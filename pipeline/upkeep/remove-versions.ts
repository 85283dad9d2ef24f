import type { CatalogRun } from '../catalog/catalog.ts';
import { lineInSegment, segmentOf, versionsOf } from '../corpus/records/parts.ts';
import { rewriteSegment } from '../corpus/warc/segments.ts';

/**
 * Takes the records of some versions out of `raw/`, and says how many. The next stages drop what was derived from them.
 * The oldest go first, so a kill never leaves an old version without a newer one that stood between it and its like.
 */
export async function removeVersions({ layout, catalog, signal }: CatalogRun, versions: number[]): Promise<number> {
  const removed = new Set(versions);
  const ofSegment = 'select id from versions where id between ? and ?';
  for (const segment of [...new Set(versions.map(segmentOf))].sort((a, b) => a - b)) {
    signal.throwIfAborted();
    const kept = catalog.all<{ id: number }>(ofSegment, ...versionsOf(segment)).filter(({ id }) => !removed.has(id));
    await rewriteSegment(layout, segment, new Set(kept.map(({ id }) => lineInSegment(id))));
  }
  return removed.size;
}
