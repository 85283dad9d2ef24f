import { existsSync } from 'node:fs';
import { Catalog, type CatalogRun } from '../catalog/catalog.ts';
import { announceAgain, hasLog, LOGS } from '../catalog/log.ts';
import { writeAtomic } from '../corpus/files/atomic.ts';
import { readLines } from '../corpus/files/lines.ts';
import { type ChunkChange, chunkId } from '../corpus/records/chunk.ts';
import { type Change, sha256 } from '../corpus/records/document.ts';
import { idsIn } from '../corpus/records/ids.ts';
import { Feed } from '../export/changes/feed.ts';
import { restoreLog } from '../export/changes/restore.ts';
import { type Damage, type Inspection, isTouched } from './damage.ts';
import { matchesCheckpoint } from './derived.ts';

type IdOf = (url: string) => string;

function isSoundDocument(change: Change, idOf: IdOf): boolean {
  if (change.id !== idOf(change.url)) return false;
  return change.op === 'delete' || (change.op === 'upsert' && change.content_hash === sha256(change.text));
}

function isSoundChunk({ op, id, document_id, url }: ChunkChange, idOf: IdOf): boolean {
  const isOfDocument = [url, url.replace(/#[^#]*$/, '')].map(idOf).includes(document_id);
  const isWellNamed = /^[0-9a-f]{32}$/.test(id) && id === chunkId(document_id, id.slice(0, 16));
  return (op === 'delete' || op === 'upsert') && isOfDocument && isWellNamed;
}

const REMEDY = 'Restore it from a backup. Or run corpusmill export: the next change file announces again what it lost.';

/** An index may have applied a change file before it was damaged, or after. So all that the file held is announced again. */
async function announceFileAgain(run: CatalogRun, { log }: Feed, number: number): Promise<void> {
  const { catalog } = run;
  const held = `position > (select coalesce(max(position), 0) from change_files where log = ?1 and number < ?2)
    and position <= coalesce((select min(position) from change_files where log = ?1 and number >= ?2), position)`;
  await restoreLog(run, false);
  await catalog.transaction(() => announceAgain(catalog, log, held, log, number));
}

/** Users may delete the files that they have applied. So one is missing only if an earlier one is there. */
function missingNumbers(feed: Feed, catalog: Catalog | null): number[] {
  const present = new Set(feed.numbers());
  const [first = Number.POSITIVE_INFINITY] = present;
  const last = Math.max(feed.numbers().at(-1) ?? 0, catalog ? feed.last(catalog).number : 0);
  return Array.from({ length: Math.max(0, last - first) }, (_, at) => first + at + 1).filter(
    (number) => !present.has(number),
  );
}

/** Of the change files. `isCatalogSound` is false if that cannot say which was the last. */
export async function* changesDamage(inspection: Inspection, isCatalogSound: boolean): AsyncGenerator<Damage> {
  const { layout } = inspection;
  const idOf = idsIn(layout);
  const found: { feed: Feed; number: number; problem: string; isBroken(line: Buffer): boolean }[] = [];
  for (const feed of LOGS.map((log) => new Feed(layout, log))) {
    const isSound = feed.log === 'documents' ? isSoundDocument : isSoundChunk;
    const isBroken = (line: Buffer): boolean => {
      try {
        return !isSound(JSON.parse(line.toString()), idOf);
      } catch {
        return true;
      }
    };
    const hasOnlySoundLines = async (path: string): Promise<boolean> => {
      for await (const lines of readLines(path)) if (lines.some(isBroken)) return false;
      return true;
    };
    for (const number of feed.numbers()) {
      const path = feed.path(number);
      if (isTouched(inspection, path) && !(matchesCheckpoint(inspection, path) ?? (await hasOnlySoundLines(path))))
        found.push({ feed, number, problem: 'is cut short or altered', isBroken });
    }
    const catalog = isCatalogSound ? Catalog.snapshot(layout) : null;
    for (const number of missingNumbers(feed, catalog)) found.push({ feed, number, problem: 'is missing', isBroken });
    catalog?.close();
  }

  let mending: Promise<void> | undefined;
  const mendAll = async (run: CatalogRun): Promise<void> => {
    const repair = async (): Promise<void> => {
      for (const { feed, number, isBroken } of found) {
        const path = feed.path(number);
        await (existsSync(path) ? feed.erase(isBroken, [path]) : writeAtomic(path, () => {}));
      }
    };
    // A log is restored only from files without broken lines. One that is there goes first, so that a kill loses nothing.
    if (!hasLog(run.catalog)) await repair();
    for (const { feed, number } of found) await announceFileAgain(run, feed, number);
    await repair();
  };
  for (const { feed, number, problem } of found) {
    const mend = async (run: CatalogRun): Promise<string> => {
      mending ??= mendAll(run);
      await mending;
      const done = problem === 'is missing' ? 'An empty file takes its place' : 'Its broken lines are taken out';
      return `${done}, and the next change file announces again what it lost.`;
    };
    yield { path: feed.path(number), problem, remedy: REMEDY, mend };
  }
}
