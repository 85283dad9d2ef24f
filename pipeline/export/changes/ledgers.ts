// Formats 1 and 2 kept what was announced in a ledger under `cache/`, named after the last change file that it counted.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Log } from '../../catalog/log.ts';
import { namesIn } from '../../corpus/files/atomic.ts';
import { matchesTrailer } from '../../corpus/files/checksum.ts';
import { type Layout, serial } from '../../corpus/files/layout.ts';
import { hexOf, Table } from '../../corpus/ledger-table.ts';
import { chunkId } from '../../corpus/records/chunk.ts';
import { idsIn } from '../../corpus/records/ids.ts';
import type { Announced } from './restore.ts';

const FOLDERS: Record<Log, string> = { documents: 'ledger', chunks: 'chunk-ledger' };
/** A chunk took so many hex digits there: half of its id, and its digest. */
const DIGITS = { id: 16, digest: 14 };

/** A row has two words of a document's id, and two of its digest. Its text is the URL, and on a second line the chunks. */
function* rowsOf(layout: Layout, log: Log, path: string): Generator<Announced> {
  const [table, idOf] = [Table.read(path), idsIn(layout)];
  for (let row = 0; row < table.length; row++) {
    const [url, packed = ''] = table.text(row).split('\n');
    const digest = hexOf(table.words(row).subarray(2));
    if (log === 'documents') yield { url, id: idOf(url), digest };
    for (const [hex] of Buffer.from(packed, 'base64')
      .toString('hex')
      .matchAll(new RegExp(`.{${DIGITS.id + DIGITS.digest}}`, 'g')))
      yield { url, id: chunkId(idOf(url), hex.slice(0, DIGITS.id)), digest: hex.slice(DIGITS.id) };
  }
}

/** A kill may have left two. Then the newer counts only if its change file is there. `rows` is null without a sound one. */
export function readLedger(
  layout: Layout,
  log: Log,
  lastFile: number,
): { number: number; rows: Iterable<Announced> | null } {
  const folder = join(layout.cache, FOLDERS[log]);
  const oldest = namesIn(folder).find((name) => /^\d+\.table$/.test(name));
  const number = Math.max(lastFile, Number.parseInt(oldest ?? '0', 10));
  const path = join(folder, `${serial(number)}.table`);
  return { number, rows: existsSync(path) && matchesTrailer(path) ? rowsOf(layout, log, path) : null };
}

export function removeLedgers(layout: Layout): void {
  for (const name of Object.values(FOLDERS)) rmSync(join(layout.cache, name), { recursive: true, force: true });
}
