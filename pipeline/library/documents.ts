import { closeSync, openSync, read } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { UsageError } from '../corpus/errors.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import { splitLines } from '../corpus/files/lines.ts';
import { BLANK_DOCUMENT, COLUMNS, type Document } from '../corpus/records/document.ts';
import { readManifest } from '../corpus/records/manifest.ts';

const CHUNK_BYTES = 1 << 18;

type Chunks = AsyncIterable<Buffer>;

async function* fromJsonl(chunks: Chunks): AsyncGenerator<Document> {
  for await (const lines of splitLines(chunks)) for (const line of lines) yield JSON.parse(line.toString());
}

async function* fromArrow(chunks: Chunks): AsyncGenerator<Document> {
  const { RecordBatchReader } = await import('apache-arrow');
  for await (const batch of await RecordBatchReader.from(chunks)) {
    for (const row of batch) {
      const document = row.toJSON();
      for (const [name, type] of COLUMNS)
        if (type === 'strings' && name in document) document[name] = [...document[name]];
      yield document as Document;
    }
  }
}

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
  const format = (['jsonl', 'arrow'] as const).find((name) => files.some((file) => file.format === name));
  if (!format)
    throw new UsageError(`The export in ${layout.root} is Parquet alone. Add jsonl or arrow to its --format.`);

  // All are opened now, so that a run which replaces the export meanwhile does not mix two exports.
  const shards: number[] = [];
  try {
    for (const file of files) if (file.format === format) shards.push(openSync(join(layout.export, file.name), 'r'));
    for (const shard of shards) {
      for await (const document of (format === 'jsonl' ? fromJsonl : fromArrow)(chunksOf(shard))) {
        signal?.throwIfAborted();
        // An export of an earlier release lacks the newer fields.
        yield { ...BLANK_DOCUMENT, ...document };
      }
    }
  } finally {
    for (const shard of shards) closeSync(shard);
  }
}
