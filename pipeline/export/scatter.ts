// Each shuffled shard takes a few rows from every compressed member. So that a member is inflated once, and not for each
// shard, a first pass unpacks the rows of each part into a file of its own, in which those of one shard lie together.

import type { Log } from '../catalog/log.ts';
import { BlobReader, BlobWriter } from '../corpus/files/blobs.ts';
import { cachePath } from '../corpus/files/cache.ts';
import { type Layout, serial } from '../corpus/files/layout.ts';
import { lineInSegment, type Part, PartReader, segmentOf } from '../corpus/records/parts.ts';
import type { Unit } from '../corpus/run/units.ts';

/** So much of a part is sorted at a time. */
const BATCH_BYTES = 2 ** 25;

export interface ScatterInput {
  log: Log;
  /** Stands for all the shards that are to be written. */
  key: string;
  part: Part;
  /** Those that the shards need, shard by shard. */
  versions: number[];
}

const scatteredPath = (layout: Layout, key: string, segment: number): string =>
  cachePath(layout, 'shuffle', `${serial(segment)}-${key}`);

export const scatterPart: Unit<ScatterInput> = async ({ log, key, part, versions }, { layout }) => {
  const reader = new PartReader(layout, [part]);
  const file = new BlobWriter(scatteredPath(layout, key, part.segment));
  let batch: [at: number, line: Buffer][] = [];
  let bytes = 0;
  const flush = (): void => {
    for (const [at, line] of batch.sort(([a], [b]) => a - b)) file.add(lineInSegment(versions[at]), line);
    batch = [];
    bytes = 0;
  };
  try {
    for (const at of [...versions.keys()].sort((a, b) => versions[a] - versions[b])) {
      // A copy, since a line would hold on to its whole member.
      const line = Buffer.from(reader.stored(log, versions[at]));
      batch.push([at, line]);
      bytes += line.length;
      if (bytes >= BATCH_BYTES) flush();
    }
    flush();
    await file.commit();
  } finally {
    await file.discard();
  }
};

/** Reads from what `scatterPart` has written. */
export class ScatteredReader extends PartReader {
  readonly #blobs = new BlobReader();
  readonly #pathOf: (segment: number) => string;

  constructor(layout: Layout, key: string) {
    super(layout, []);
    this.#pathOf = (segment) => scatteredPath(layout, key, segment);
  }

  override stored(_: Log, version: number): Buffer {
    return this.#blobs.at(this.#pathOf(segmentOf(version)), lineInSegment(version));
  }

  close(): void {
    this.#blobs.close();
  }
}
