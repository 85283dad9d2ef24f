import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { keepOnly, namesIn } from '../../corpus/files/atomic.ts';
import { hexKey } from '../../corpus/files/keys.ts';
import { type Layout, serial } from '../../corpus/files/layout.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import { Table } from '../../corpus/files/table.ts';
import { type Document, documentId } from '../../corpus/records/document.ts';
import { digestOf } from '../../corpus/records/parts.ts';

/** The columns of a ledger: what an index holds that has applied the change files up to one. The text is the URL. */
export const LEDGER = { id: 0, digest: 2, columns: 4 } as const;

export type Change = ({ op: 'upsert' } & Document) | { op: 'delete'; id: string; url: string };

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

/** Whether a document was in the last export. It only reads, so it works beside a run. */
export async function isAnnounced(layout: Layout, url: string): Promise<boolean> {
  const path = ledgerPath(layout, lastNumber(layout));
  const ledger = existsSync(path) ? Table.read(path) : await replay(layout);
  const [high] = hexKey(documentId(url));
  for (let row = 0; row < ledger.length; row++)
    if (ledger.get(row, LEDGER.id) === high && ledger.text(row) === url) return true;
  return false;
}
