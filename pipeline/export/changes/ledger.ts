import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keepOnly, namesIn } from '../../corpus/files/atomic.ts';
import { matchesTrailer } from '../../corpus/files/checksum.ts';
import { hexKey, KeyIndex } from '../../corpus/files/keys.ts';
import { type Layout, serial } from '../../corpus/files/layout.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import { Table } from '../../corpus/files/table.ts';
import { type Document, documentId } from '../../corpus/records/document.ts';
import type { Change } from '../../corpus/records/exported.ts';
import { digestOf } from '../../corpus/records/parts.ts';

/** The columns of a ledger: what an index holds that has applied the change files up to one. The text is the URL. */
export const LEDGER = { id: 0, digest: 2, columns: 4 } as const;

const ledgersFolder = (layout: Layout): string => join(layout.cache, 'ledger');

export function changePath(layout: Layout, number: number): string {
  return join(layout.changes, `${serial(number)}.jsonl`);
}

export function ledgerPath(layout: Layout, number: number): string {
  return join(ledgersFolder(layout), `${serial(number)}.table`);
}

function numbersIn(folder: string, extension: string): number[] {
  const names = namesIn(folder).filter((name) => name.replace(/^\d+/, '') === extension);
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

export function changeNumbers(layout: Layout): number[] {
  return numbersIn(layout.changes, '.jsonl');
}

export function keepLedger(layout: Layout, number: number): void {
  keepOnly(ledgersFolder(layout), [ledgerPath(layout, number)]);
}

async function replay(layout: Layout): Promise<Table> {
  const digests = new Map<string, string>();
  for (const number of changeNumbers(layout)) {
    for await (const changes of readJsonLines<Change>(changePath(layout, number))) {
      for (const { op, ...document } of changes) {
        if (op === 'delete') digests.delete(document.url);
        else digests.set(document.url, document.id.slice(0, 16) + digestOf(document as Document));
      }
    }
  }
  const ledger = new Table(LEDGER.columns, digests.size);
  for (const [url, keys] of digests) ledger.add([...hexKey(keys), ...hexKey(keys.slice(16))], url);
  return ledger;
}

/**
 * A ledger is written before its change file and the one before it is removed after, so a kill may leave two.
 * Then the newer counts only if its change file is there. A single ledger counts even if the user has deleted the files.
 */
function lastNumber(layout: Layout): number {
  return Math.max(changeNumbers(layout).at(-1) ?? 0, numbersIn(ledgersFolder(layout), '.table')[0] ?? 0);
}

/** The ledger of the last change file, rebuilt from the change files if it was deleted. */
export async function currentLedger(layout: Layout): Promise<{ number: number; ledger: Table }> {
  const number = lastNumber(layout);
  if (!existsSync(ledgerPath(layout, number))) await (await replay(layout)).write(ledgerPath(layout, number));
  keepLedger(layout, number);
  return { number, ledger: Table.read(ledgerPath(layout, number)) };
}

export function lastLedgerPath(layout: Layout): string {
  return ledgerPath(layout, lastNumber(layout));
}

/**
 * Makes the ledger anew from the change files, after damage. A document on which they disagree with the ledger, or
 * which only `exported` names, gets a digest that no document has. So the next change file upserts or deletes it.
 */
export async function doubtLedger(layout: Layout, exported: string[] | null): Promise<void> {
  const rowsOf = (ledger: Table): Map<string, number[]> =>
    new Map(
      Array.from({ length: ledger.length }, (_, row) => [
        ledger.text(row),
        [ledger.get(row, LEDGER.digest), ledger.get(row, LEDGER.digest + 1)],
      ]),
    );
  const path = lastLedgerPath(layout);
  const replayed = rowsOf(await replay(layout));
  const before = exported ? null : rowsOf(Table.read(path));
  const ledger = new Table(LEDGER.columns);
  for (const url of new Set([...replayed.keys(), ...(before?.keys() ?? exported ?? [])])) {
    const digest = replayed.get(url);
    const isCertain = digest && (!before || String(before.get(url)) === String(digest));
    ledger.add([...hexKey(documentId(url)), ...(isCertain ? digest : [0, 0])], url);
  }
  await ledger.write(path);
}

/** Finds a document's row in a ledger by its id, or gives -1. */
export function indexLedger(ledger: Table): KeyIndex {
  const index = new KeyIndex(ledger.length);
  for (let row = 0; row < ledger.length; row++)
    index.set(ledger.get(row, LEDGER.id), ledger.get(row, LEDGER.id + 1), row);
  return index;
}

/** Tells whether a URL is in the last export. Null if there has been none. */
export async function announcedSoFar(layout: Layout): Promise<((url: string) => boolean) | null> {
  if (lastNumber(layout) === 0) return null;
  const index = indexLedger((await currentLedger(layout)).ledger);
  return (url) => index.get(...hexKey(documentId(url))) >= 0;
}

/** Whether a document was in the last export. It only reads, so it works beside a run. */
export async function isAnnounced(layout: Layout, format: number, url: string): Promise<boolean> {
  const path = lastLedgerPath(layout);
  // A ledger of format 1 has no trailer.
  const isWhole = existsSync(path) && (format === 1 || matchesTrailer(path));
  const ledger = isWhole ? Table.of(readFileSync(path)) : await replay(layout);
  const [high] = hexKey(documentId(url));
  for (let row = 0; row < ledger.length; row++)
    if (ledger.get(row, LEDGER.id) === high && ledger.text(row) === url) return true;
  return false;
}
