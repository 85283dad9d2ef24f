import { existsSync, rmSync } from 'node:fs';
import type { Layout } from '../../corpus/files/layout.ts';
import { COLUMNS, type Tables } from '../../crawl/state/schema.ts';
import { openSqliteState } from '../../crawl/state/sqlite.ts';
import type { State } from '../../crawl/state/state.ts';
import { distrustPageList } from '../../crawl/store/publish-page-list.ts';

const BATCH_ROWS = 2048;

async function copyTable(from: State, to: State, table: keyof Tables): Promise<void> {
  const write = (rows: never[]): Promise<void> => (table === 'attempts' ? to.putAttempts(rows) : to.put(table, rows));
  const rows: never[] = [];
  for await (const row of from.db.selectFrom(table).selectAll().stream()) {
    if (rows.push(row as never) === BATCH_ROWS) await write(rows.splice(0));
  }
  await write(rows);
}

/** Moves `state.db` into the database, in one transaction, and removes the file. Says whether there was one. */
export async function moveState(layout: Layout, to: State): Promise<boolean> {
  if (!existsSync(layout.state)) return false;
  const from = await openSqliteState(layout.state, 'write');
  try {
    await to.transaction(async (transaction) => {
      // A move that was killed before it removed the file.
      if ((await transaction.meta('run')) !== undefined) return;
      for (const table of Object.keys(COLUMNS)) await copyTable(from, transaction, table as keyof Tables);
      await distrustPageList(transaction);
    });
  } finally {
    await from.close();
  }
  for (const ending of ['', '-wal', '-shm']) rmSync(layout.state + ending, { force: true });
  return true;
}
