import { closeSync, openSync, read } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { UsageError } from '../corpus/errors.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import type { Document } from '../corpus/records/document.ts';
import { readableShards, readShard } from '../corpus/records/exported.ts';
import { readManifest } from '../corpus/records/manifest.ts';

const CHUNK_BYTES = 1 << 18;

async function* chunksOf(descriptor: number): AsyncGenerator<Buffer> {
  for (;;) {
    const { bytesRead, buffer } = await promisify(read)(
      descriptor,
      Buffer.allocUnsafe(CHUNK_BYTES),
      0,
      CHUNK_BYTES,
      null,
    );
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

export async function* readDocuments(corpus: string, signal?: AbortSignal): AsyncGenerator<Document> {
  const layout = layoutOf(corpus);
  const files = readManifest(layout)?.files;
  if (!files) throw new UsageError(`There is no export in ${layout.root}. Run a crawl or an ingest there first.`);
  const readable = readableShards(files);
  if (readable.length === 0)
    throw new UsageError(`The export in ${layout.root} is Parquet alone. Add jsonl or arrow to its --format.`);

  // All are opened now, so that a run which replaces the export meanwhile does not mix two exports.
  const shards: number[] = [];
  try {
    for (const { name } of readable) shards.push(openSync(join(layout.export, name), 'r'));
    for (const [at, shard] of shards.entries()) {
      for await (const document of readShard(readable[at], chunksOf(shard))) {
        signal?.throwIfAborted();
        yield document;
      }
    }
  } finally {
    for (const shard of shards) closeSync(shard);
  }
}
