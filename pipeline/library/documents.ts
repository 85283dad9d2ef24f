import { closeSync, openSync, read } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Log, openLog, outOfStep, PLACE, type Place } from '../catalog/log.ts';
import { UsageError } from '../corpus/errors.ts';
import { type Layout, layoutOf } from '../corpus/files/layout.ts';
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

async function* fromShards(layout: Layout, files: { name: string; format: string }[]): AsyncGenerator<object> {
  // All are opened now, so that a run which replaces the export meanwhile does not mix two exports.
  const shards: number[] = [];
  try {
    for (const { name } of files) shards.push(openSync(join(layout.export, name), 'r'));
    for (const [at, shard] of shards.entries()) yield* SHARD_READERS[files[at].format](bytesOf(shard));
  } finally {
    for (const shard of shards) closeSync(shard);
  }
}

/** Without shards that have every field, the rows come from where the catalog says that they lie. */
async function* fromCatalog(layout: Layout, log: Log): AsyncGenerator<object> {
  const catalog = openLog(layout);
  try {
    const reader = catalog.reader();
    for (const { cited, current, overlay, source, is_there } of catalog.each<Place>(
      `select ${PLACE} from documents_log as log where digest is not null order by cited`,
    )) {
      if (!is_there) throw outOfStep(catalog);
      yield* log === 'documents' ? [reader.document(cited, overlay)] : reader.chunks(current, source);
    }
  } finally {
    catalog.close();
  }
}

async function* readRows(corpus: string, log: Log, signal?: AbortSignal): AsyncGenerator<object> {
  const layout = layoutOf(corpus);
  const manifest = readManifest(layout);
  if (!manifest) throw new UsageError(`There is no export in ${layout.root}. Run a crawl or an ingest there first.`);
  const files = log === 'documents' ? manifest.files : manifest.chunk_files;
  if (!files)
    throw new UsageError(`The export in ${layout.root} has no chunks. Run corpusmill export --chunk 512 first.`);
  const shards = log === 'documents' && manifest.options.fields?.length ? [] : readableShards(files);
  for await (const row of shards.length > 0 ? fromShards(layout, shards) : fromCatalog(layout, log)) {
    signal?.throwIfAborted();
    yield row;
  }
}

export async function* readDocuments(corpus: string, signal?: AbortSignal): AsyncGenerator<Document> {
  for await (const row of readRows(corpus, 'documents', signal)) yield asDocument(row);
}

export function readChunks(corpus: string, signal?: AbortSignal): AsyncGenerator<Chunk> {
  return readRows(corpus, 'chunks', signal) as AsyncGenerator<Chunk>;
}
