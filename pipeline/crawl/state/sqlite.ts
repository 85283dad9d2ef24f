import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { Kysely, type SqliteDatabase, SqliteDialect, sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { explained, openReadOnly } from '../../corpus/files/database.ts';
import { FORMAT_VERSION } from '../../corpus/version.ts';
import { changeTracking, partialIndexes } from './indexes.ts';
import { migrateState } from './migrations.ts';
import { COLUMNS, type Database, FRONTIER_INDEX } from './schema.ts';
import { type Dialect, State } from './state.ts';

/** WAL lets `status` and `why` read during a run. FULL keeps the database no older than the files it has closed. */
const WRITER_PRAGMAS = 'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768';

const DIALECT: Dialect = {
  placeholder: () => '?',
  uniquely: (_table, column) => `"${column}"`,
  sortKey: (url) => url,
  indexKey: (column) => column,
  trigger: (event, condition, action) => [
    `create trigger on_${event} after ${event} on pages when ${condition} begin ${action}; end`,
  ],
  integer: 'integer',
  text: 'text',
  storable: (value) => value,
  // There is one writer, with one connection.
  awaitTurn: async () => {},
};

type Value = string | number | null;

/** Has a statement give arrays, and gives what makes a row of one. The library takes three times as long to do that. */
function rowMaker(statement: StatementSyncInstance): (values: Value[]) => Record<string, Value> {
  statement.setReturnArrays(true);
  const names = statement.columns().map(({ name }) => name);
  const blank = Object.fromEntries<Value>(names.map((name) => [name, null]));
  return (values) => {
    const row = { ...blank };
    for (let at = 0; at < names.length; at++) if (values[at] !== null) row[names[at]] = values[at];
    return row;
  };
}

/** `node:sqlite`'s interface in the shape that Kysely expects. */
function adapt(database: DatabaseSyncInstance, path: string, access: 'read' | 'write'): SqliteDatabase {
  const statements = new LRUCache<string, StatementSyncInstance>({
    max: 64,
    memoMethod: (text) => database.prepare(text),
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
    prepare: (text) => ({
      reader: text.startsWith('select'),
      all(values) {
        try {
          const statement = statements.memo(text);
          const rowOf = rowMaker(statement);
          return statement.all(...(values as Value[])).map(rowOf);
        } catch (error) {
          throw explained(error, database.prepare(text), [...values], path);
        }
      },
      run: (values) => statements.memo(text).run(...(values as Value[])),
      *iterate(values) {
        // An iterator does not keep its statement from being collected. The use below does.
        const statement = database.prepare(text);
        try {
          const rowOf = rowMaker(statement);
          for (const row of statement.iterate(...(values as Value[]))) yield rowOf(row);
        } catch (error) {
          throw explained(error, statement, [...values], path);
        }
      },
    }),
  };
}

async function createSchema(state: State): Promise<void> {
  const tables = Object.entries(COLUMNS).map(([table, columns]) => {
    const definitions = Object.entries(columns).map(([name, type]) => `"${name}" ${type}`);
    if (table !== 'attempts') definitions[0] += ' primary key';
    return `create table ${table} (${definitions.join(', ')})`;
  });
  const indexes = [
    FRONTIER_INDEX,
    'create index pages_by_host on pages (host)',
    'create index files_by_root on files (root)',
    'create index attempts_by_url on attempts (url)',
    ...partialIndexes(DIALECT),
    ...changeTracking(DIALECT),
  ];
  for (const statement of [...tables, ...indexes]) await sql.raw(statement).execute(state.db);
  await state.setMeta('format', String(FORMAT_VERSION));
}

/** For writing, it creates the tables or migrates them. For reading, it leaves the file as it is, and one that is no database has no tables. */
export async function openSqliteState(path: string, access: 'read' | 'write'): Promise<State> {
  const database =
    access === 'write'
      ? new DatabaseSync(path, { timeout: 10_000 })
      : (openReadOnly(path) ?? new DatabaseSync(':memory:'));
  const db = new Kysely<Database>({ dialect: new SqliteDialect({ database: adapt(database, path, access) }) });
  const state = new State(db, DIALECT);
  if (access === 'read') return state;
  try {
    database.exec(WRITER_PRAGMAS);
    const isEmpty = database.prepare('select 1 from sqlite_master').get() === undefined;
    await (isEmpty ? state.transaction(createSchema) : migrateState(state));
  } catch (error) {
    database.close();
    throw error;
  }
  return state;
}
