import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { matchesTrailer } from '../../corpus/files/checksum.ts';
import { hexKey } from '../../corpus/files/keys.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import { Table } from '../../corpus/files/table.ts';
import { type Document, documentId } from '../../corpus/records/document.ts';
import type { Change } from '../../corpus/records/exported.ts';
import { digestOf } from '../../corpus/records/parts.ts';
import { Feed, indexLedger, LEDGER } from './feed.ts';

async function replay(paths: string[]): Promise<Table> {
  // A delete is a row without a URL.
  const all = new Table(LEDGER.columns);
  for (const path of paths) {
    for await (const changes of readJsonLines<Change>(path)) {
      for (const { op, ...document } of changes) {
        if (op === 'delete') all.add([...hexKey(document.id), 0, 0]);
        else all.add([...hexKey(document.id), ...hexKey(digestOf(document as Document))], document.url);
      }
    }
  }
  const latest = indexLedger(all);
  const ledger = new Table(LEDGER.columns);
  for (let row = 0; row < all.length; row++) {
    const isLatest = latest.get(all.get(row, LEDGER.id), all.get(row, LEDGER.id + 1)) === row;
    if (isLatest && all.text(row) !== '') ledger.add(all.words(row), all.text(row));
  }
  return ledger;
}

/** The text of a row of its ledger is the document's URL. */
export function documentFeed(layout: Layout): Feed {
  return new Feed(layout.changes, join(layout.cache, 'ledger'), replay);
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
  const path = documentFeed(layout).ledgerPath();
  const replayed = rowsOf(await documentFeed(layout).replay());
  const before = exported ? null : rowsOf(Table.open(path));
  const ledger = new Table(LEDGER.columns);
  for (const url of new Set([...replayed.keys(), ...(before?.keys() ?? exported ?? [])])) {
    const digest = replayed.get(url);
    const isCertain = digest && (!before || String(before.get(url)) === String(digest));
    ledger.add([...hexKey(documentId(url)), ...(isCertain ? digest : [0, 0])], url);
  }
  await ledger.write(path);
}

/** Tells whether a URL is in the last export. Null if there has been none. */
export async function announcedSoFar(layout: Layout): Promise<((url: string) => boolean) | null> {
  if (documentFeed(layout).lastNumber() === 0) return null;
  const index = indexLedger((await documentFeed(layout).current()).ledger);
  return (url) => index.get(...hexKey(documentId(url))) >= 0;
}

/** Whether a document was in the last export. It only reads, so it works beside a run. */
export async function isAnnounced(layout: Layout, format: number, url: string): Promise<boolean> {
  const path = documentFeed(layout).ledgerPath();
  // A ledger of format 1 has no trailer.
  const isWhole = existsSync(path) && (format === 1 || matchesTrailer(path));
  const stored = (): Table => (format === 1 ? Table.of(readFileSync(path)) : Table.open(path));
  const ledger = isWhole ? stored() : await documentFeed(layout).replay();
  const [high] = hexKey(documentId(url));
  for (let row = 0; row < ledger.length; row++)
    if (ledger.get(row, LEDGER.id) === high && ledger.text(row) === url) return true;
  return false;
}
