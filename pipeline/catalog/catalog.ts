import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { LRUCache } from 'lru-cache';
import { explained, openReadOnly } from '../corpus/files/database.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { type Part, PartReader } from '../corpus/records/parts.ts';
import type { Run } from '../corpus/run/context.ts';
import { VERSION } from '../corpus/version.ts';
import { SCHEMA } from './schema.ts';

/** WAL lets programs read during a run. What `forget` deletes is overwritten. */
const PRAGMAS = `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -49152; PRAGMA wal_autocheckpoint = 16384; PRAGMA secure_delete = ON`;
const ROWS_IN_STATEMENT = 64;

type Value = string | number | Uint8Array | null;

/** What every stage after the crawl is a function of. */
export interface CatalogRun extends Run {
  catalog: Catalog;
  /** The stages are trying out the page list that the crawl proposes. */
  proposed?: boolean;
}

/** `catalog.db`: all that is known of the corpus's texts. See schema.ts. It is opened when it is first used. */
export class Catalog {
  readonly layout: Layout;
  #opened: DatabaseSyncInstance | undefined;
  readonly #isReadOnly: boolean;
  readonly #statements = new LRUCache<string, StatementSyncInstance>({
    max: 128,
    memoMethod: (sql) => this.#database.prepare(sql),
  });

  constructor(layout: Layout, readOnly?: DatabaseSyncInstance) {
    this.layout = layout;
    this.#opened = readOnly;
    this.#isReadOnly = readOnly !== undefined;
  }

  /** The catalog as it is now, whatever a run does meanwhile. Null if it holds no change log. */
  static snapshot(layout: Layout): Catalog | null {
    const database = existsSync(layout.catalog) ? openReadOnly(layout.catalog) : null;
    if (!database) return null;
    const catalog = new Catalog(layout, database);
    database.exec('begin');
    if (catalog.get('select 1 from sqlite_master') && catalog.get('select 1 from commits')) return catalog;
    catalog.close();
    return null;
  }

  get #database(): DatabaseSyncInstance {
    if (this.#opened) return this.#opened;
    this.#opened = new DatabaseSync(this.layout.catalog, { timeout: 10_000 });
    this.#opened.exec(PRAGMAS);
    if (!this.get('select 1 from sqlite_master')) this.#opened.exec(`begin; ${SCHEMA} commit`);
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
      throw explained(error, this.#database.prepare(sql), values, this.layout.catalog);
    }
  }

  /** For a query whose rows need not fit in memory. */
  *each<Row>(sql: string, ...values: Value[]): Generator<Row> {
    // An iterator does not keep its statement from being collected. The use below does.
    const statement = this.#database.prepare(sql);
    try {
      yield* statement.iterate(...values) as Iterable<Row>;
    } catch (error) {
      throw explained(error, statement, values, this.layout.catalog);
    }
  }

  /** The rows' fields name the columns, and must be in one order. A row replaces its like, unless `ending` says otherwise. */
  insert<Row extends Record<keyof Row, Value>>(table: string, rows: Row[], ending = ''): void {
    const columns = Object.keys(rows[0] ?? {});
    const tuple = `(${columns.map(() => '?')})`;
    for (let start = 0; start < rows.length; ) {
      const count = rows.length - start < ROWS_IN_STATEMENT ? 1 : ROWS_IN_STATEMENT;
      const values: Value[] = [];
      for (const end = start + count; start < end; start++)
        for (const name in rows[start]) values.push(rows[start][name]);
      this.run(
        `${ending ? 'insert' : 'replace'} into ${table} (${columns}) values ${Array(count).fill(tuple)} ${ending}`,
        ...values,
      );
    }
  }

  /** All of `work` is stored, or none of it. */
  async transaction<T>(work: () => T | Promise<T>): Promise<T> {
    const changes = (): unknown => this.value('select total_changes()');
    const before = changes();
    this.exec('begin');
    try {
      const result = await work();
      if (changes() !== before) this.set('revision', randomBytes(6).toString('hex'));
      this.exec('commit');
      return result;
    } finally {
      if (this.#database.isTransaction) this.exec('rollback');
    }
  }

  setting<T>(name: string): T | undefined {
    const json = this.value<string>('select value from settings where name = ?', name);
    return json && JSON.parse(json);
  }

  /** Says whether the value is another than before. */
  set(name: string, value: unknown): boolean {
    const upsert = `insert into settings values (?, ?)
      on conflict do update set value = excluded.value where value != excluded.value`;
    return this.run(upsert, name, JSON.stringify(value)) > 0;
  }

  /** Differs once a transaction has changed anything. */
  get revision(): string {
    return `${VERSION} ${this.setting('revision')}`;
  }

  /** Sums something up, unless the catalog and `settings` are as they were. So a quiet night reads no table. */
  memo<T>(name: string, compute: () => T, ...settings: unknown[]): T {
    const revision = `${this.revision} ${settings}`;
    const known = this.setting<{ revision: string; value: T }>(name);
    if (known?.revision === revision) return known.value;
    const value = compute();
    this.set(name, { revision, value });
    return value;
  }

  parts(): Part[] {
    return this.all('select * from parts order by segment');
  }

  reader(): PartReader {
    return new PartReader(this.layout, this.parts());
  }

  /** Makes all that is committed outlast a power cut. */
  sync(): void {
    this.exec('PRAGMA wal_checkpoint(PASSIVE)');
  }

  close(): void {
    const database = this.#opened;
    this.#opened = undefined;
    this.#statements.clear();
    try {
      // Prepared statements keep the file open until they are collected, and only then would SQLite do this itself.
      database?.exec(this.#isReadOnly ? 'rollback' : 'PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      database?.close();
    }
  }

  /** The next use makes an empty one. */
  remove(): void {
    this.close();
    for (const ending of ['-wal', '-shm', '']) rmSync(this.layout.catalog + ending, { force: true });
  }
}
