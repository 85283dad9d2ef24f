import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { announceAgain, LOGS } from '../../catalog/log.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import type { Chunk, ChunkChange } from '../../corpus/records/chunk.ts';
import type { Change, Document } from '../../corpus/records/document.ts';
import { idsIn } from '../../corpus/records/ids.ts';
import { segmentOf } from '../../corpus/records/parts.ts';
import { Feed } from './feed.ts';
import { ofChunk } from './restore.ts';
/** Takes the upserts that `isErased` picks out of the chunks' change files, as far as a later change has superseded them. */
export function eraseOldChunks({ layout, catalog }: CatalogRun, isErased: (chunk: Chunk) => boolean): Promise<void> {
  const idOf = idsIn(layout);
  return new Feed(layout, 'chunks').erase((line) => {
    const change: ChunkChange = JSON.parse(line.toString());
    if (change.op === 'delete') return false;
    const { url, id, digest } = ofChunk(change, idOf);
    return (
      !catalog.get('select 1 from chunks_log where url = ? and id = ? and digest = ?', url, id, digest) &&
      isErased(change)
    );
  });
}

/**
 * Erases the old chunks that have the text of one of these versions' chunks, or that `isExcerpt` picks. Another page may
 * once have had it, and the documents' change file that would tell so may be gone.
 */
export async function erasePassages(
  run: CatalogRun,
  versions: number[],
  isExcerpt: (text: string) => boolean,
): Promise<void> {
  const reader = run.catalog.reader();
  const cut = new Set(run.catalog.parts().flatMap(({ segment, chunks }) => (chunks ? segment : [])));
  const chunks = versions.flatMap((version) => (cut.has(segmentOf(version)) ? reader.chunks(version, '') : []));
  const texts = new Set(chunks.map(({ text }) => text));
  if (versions.length > 0) await eraseOldChunks(run, ({ text }) => texts.has(text) || isExcerpt(text));
}

/** Takes the upserts of some documents, and any that `isCopy` picks, out of every change file, with their chunks. */
export async function eraseUpserts(
  { layout, catalog }: CatalogRun,
  ids: ReadonlySet<string>,
  isCopy: (document: Document) => boolean = () => false,
): Promise<void> {
  const [documents, chunks] = LOGS.map((log) => new Feed(layout, log));
  const isErased = (change: Change): boolean => change.op === 'upsert' && (ids.has(change.id) || isCopy(change));
  // A chunk does not say which version it was cut from. So all go of a document that has ever had such a text.
  const holders = new Set(ids);
  for (const path of existsSync(chunks.folder) ? documents.paths() : [])
    for await (const changes of readJsonLines<Change>(path))
      for (const { id } of changes.filter(isErased)) holders.add(id);
  // Those that are still exported are announced again.
  const standing =
    'digest is not null and url in (select url from documents_log where id in (select value from json_each(?)))';
  await catalog.transaction(() => {
    announceAgain(catalog, 'chunks', standing, JSON.stringify([...holders]));
    // Tells the sinks that a delete is not enough: no trace may stay.
    catalog.set('erasure', randomBytes(6).toString('hex'));
  });
  await chunks.erase((line) => {
    const change: ChunkChange = JSON.parse(line.toString());
    return change.op === 'upsert' && holders.has(change.document_id);
  });
  await documents.erase((line) => isErased(JSON.parse(line.toString())));
}
