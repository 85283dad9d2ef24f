import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { type Output, writeAtomic } from '../corpus/files/atomic.ts';
import { cachePath } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import type { Columns } from '../corpus/records/fields.ts';
import { type ExportFormat, WRITERS } from './writers/index.ts';
import type { Batch, OpenShard, Writer } from './writers/writer.ts';

const BATCH_BYTES = 2 ** 21;

export interface ShardFile<Format extends string = ExportFormat> {
  format: Format;
  bytes: number;
  sha256: string;
}

/** Where a shard's file waits for the swap. Its summary has no extension. That is written last, and stays. */
export function shardPath(layout: Layout, key: string, format?: string): string {
  return cachePath(layout, 'shards', format ? `${key}.${format}` : key);
}

export async function writeHashed(
  path: string,
  fill: (output: Output) => void | Promise<void>,
): Promise<Omit<ShardFile, 'format'>> {
  const hash = createHash('sha256');
  let bytes = 0;
  const observe = (chunk: Uint8Array): void => {
    hash.update(chunk);
    bytes += chunk.length;
  };
  await writeAtomic(path, fill, { compress: false, observe });
  return { bytes, sha256: hash.digest('hex') };
}

function* batchesOf(rows: Iterable<[line: Buffer, row: object]>): Generator<Batch> {
  let batch: Batch = { lines: [], rows: [] };
  let bytes = 0;
  for (const [line, row] of rows) {
    batch.lines.push(line);
    batch.rows.push(row as Batch['rows'][number]);
    bytes += line.length;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    batch = { lines: [], rows: [] };
    bytes = 0;
  }
  if (batch.rows.length > 0) yield batch;
}

/** Writes the same rows in each format. */
export async function writeFormats(
  pathOf: (format: ExportFormat) => string,
  formats: ExportFormat[],
  columns: Columns,
  rows: Iterable<[line: Buffer, row: object]>,
): Promise<ShardFile[]> {
  const files: ShardFile[] = [];
  // Opens one more file at each level, so that all formats are fed from one parse.
  const write = async ([format, ...others]: ExportFormat[], writers: OpenShard[]): Promise<void> => {
    if (format === undefined) {
      for (const batch of batchesOf(rows)) {
        for (const writer of writers) await writer.add(batch);
        await setImmediate();
      }
      return;
    }
    const file = await writeHashed(pathOf(format), async (output) => {
      const { open } = WRITERS.find(({ name }) => name === format) as Writer;
      const writer = await open((chunk) => output.write(chunk), columns);
      await write(others, [...writers, writer]);
      await writer.finish();
    });
    files.unshift({ format, ...file });
  };
  await write(formats, []);
  return files;
}
