import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { announceAgain, LOGS } from '../../catalog/log.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import type { ChunkChange } from '../../corpus/records/chunk.ts';
import type { Change } from '../../corpus/records/document.ts';
import { Feed } from './feed.ts';
/** Takes the upserts of some documents, and of any with one of these texts, out of every change file, with their chunks. */
export async function eraseUpserts(
  { layout, catalog }: CatalogRun,
  ids: ReadonlySet<string>,
  contentHashes: ReadonlySet<string>,
): Promise<void> {
  const [documents, chunks] = LOGS.map((log) => new Feed(layout, log));
  const isErased = (change: Change): boolean =>
    change.op === 'upsert' && (ids.has(change.id) || contentHashes.has(change.content_hash));
  // A chunk does not say which version it was cut from. So all go of a document that has ever had such a text.
  const holders = new Set(ids);
  for (const path of existsSync(chunks.folder) ? documents.paths() : [])
    for await (const changes of readJsonLines<Change>(path))
      for (const { id } of changes.filter(isErased)) holders.add(id);
  // Those that are still exported are announced again.
  const standing =
    'digest is not null and url in (select url from documents_log where id in (select value from json_each(?)))';
  await catalog.transaction(() => announceAgain(catalog, 'chunks', standing, JSON.stringify([...holders])));
  await chunks.erase((line) => {
    const change: ChunkChange = JSON.parse(line.toString());
    return change.op === 'upsert' && holders.has(change.document_id);
  });
  await documents.erase((line) => isErased(JSON.parse(line.toString())));
}
