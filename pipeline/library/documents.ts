import { closeSync, openSync, read } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { UsageError } from '../corpus/errors.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import type { Chunk } from '../corpus/records/chunk.ts';
import type { Document } from '../corpus/records/document.ts';
import { asDocument, readableShards } from '../corpus/records/exported.ts';
import { readManifest } from '../corpus/records/manifest.ts';
import { SHARD_READERS } from '../corpus/records/shard-readers.ts';

const READ_BYTES = 1 << 18;

async function* bytesOf(descriptor: number): AsyncGenerator<Buffer> {
  for (;;) {
    const { bytesRead, buffer } = await promisify(read)(
      descriptor,
      Buffer.allocUnsafe(READ_BYTES),
      0,
      READ_BYTES,
      null,
    );
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

async function* readRows(corpus: string, list: 'files' | 'chunk_files', signal?: AbortSignal): AsyncGenerator<object> {
  const layout = layoutOf(corpus);
  const manifest = readManifest(layout);
  if (!manifest) throw new UsageError(`There is no export in ${layout.root}. Run a crawl or an ingest there first.`);
  if (!manifest[list])
    throw new UsageError(`The export in ${layout.root} has no chunks. Run corpusmill export --chunk 512 first.`);
  const readable = readableShards(manifest[list]);

  // All are opened now, so that a run which replaces the export meanwhile does not mix two exports.
  const shards: number[] = [];
  try {
    for (const { name } of readable) shards.push(openSync(join(layout.export, name), 'r'));
    for (const [at, shard] of shards.entries()) {
      for await (const row of SHARD_READERS[readable[at].format](bytesOf(shard))) {
        signal?.throwIfAborted();
        yield row;
      }
    }
  } finally {
    for (const shard of shards) closeSync(shard);
  }
}

export async function* readDocuments(corpus: string, signal?: AbortSignal): AsyncGenerator<Document> {
  for await (const row of readRows(corpus, 'files', signal)) yield asDocument(row);
}

export function readChunks(corpus: string, signal?: AbortSignal): AsyncGenerator<Chunk> {
  return readRows(corpus, 'chunk_files', signal) as AsyncGenerator<Chunk>;
}
