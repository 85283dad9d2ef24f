// Brings a new mask to the earlier change files. It runs once the masked export is announced, and touches only upserts
// that a later line has superseded. So applying the files gives the export, wherever a kill leaves this.

import type { CatalogRun } from '../../catalog/catalog.ts';
import { lastPosition } from '../../catalog/log.ts';
import { writeAtomic } from '../../corpus/files/atomic.ts';
import { jsonLine, readJsonLines, readLines } from '../../corpus/files/lines.ts';
import type { ChunkChange } from '../../corpus/records/chunk.ts';
import { type Change, sha256 } from '../../corpus/records/document.ts';
import { idsIn } from '../../corpus/records/ids.ts';
import { type Mask, maskInJson } from '../../masks/index.ts';
import { Feed } from './feed.ts';
import { ofChunk } from './restore.ts';

/** Null if there is nothing to mask in it. */
function masked(change: Change, mask: Mask): Change | null {
  if (change.op === 'delete') return null;
  const own = { ...change };
  [own.text, own.markdown] = mask.both(change.text, change.markdown);
  for (const field of ['title', 'author', 'description', 'license'] as const) own[field] &&= mask(own[field]);
  own.extra &&= maskInJson(own.extra, mask);
  if (own.text !== change.text) Object.assign(own, { content_hash: sha256(own.text), token_count: null });
  return jsonLine(own) === jsonLine(change) ? null : own;
}

/** The documents of which some upsert has something to mask, each with the position of the last file that names it. */
async function findUnmasked(
  paths: string[],
  isBehind: boolean,
  mask: Mask,
  signal: AbortSignal,
): Promise<Map<string, number>> {
  const lastFile = new Map<string, number>();
  for (const [at, path] of paths.entries()) {
    const isNewest = at === paths.length - 1 && !isBehind;
    if (isNewest && lastFile.size === 0) break;
    for await (const changes of readJsonLines<Change>(path)) {
      signal.throwIfAborted();
      for (const change of changes)
        if (lastFile.has(change.id) || (!isNewest && masked(change, mask))) lastFile.set(change.id, at);
    }
  }
  return lastFile;
}

/**
 * A chunk's id is a hash of its text, so an old chunk is erased and not masked. A cut may have split an address so that
 * no mask finds it, so all old chunks of the `unmasked` documents go.
 */
async function eraseOldChunks(
  { layout, catalog }: CatalogRun,
  unmasked: ReadonlyMap<string, number>,
  mask: Mask,
): Promise<void> {
  const feed = new Feed(layout, 'chunks');
  const idOf = idsIn(layout);
  const isExported = (change: ChunkChange): boolean => {
    const { url, id, digest } = ofChunk(change, idOf);
    return (
      catalog.get('select 1 from chunks_log where url = ? and id = ? and digest = ?', url, id, digest) !== undefined
    );
  };
  await feed.erase((line) => {
    const change: ChunkChange = JSON.parse(line.toString());
    if (change.op === 'delete' || isExported(change)) return false;
    const texts = [change.text, change.title ?? '', ...change.headings, change.url];
    return unmasked.has(change.document_id) || texts.some((text) => mask(text) !== text);
  });
}

export async function maskChangeFiles(run: CatalogRun, mask: Mask): Promise<void> {
  const { layout, signal } = run;
  const feed = new Feed(layout, 'documents');
  const paths = feed.paths();
  // Under `--changes off` the log is ahead of the files, and is what has superseded their last lines.
  const isBehind = feed.last(run.catalog).position < lastPosition(run.catalog, 'documents');
  const unmasked = await findUnmasked(paths, isBehind, mask, signal);
  // Chunks go first: after a kill, the documents must still tell which ones are to go.
  await eraseOldChunks(run, unmasked, mask);
  if (unmasked.size === 0) return;
  for (const [at, path] of (isBehind ? paths : paths.slice(0, -1)).entries()) {
    await writeAtomic(path, async (output) => {
      for await (const lines of readLines(path)) {
        signal.throwIfAborted();
        for (const line of lines) {
          const change: Change = JSON.parse(line.toString());
          const own = isBehind || at < (unmasked.get(change.id) ?? 0) ? masked(change, mask) : null;
          output.line(own ? jsonLine(own) : line);
        }
      }
    });
  }
}
