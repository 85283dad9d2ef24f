import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely';
import { LRUCache } from 'lru-cache';
import { createSchema, type Tables } from './schema.ts';
import { type Dialect, State } from './state.ts';

/** WAL lets `status` and `why` read during a run. FULL keeps the database no older than the files it has closed. */
const WRITER_PRAGMAS = 'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768';

const DIALECT: Dialect = {
  placeholder: () => '?',
  uniquely: (_table, column) => `"${column}"`,
  sortKey: (url) => url,
  storable: (value) => value,
  // There is one writer, with one connection.
  awaitTurn: async () => {},
};

type Value = string | number | null;

/** `node:sqlite`'s interface in the shape that Kysely expects. */
function adapt(database: DatabaseSyncInstance, access: 'read' | 'write'): SqliteDatabase {
  const statements = new LRUCache<string, StatementSyncInstance>({
    max: 64,
    memoMethod: (sql) => database.prepare(sql),
  });
  return {
    close() {
      try {
        // Prepared statements keep the file open until they are collected, and only then would SQLite do this itself.
        if (access === 'write') database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
      } finally {
        database.close();
      }
    },
    get inTransaction() {
      return database.isTransaction;
    },
    prepare: (sql) => ({
      reader: sql.startsWith('select'),
      all: (values) => statements.memo(sql).all(...(values as Value[])),
      run: (values) => statements.memo(sql).run(...(values as Value[])),
      iterate: (values) => database.prepare(sql).iterate(...(values as Value[])),
    }),
  };
}

export async function openSqliteState(path: string, access: 'read' | 'write'): Promise<State> {
  const database = new DatabaseSync(path, { readOnly: access === 'read', timeout: 10_000 });
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: adapt(database, access) }) });
  if (access === 'write') {
    try {
      database.exec(WRITER_PRAGMAS);
      await db.transaction().execute(createSchema);
    } catch (error) {
      database.close();
      throw error;
    }
  }
  return new State(db, DIALECT);
}
