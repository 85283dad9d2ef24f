import { CompiledQuery, Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import Cursor from 'pg-cursor';
import { FORMAT_VERSION } from '../../corpus/version.ts';
import { changeTracking, partialIndexes } from '../../crawl/state/indexes.ts';
import { COLUMNS, type Database, FRONTIER_INDEX } from '../../crawl/state/schema.ts';
import { type Dialect, type KeyedTable, State } from '../../crawl/state/state.ts';
import { END_SESSIONS, lockKey, NAME_SESSION, prepare, settingsOf } from './connection.ts';

/** An entry of a B-tree ends at 2,704 bytes and a URL need not. These are found by hash, and sorted by their start. */
const LONG_KEYS: readonly KeyedTable[] = ['pages', 'files'];
const SORTED_CHARACTERS = 600;

/** Text compares by its bytes and integers have 64 bits, as in SQLite. */
const TYPES: Record<string, string> = { text: 'text collate "C"', integer: 'bigint' };

const { INT8, NUMERIC } = pg.types.builtins;
const types = new pg.TypeOverrides();
for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);

/** Each corpus has a schema of its own. */
function schemaOf(id: string): string {
  return `corpusmill_${id}`;
}

function uniquely(table: KeyedTable, column: string): string {
  return LONG_KEYS.includes(table) ? `(digest_of("${column}"))` : `"${column}"`;
}

function dialectOf(id: string): Dialect {
  return {
    placeholder: (position) => `$${position}`,
    uniquely,
    integer: TYPES.integer,
    text: TYPES.text,
    sortKey: (value) => sql`left(${value}, ${sql.lit(SORTED_CHARACTERS)})`,
    indexKey: (column) => `left(${column}, ${SORTED_CHARACTERS})`,
    trigger: (event, condition, action) => [
      `create function on_${event}() returns trigger language plpgsql
        as $$ begin if ${condition} then ${action}; end if; return null; end $$`,
      `create trigger on_${event} after ${event} on pages for each row execute function on_${event}()`,
    ],
    // PostgreSQL's text cannot hold a NUL.
    storable: (value) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value),
    awaitTurn: (transaction) => sql`select pg_advisory_xact_lock(${lockKey(`${id} turn`)})`.execute(transaction),
  };
}

function tableStatements([table, columns]: [string, Record<string, unknown>]): string[] {
  const [key] = Object.keys(columns);
  const definitions = Object.entries(columns).map(([name, type]) => `"${name}" ${TYPES[type as string] ?? type}`);
  const isLong = table === 'attempts' || LONG_KEYS.includes(table as KeyedTable);
  return [
    `create table ${table} (${definitions.join(', ')})`,
    ...(table === 'attempts' ? [] : [`create unique index on ${table} (${uniquely(table as KeyedTable, key)})`]),
    ...(isLong ? [`create index on ${table} using hash (${key})`] : []),
  ];
}

export async function createSchema(client: pg.Client, id: string): Promise<void> {
  const statements = [
    `create schema ${schemaOf(id)}`,
    `set local search_path = ${schemaOf(id)}`,
    `create function digest_of(text) returns bytea language sql immutable as $$ select sha256(convert_to($1, 'UTF8')) $$`,
    ...Object.entries(COLUMNS).flatMap(tableStatements),
    `create index on pages (left(url, ${SORTED_CHARACTERS}))`,
    FRONTIER_INDEX,
    'create index on pages (host)',
    'create index on files using hash (root)',
    ...partialIndexes(dialectOf(id)),
    ...changeTracking(dialectOf(id)),
    `insert into meta values ('format', '${FORMAT_VERSION}')`,
  ];
  // Statements that are sent together are one transaction.
  await client.query(statements.join(';\n'));
}

export async function hasSchema(client: pg.Client, id: string): Promise<boolean> {
  return (await client.query('select from pg_namespace where nspname = $1', [schemaOf(id)])).rowCount === 1;
}

/**
 * A corpus's state, over one connection. A job's connection bears its name and is never opened again, so ending
 * that connection ends the job's power to write.
 */
export function openPostgresState(url: string, id: string, job?: string): State {
  let connections = 0;
  const pool = new pg.Pool({
    ...settingsOf(url),
    max: 1,
    idleTimeoutMillis: 0,
    // This would also limit the wait for the one connection while a long transaction has it.
    connectionTimeoutMillis: 0,
    types,
    async onConnect(client) {
      if (job !== undefined && connections++ > 0)
        throw Object.assign(new Error('Connection terminated'), { code: 'ECONNRESET' });
      await prepare(client);
      await client.query(`set search_path = ${schemaOf(id)}`);
      await client.query(NAME_SESSION, [job ?? '']);
    },
  });
  pool.on('error', () => {});
  return new State(new Kysely<Database>({ dialect: new PostgresDialect({ pool, cursor: Cursor }) }), dialectOf(id));
}

/** Ends the connection of every job that an earlier command left behind. A job's name begins with its corpus's. */
export async function fenceAll(state: State, id: string): Promise<void> {
  await sql`select pg_terminate_backend(pid) from pg_stat_activity where starts_with(application_name, ${`${id}-`})`.execute(
    state.db,
  );
}

/** Ends the connections of these jobs but the caller's own, and with them any transaction that a frozen worker holds. */
export async function fence(state: State, jobs: readonly string[]): Promise<void> {
  if (jobs.length === 0) return;
  await state.db.executeQuery(CompiledQuery.raw(END_SESSIONS, [jobs]));
}
