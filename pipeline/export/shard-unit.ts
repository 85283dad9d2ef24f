import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writeAtomic } from '../corpus/files/atomic.ts';
import { writeCached } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { readSelection, type Selection } from '../corpus/records/candidates.ts';
import type { Document } from '../corpus/records/document.ts';
import type { Unit } from '../corpus/run/units.ts';
import { Sampler } from './report/samples.ts';
import { countDocument, emptyStatistics, type Statistics } from './statistics.ts';
import { type ExportFormat, WRITERS } from './writers/index.ts';
import type { Batch, OpenShard, Writer } from './writers/writer.ts';

const BATCH_BYTES = 2 ** 21;

export interface ShardInput {
  key: string;
  formats: ExportFormat[];
  selections: Selection[];
}

export interface ShardSummary {
  files: { format: ExportFormat; bytes: number; sha256: string }[];
  statistics: Statistics;
}

export function shardsFolder(layout: Layout): string {
  return join(layout.cache, 'shards');
}

/** Where a shard's file waits for the swap. Its `samples` and its summary, the `json`, are written last and stay. */
export function shardPath(layout: Layout, key: string, extension: ExportFormat | 'samples' | 'json'): string {
  return join(shardsFolder(layout), `${key}.${extension}`);
}

/** What stays of a shard in the cache once its files are in the export. */
export function shardRecords(layout: Layout, key: string): string[] {
  return [shardPath(layout, key, 'samples'), shardPath(layout, key, 'json')];
}

function* batchesOf(lines: Buffer[]): Generator<Batch> {
  for (let start = 0, end = 0; start < lines.length; start = end) {
    for (let bytes = 0; end < lines.length && bytes < BATCH_BYTES; end++) bytes += lines[end].length;
    const batch = lines.slice(start, end);
    yield { lines: batch, documents: batch.map((line): Document => JSON.parse(line.toString())) };
  }
}

/** Writes one shard in each format, its documents in dedup's order. */
export const writeShard: Unit<ShardInput> = async ({ key, formats, selections }, { layout }) => {
  const picked: { line: Buffer; rank: number }[] = [];
  // A copy, or one line would hold on to the whole chunk that it came in.
  for (const selection of selections)
    readSelection(layout, selection, (line, rank) => picked.push({ line: Buffer.from(line), rank }));
  const lines = picked.sort((a, b) => a.rank - b.rank).map(({ line }) => line);
  const summary: ShardSummary = { files: [], statistics: emptyStatistics() };
  const sampler = new Sampler();

  // Opens one more file at each level, so that all formats are fed from one parse.
  const write = async ([format, ...others]: ExportFormat[], writers: OpenShard[]): Promise<void> => {
    if (format === undefined) {
      for (const batch of batchesOf(lines)) {
        for (const document of batch.documents) {
          countDocument(summary.statistics, document);
          sampler.offer(document);
        }
        for (const writer of writers) await writer.add(batch);
      }
      return;
    }
    const hash = createHash('sha256');
    let bytes = 0;
    await writeAtomic(shardPath(layout, key, format), async (output) => {
      const writer = await (WRITERS.find(({ name }) => name === format) as Writer).open((chunk) => {
        hash.update(chunk);
        bytes += chunk.length;
        output.write(chunk);
      });
      await write(others, [...writers, writer]);
      await writer.finish();
    });
    summary.files.unshift({ format, bytes, sha256: hash.digest('hex') });
  };
  await write(formats, []);
  await writeCached(shardPath(layout, key, 'samples'), sampler.samples());
  await writeCached(shardPath(layout, key, 'json'), summary);
};
