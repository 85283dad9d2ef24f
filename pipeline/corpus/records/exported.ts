import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/atomic.ts';
import type { Layout } from '../files/layout.ts';
import { readBytes, readJsonLines } from '../files/lines.ts';
import type { Chunk } from './chunk.ts';
import { BLANK_DOCUMENT, type Change, type Document } from './document.ts';
import { readManifest } from './manifest.ts';
import { SHARD_READERS } from './shard-readers.ts';

type Shard = { name: string; format: string };

/** The shards of one format. */
export function readableShards(files: Shard[] = []): Shard[] {
  const format = Object.keys(SHARD_READERS).find((name) => files.some((file) => file.format === name));
  return files.filter((file) => file.format === format);
}

/** An export of an earlier release lacks the newer fields. */
export const asDocument = (row: object): Document => ({ ...BLANK_DOCUMENT, ...row });

/** The rows of the shards that are there. */
async function* exportedRows(layout: Layout, files?: Shard[]): AsyncGenerator<object> {
  for (const { name, format } of readableShards(files)) {
    const path = join(layout.export, name);
    if (existsSync(path)) yield* SHARD_READERS[format](readBytes(path, false));
  }
}

export async function* exportedDocuments(layout: Layout): AsyncGenerator<Document> {
  for await (const row of exportedRows(layout, readManifest(layout)?.files)) yield asDocument(row);
}

export function exportedChunks(layout: Layout): AsyncGenerator<Chunk> {
  return exportedRows(layout, readManifest(layout)?.chunk_files) as AsyncGenerator<Chunk>;
}

/** The Documents that these URLs have in the shards. Where those cannot be read whole, the change files tell. */
export async function findInExportedFiles(layout: Layout, urls: ReadonlySet<string>): Promise<Map<string, Document>> {
  const found = new Map<string, Document>();
  const manifest = readManifest(layout);
  const shards = manifest?.options.fields?.length ? [] : readableShards(manifest?.files);
  const isWhole = shards.length > 0 && shards.every(({ name }) => existsSync(join(layout.export, name)));
  for (const name of isWhole ? [] : namesIn(layout.changes).filter((file) => /^\d+\.jsonl$/.test(file))) {
    for await (const changes of readJsonLines<Change>(join(layout.changes, name))) {
      for (const { op, ...document } of changes) {
        if (op === 'delete') found.delete(document.url);
        else if (urls.has(document.url)) found.set(document.url, { ...BLANK_DOCUMENT, ...document });
      }
    }
  }
  for await (const document of shards.length > 0 ? exportedDocuments(layout) : [])
    if (urls.has(document.url)) found.set(document.url, document);
  return found;
}
