import { rmSync } from 'node:fs';
import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';
import { LRUCache } from 'lru-cache';
import { explained } from './database.ts';
import { packJson, unpackJson } from './packed-json.ts';

const ROWS_IN_STATEMENT = 64;

export type Value = string | number | Uint8Array | null;

/** One SQLite file of a corpus, with a table `settings`. It is opened when it is first used. */
export class Store {
  readonly path: string;
  readonly #open: () => DatabaseSyncInstance;
  #opened: DatabaseSyncInstance | undefined;
  readonly #statements = new LRUCache<string, StatementSyncInstance>({
    max: 128,
    memoMethod: (sql) => this.#database.prepare(sql),
  });

  constructor(path: string, open: () => DatabaseSyncInstance) {
    this.path = path;
    this.#open = open;
  }

  get #database(): DatabaseSyncInstance {
    this.#opened ??= this.#open();
    return this.#opened;
  }

  exec(statements: string): void {
    this.#database.exec(statements);
  }

  /** Says how many rows it changed. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#statements.memo(sql).run(...values).changes);
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#statements.memo(sql).get(...values) as Row | undefined;
  }

  /** The one column of the first row. */
  value<T>(sql: string, ...values: Value[]): T | undefined {
    return Object.values(this.get<Record<string, T>>(sql, ...values) ?? {})[0];
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    try {
      return this.#statements.memo(sql).all(...values) as Row[];
    } catch (error) {
      throw explained(error, this.#database.prepare(sql), values, this.path);
    }
  }

  /** For a query whose rows need not fit in memory. */
  *each<Row>(sql: string, ...values: Value[]): Generator<Row> {
    // An iterator does not keep its statement from being collected. The use below does.
    const statement = this.#database.prepare(sql);
    try {
      yield* statement.iterate(...values) as Iterable<Row>;
    } catch (error) {
      throw explained(error, statement, values, this.path);
    }
  }

  /** The rows' fields name the columns, and must be in one order. A row replaces its like, unless `ending` says otherwise. */
  insert<Row extends Record<keyof Row, Value>>(table: string, rows: Row[], ending = ''): void {
    const columns = Object.keys(rows[0] ?? {});
    const tuple = `(${columns.map(() => '?')})`;
    const statementOf = (count: number): string =>
      `${ending ? 'insert' : 'replace'} into ${table} (${columns}) values ${Array(count).fill(tuple)} ${ending}`;
    const [one, many] = [statementOf(1), rows.length < ROWS_IN_STATEMENT ? '' : statementOf(ROWS_IN_STATEMENT)];
    for (let start = 0; start < rows.length; ) {
      const count = rows.length - start < ROWS_IN_STATEMENT ? 1 : ROWS_IN_STATEMENT;
      const values: Value[] = [];
      for (const end = start + count; start < end; start++)
        for (const name in rows[start]) values.push(rows[start][name]);
      this.run(count === 1 ? one : many, ...values);
    }
  }

  /** Ends the open transaction, if a failure has not done that already. */
  rollBack(): void {
    if (this.#opened?.isTransaction) this.exec('rollback');
  }

  setting<T>(name: string): T | undefined {
    const packed = this.value<string | Uint8Array>('select value from settings where name = ?', name);
    return packed ? unpackJson(packed) : undefined;
  }

  /** Says whether the value is another than before. */
  set(name: string, value: unknown): boolean {
    const upsert = `insert into settings values (?, ?)
      on conflict do update set value = excluded.value where value != excluded.value`;
    return this.run(upsert, name, packJson(value)) > 0;
  }

  /** A writer gives `checkpoint`. Prepared statements keep the file open until they are collected, and only then would SQLite do that itself. */
  close(checkpoint = false): void {
    const database = this.#opened;
    this.#opened = undefined;
    this.#statements.clear();
    try {
      if (database?.isTransaction) database.exec('rollback');
      if (checkpoint) database?.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      database?.close();
    }
  }
}

export function removeStore(path: string): void {
  for (const ending of ['-wal', '-shm', '-journal', '']) rmSync(path + ending, { force: true });
}
