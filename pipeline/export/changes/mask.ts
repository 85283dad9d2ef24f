// Brings a new mask to the earlier change files. It runs once the masked export is announced, and touches only upserts
// that a later line has superseded. So applying the files gives the export, wherever a kill leaves this.

import type { CatalogRun } from '../../catalog/catalog.ts';
import { lastPosition } from '../../catalog/log.ts';
import { writeAtomic } from '../../corpus/files/atomic.ts';
import { jsonLine, readJsonLines, readLines } from '../../corpus/files/lines.ts';
import { type Change, sha256 } from '../../corpus/records/document.ts';
import { type Mask, maskInJson } from '../../masks/index.ts';
import { eraseOldChunks } from './erase.ts';
import { Feed } from './feed.ts';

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

export async function maskChangeFiles(run: CatalogRun, mask: Mask): Promise<void> {
  const { layout, signal } = run;
  const feed = new Feed(layout, 'documents');
  const paths = feed.paths();
  // Under `--changes off` the log is ahead of the files, and is what has superseded their last lines.
  const isBehind = feed.last(run.catalog).position < lastPosition(run.catalog, 'documents');
  const unmasked = await findUnmasked(paths, isBehind, mask, signal);
  // Chunks go first: after a kill, the documents must still tell which ones are to go.
  // A chunk's id is a hash of its text, so an old one is erased and not masked. A cut may have split an address so that
  // no mask finds it, so all old chunks of the unmasked documents go.
  await eraseOldChunks(
    run,
    ({ document_id, text, title, headings, url }) =>
      unmasked.has(document_id) || [text, title ?? '', ...headings, url].some((own) => mask(own) !== own),
  );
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
