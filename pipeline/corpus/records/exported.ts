import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/atomic.ts';
import type { Layout } from '../files/layout.ts';
import { readChunks, readJsonLines, splitLines } from '../files/lines.ts';
import { BLANK_DOCUMENT, COLUMNS, type Document } from './document.ts';
import { type ManifestFile, readManifest } from './manifest.ts';

type Chunks = AsyncIterable<Buffer>;

export type Change = ({ op: 'upsert' } & Document) | { op: 'delete'; id: string; url: string };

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

/** The shards of one format that can be read back. None if the export is Parquet alone. */
export function readableShards(files: ManifestFile[]): ManifestFile[] {
  const format = ['jsonl', 'arrow'].find((name) => files.some((file) => file.format === name));
  return files.filter((file) => file.format === format);
}

export async function* readShard({ format }: ManifestFile, chunks: Chunks): AsyncGenerator<Document> {
  // An export of an earlier release lacks the newer fields.
  for await (const document of (format === 'jsonl' ? fromJsonl : fromArrow)(chunks))
    yield { ...BLANK_DOCUMENT, ...document };
}

/** The documents of the shards that are there. */
export async function* exportedDocuments(layout: Layout): AsyncGenerator<Document> {
  for (const shard of readableShards(readManifest(layout)?.files ?? [])) {
    const path = join(layout.export, shard.name);
    if (existsSync(path)) yield* readShard(shard, readChunks(path));
  }
}

/** The Documents that these URLs have in the export. Where that cannot be read whole, the change files tell. */
export async function lastExported(layout: Layout, urls: ReadonlySet<string>): Promise<Map<string, Document>> {
  const found = new Map<string, Document>();
  const shards = readableShards(readManifest(layout)?.files ?? []);
  const isWhole = shards.length > 0 && shards.every(({ name }) => existsSync(join(layout.export, name)));
  for (const name of isWhole ? [] : namesIn(layout.changes).filter((file) => /^\d+\.jsonl$/.test(file))) {
    for await (const changes of readJsonLines<Change>(join(layout.changes, name))) {
      for (const { op, ...document } of changes) {
        if (op === 'delete') found.delete(document.url);
        else if (urls.has(document.url)) found.set(document.url, { ...BLANK_DOCUMENT, ...document });
      }
    }
  }
  for await (const document of exportedDocuments(layout)) if (urls.has(document.url)) found.set(document.url, document);
  return found;
}
