// The PostgreSQL table of `push`. Its comment holds the cursor, which so commits with the rows, and goes with them
// into a dump or out of existence.

import pg from 'pg';
import * as z from 'zod';
import { CorpusLockedError, messageOf, UsageError } from '../../corpus/errors.ts';
import type { Chunk } from '../../corpus/records/chunk.ts';
import { CHUNK_COLUMNS } from '../../corpus/records/chunk.ts';
import type { FieldType } from '../../corpus/records/fields.ts';
import { lockKey } from '../../engine/cluster/connection.ts';
import type { Model } from '../embed/vectors.ts';
import type { Cursor } from '../follow.ts';

const TYPES: Record<FieldType, string> = {
  string: 'text not null',
  'optional string': 'text',
  integer: 'integer not null',
  'optional integer': 'integer',
  'optional number': 'double precision',
  strings: 'text[] not null',
};
const COLUMNS = CHUNK_COLUMNS.map(([name, type]) => ({
  name: pg.escapeIdentifier(name),
  type: name === 'published' ? 'date' : TYPES[type],
}));
const NAMES = COLUMNS.map(({ name }) => name);
const MARK = 'corpusmill ';

export interface TableState {
  cursor: Cursor | null;
  /** The version of the step that cut the rows' chunks. */
  cut: string | null;
  /** Whose vectors the column `embedding` holds. */
  model: Model | null;
}

const storedState = z.object({
  cursor: z.object({ commit: z.number(), token: z.string(), position: z.number() }).nullable(),
  cut: z.string().nullable(),
  model: z.object({ name: z.string(), dimensions: z.number() }).nullable(),
});

/** Null for a comment that is not ours. */
function stateIn(comment: string | null): TableState | null {
  try {
    return comment?.startsWith(MARK) ? storedState.parse(JSON.parse(comment.slice(MARK.length))) : null;
  } catch {
    return null;
  }
}

export type Row = Chunk & { embedding?: string };

/** PostgreSQL's texts can hold neither a NUL nor half of a surrogate pair. */
const asJson = (rows: object[]): string =>
  JSON.stringify(rows, (_, value) =>
    typeof value === 'string' ? value.toWellFormed().replaceAll('\0', '\ufffd') : value,
  );

export class Table {
  readonly #client: pg.Client;
  readonly #typed: string;
  readonly #name: string;
  state: TableState = { cursor: null, cut: null, model: null };

  /** The name may begin with a schema's. As in SQL, its letter case does not count. */
  constructor(client: pg.Client, name: string) {
    this.#client = client;
    this.#typed = name;
    this.#name = name.toLowerCase().split('.').map(pg.escapeIdentifier).join('.');
  }

  /** Makes the table if need be. Until the connection ends, no other push gets it. */
  async open(): Promise<void> {
    // The lock is the same whether or not the name says its schema.
    const [{ schema }] = await this.#rows<{ schema: string | null }>(
      `select coalesce((select nspname from pg_namespace where oid = (select relnamespace from pg_class where oid = to_regclass($1))),
        current_schema()) as schema`,
      this.#name,
    );
    const fullName = this.#typed.includes('.') ? this.#typed : `${schema}.${this.#typed}`;
    const [{ locked }] = await this.#rows<{ locked: boolean }>(
      'select pg_try_advisory_lock($1) as locked',
      lockKey(`push ${fullName.toLowerCase()}`),
    );
    if (!locked) throw new CorpusLockedError(`Another push is writing to ${this.#typed}. Try again when it has ended.`);
    const [{ exists, comment }] = await this.#rows<{ exists: boolean; comment: string | null }>(
      "select to_regclass($1) is not null as exists, obj_description(to_regclass($1), 'pg_class') as comment",
      this.#name,
    );
    if (!exists) {
      const columns = COLUMNS.map(({ name, type }) => `${name} ${type}`);
      const create = `create table ${this.#name} (${columns}, primary key (id)); create index on ${this.#name} (document_id)`;
      return this.commit({}, () => this.#client.query(create));
    }
    const state = stateIn(comment);
    if (!state)
      throw new UsageError(
        `The table ${this.#typed} was not made by push, or has lost its comment. Give another --table, or drop it.`,
      );
    this.state = state;
    // Someone may have dropped its vectors, or emptied it.
    const column = "select from pg_attribute where attrelid = to_regclass($1) and attname = 'embedding'";
    if ((await this.#rows(column, this.#name)).length === 0) this.state.model = null;
    if ((await this.#rows(`select from ${this.#name} limit 1`)).length === 0) this.state.cursor = null;
  }

  /** Does some work in one transaction with a change of the state. After a failure, the connection's end takes it back. */
  async commit(change: Partial<TableState>, work: () => Promise<unknown>): Promise<void> {
    const state = { ...this.state, ...change };
    await this.#client.query('begin');
    await work();
    await this.#client.query(
      `comment on table ${this.#name} is ${pg.escapeLiteral(MARK + JSON.stringify(state))}; commit`,
    );
    this.state = state;
  }

  /** Another model starts with an empty column. The index finds the rows that still wait for a vector. */
  async useModel(model: Model): Promise<void> {
    if (JSON.stringify(model) === JSON.stringify(this.state.model)) return;
    await this.#client.query('create extension if not exists vector').catch((error) => {
      throw new Error(
        `The corpus has vectors, and the database needs pgvector for them: ${messageOf(error)}. Install it, and run "create extension vector" as a superuser.`,
      );
    });
    const column = `alter table ${this.#name} drop column if exists embedding, add column embedding vector(${model.dimensions});
      create index on ${this.#name} (id) where embedding is null`;
    await this.commit({ model }, () => this.#client.query(column));
  }

  /** One URL for each document. */
  documents(): Promise<Pick<Chunk, 'document_id' | 'url'>[]> {
    return this.#rows(`select document_id, min(url) as url from ${this.#name} group by 1`);
  }

  /** Deletes all rows of some documents but those with these ids, and says how many. */
  remove(documents: string[], kept: string[] = []): Promise<number> {
    const remove = `delete from ${this.#name} where document_id = any($1) and id not in (select unnest($2::text[]))`;
    return this.#count(remove, documents, kept);
  }

  /** Says how many rows were new or other than before. A row's text never changes, so its vector holds. */
  upsert(rows: Row[]): Promise<number> {
    const names = this.state.model ? [...NAMES, 'embedding'] : NAMES;
    const [own, proposed] = ['own', 'excluded'].map((row) => NAMES.map((name) => `${row}.${name}`));
    return this.#count(
      `insert into ${this.#name} as own (${names}) select ${names} from json_populate_recordset(null::${this.#name}, $1)
      on conflict (id) do update set (${NAMES}) = (${proposed}) where (${own}) is distinct from (${proposed})`,
      asJson(rows),
    );
  }

  withoutVectors(after: string, limit: number): Promise<Pick<Chunk, 'id' | 'text'>[]> {
    return this.#rows(
      `select id, text from ${this.#name} where embedding is null and id > $1 order by id limit $2`,
      after,
      limit,
    );
  }

  setVectors(rows: Pick<Row, 'id' | 'embedding'>[]): Promise<number> {
    const given = 'json_to_recordset($1) as given (id text, embedding vector)';
    return this.#count(
      `update ${this.#name} as own set embedding = given.embedding from ${given} where own.id = given.id`,
      asJson(rows),
    );
  }

  async #rows<Own>(sql: string, ...values: unknown[]): Promise<Own[]> {
    return (await this.#client.query(sql, values)).rows;
  }

  async #count(sql: string, ...values: unknown[]): Promise<number> {
    return (await this.#client.query(sql, values)).rowCount ?? 0;
  }
}
