// The change log is the one thing in the catalog that raw/ cannot give again. A catalog without one takes it from what
// was announced: from the ledgers of formats 1 and 2, or else from the change files and the export.

import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { closeCommit } from '../../catalog/commit.ts';
import { hasLog, LOGS, lastPosition } from '../../catalog/log.ts';
import { counted } from '../../corpus/counted.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import { type Chunk, type ChunkChange, chunkDigest, storedChunk } from '../../corpus/records/chunk.ts';
import type { Change, Document } from '../../corpus/records/document.ts';
import { digestOf } from '../../corpus/records/documents-file.ts';
import { exportedChunks, exportedDocuments, readableShards } from '../../corpus/records/exported.ts';
import { idsIn } from '../../corpus/records/ids.ts';
import { readManifest } from '../../corpus/records/manifest.ts';
import { Feed } from './feed.ts';
import { readLedger, removeLedgers } from './ledgers.ts';

/** No Document or Chunk has this digest, so the next commit upserts or deletes what has it. */
const DOUBTED = 'doubted';

/** One row of a log. */
export interface Announced {
  url: string;
  id: string;
  digest: string | null;
  record?: string | null;
  source?: string | null;
  split?: string | null;
}

function ofDocument({ op, ...document }: Change): Announced {
  const whole = op === 'upsert' ? (document as Document) : null;
  return {
    url: document.url,
    id: document.id,
    digest: whole && digestOf(whole),
    record: whole?.warc_record_id ?? null,
    source: whole?.source ?? null,
    split: whole?.split ?? null,
  };
}

export function ofChunk({ op, ...chunk }: ChunkChange, idOf: (url: string) => string): Announced {
  // The URL of a row may have a fragment of its own.
  const url = idOf(chunk.url) === chunk.document_id ? chunk.url : chunk.url.replace(/#[^#]*$/, '');
  return {
    url,
    id: chunk.id,
    digest: op === 'upsert' ? chunkDigest(storedChunk(chunk as Chunk)) + (chunk as Chunk).source : null,
  };
}

/** Says how many documents or chunks only the export has told of. */
async function restoreOne({ layout, catalog, signal }: CatalogRun, feed: Feed, isSound: boolean): Promise<number> {
  const { log } = feed;
  const idOf = idsIn(layout);
  const rowOf = (change: object): Announced =>
    log === 'documents' ? ofDocument(change as Change) : ofChunk(change as ChunkChange, idOf);
  const add = (rows: Announced[], ending?: string): void =>
    catalog.insert(`${log}_log`, rows as Required<Announced>[], ending);
  const ledger = readLedger(layout, log, feed.numbers().at(-1) ?? 0);
  const trusted = isSound ? ledger.rows : null;

  for (const path of trusted ? [] : feed.paths()) {
    for await (const changes of readJsonLines<object>(path)) {
      signal.throwIfAborted();
      add(changes.map(rowOf));
    }
  }
  for (const row of ledger.rows ?? [])
    add([trusted ? row : { ...row, digest: DOUBTED }], trusted ? '' : 'on conflict do nothing');
  const before = lastPosition(catalog, log);
  for await (const row of ledger.rows ? [] : log === 'documents' ? exportedDocuments(layout) : exportedChunks(layout)) {
    const { url, id } = rowOf({ op: 'delete', ...row });
    if (url && !catalog.get(`select 1 from ${log}_log where url = ? and id = ?`, url, id))
      add([{ url, id: id || idOf(url), digest: DOUBTED }]);
  }
  const position = lastPosition(catalog, log);
  catalog.insert('change_files', [{ log, number: ledger.number, position }]);
  return position - before;
}

/** Makes sure that the catalog has a change log, and one that knows every change file. `isSound` is false after damage to those. */
export async function restoreLog(run: CatalogRun, isSound = true): Promise<void> {
  const { layout, catalog } = run;
  const feeds = LOGS.map((log) => new Feed(layout, log));
  // It has come back from an older backup than the change files.
  if (hasLog(catalog) && feeds.some((feed) => (feed.numbers().at(-1) ?? 0) > feed.last(catalog).number))
    catalog.remove();
  if (!hasLog(catalog)) {
    const manifest = readManifest(layout);
    const fields = manifest?.options.fields ?? [];
    const namesAll = readableShards(manifest?.files).length > 0 && (fields.length === 0 || fields.includes('url'));
    // Then nothing tells of the documents that only the deleted files have announced.
    const hasGap =
      !namesAll && feeds[0].numbers()[0] > 1 && !readLedger(layout, 'documents', feeds[0].numbers().at(-1) ?? 0).rows;
    const doubted = await catalog.transaction(async () => {
      const counts = [await restoreOne(run, feeds[0], isSound), await restoreOne(run, feeds[1], isSound)];
      catalog.run('insert or ignore into unlogged select url from documents_log union all select url from chunks_log');
      closeCommit(catalog);
      return counts[0];
    });
    const isLost =
      lastPosition(catalog, 'documents') === 0 && (manifest?.counts.exported ?? Number(existsSync(layout.report))) > 0;
    const loss = `${layout.catalog} is lost, and with it the record of what was announced.`;
    const next = feeds[0].last(catalog).number + 1;
    const restart =
      next === 1 ? ' The numbers start again, so apply that file even if you have applied a number 1.' : '';
    const notify = (outcome: string): void =>
      run.emit({ type: 'notice', code: 'log-lost', message: `${loss} ${outcome}` });
    if (isLost) notify('The change files start anew, so load your index anew too.');
    else if (hasGap)
      notify(
        `Deletes may be missing, so empty your index, and apply all change files that are left, up to number ${next}.`,
      );
    else if (doubted > 0)
      notify(
        `${counted(doubted, 'document')} that no change file has will be announced again, in number ${next}.${restart}`,
      );
    catalog.sync();
  }
  removeLedgers(layout);
}
