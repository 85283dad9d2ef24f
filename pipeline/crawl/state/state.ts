import { CompiledQuery, type Expression, type ExpressionBuilder, type Kysely, type SqlBool, sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { type AttemptRow, COLUMNS, type Database, type PageRow, type Tables } from './schema.ts';

export type PageFilter = (eb: ExpressionBuilder<Database, 'pages'>) => Expression<SqlBool>;

export type KeyedTable = Exclude<keyof Tables, 'attempts'>;

/** The little that the databases need said differently. */
export interface Dialect {
  /** Stands for a statement's value, counted from 1. */
  placeholder(position: number): string;
  /** The expression that a table's unique index is on, for `on conflict`. */
  uniquely(table: KeyedTable, column: string): string;
  /** What an index sorts a URL by: the URL, or its start where the database cannot index a long one. */
  sortKey(url: Expression<string>): Expression<string>;
  /** The same for a column, in the definition of an index. */
  indexKey(column: string): string;
  /** The statements that have `action` done for each row of `pages` that an event meets, if `condition` holds. */
  trigger(event: 'insert' | 'update' | 'delete', condition: string, action: string): string[];
  /** The column types of a 64-bit integer, and of text that compares by its bytes. */
  integer: string;
  text: string;
  /** A value as this database can hold it. */
  storable(value: unknown): unknown;
  /** Makes a new transaction wait until no other is running. */
  awaitTurn(transaction: Kysely<Database>): Promise<unknown>;
}

/** An `or` of which each side can use an index of its own. */
export function matchingAny(filters: PageFilter[]): PageFilter {
  return (eb) => {
    const [first, ...others] = filters.map((filter) => eb.selectFrom('pages').select('url').where(filter));
    return eb('url', 'in', first.unionAll(others));
  };
}

const SCAN_ROWS = 2048;
const INSERT_ROWS = 128;
/** Writing a statement with thousands of placeholders takes as long as running it. */
const INSERTS = new LRUCache<string, string>({ max: 64 });

/** Cuts a list into lengths that are powers of two, so that few distinct statements need preparing. */
export function* batches<T>(items: readonly T[], most: number): Generator<T[]> {
  for (let start = 0; start < items.length; ) {
    const length = Math.min(most, 2 ** Math.floor(Math.log2(items.length - start)));
    yield items.slice(start, start + length);
    start += length;
  }
}

/** The crawl's memory. Every query is asynchronous, batched, and plain enough for SQLite and PostgreSQL. */
export class State {
  readonly db: Kysely<Database>;
  readonly dialect: Dialect;

  constructor(db: Kysely<Database>, dialect: Dialect) {
    this.db = db;
    this.dialect = dialect;
  }

  /** Transactions run one at a time, so a row may be read, changed and written back within one. */
  transaction<T>(work: (state: State) => Promise<T>): Promise<T> {
    if (this.db.isTransaction) return work(this);
    return this.db.transaction().execute(async (transaction) => {
      await this.dialect.awaitTurn(transaction);
      return work(new State(transaction, this.dialect));
    });
  }

  /** Does `work` in a transaction that is never committed. */
  async tryOut<T>(work: (state: State) => Promise<T>): Promise<T> {
    const transaction = await this.db.startTransaction().execute();
    try {
      await this.dialect.awaitTurn(transaction);
      return await work(new State(transaction, this.dialect));
    } finally {
      await transaction.rollback().execute();
    }
  }

  close(): Promise<void> {
    return this.db.destroy();
  }

  /** Rows by their keys. */
  async get<Name extends KeyedTable>(table: Name, keys: Iterable<string>): Promise<Map<string, Tables[Name]>> {
    const [key] = Object.keys(COLUMNS[table]);
    const found = new Map<string, Tables[Name]>();
    for (const batch of batches([...keys], 1024)) {
      const rows = await this.db
        .selectFrom(table as KeyedTable)
        .selectAll()
        .where(sql.ref(key), 'in', batch)
        .execute();
      for (const row of rows) found.set((row as Record<string, unknown>)[key] as string, row as Tables[Name]);
    }
    return found;
  }

  /** Inserts or replaces whole rows. No two may have one key. */
  async put<Name extends KeyedTable>(table: Name, rows: readonly Tables[Name][]): Promise<void> {
    const [key, ...others] = Object.keys(COLUMNS[table]);
    const update = others.map((column) => `"${column}" = excluded."${column}"`).join(', ');
    await this.#insert(table, rows, `on conflict (${this.dialect.uniquely(table, key)}) do update set ${update}`);
  }

  /** Kysely's builder makes an object for each value, which is most of the cost of a batch. */
  async #insert<Name extends keyof Tables>(table: Name, rows: readonly Tables[Name][], ending: string): Promise<void> {
    const all = Object.keys(COLUMNS[table]) as (keyof Tables[Name] & string)[];
    // Half of an ingested page's columns are null. For a few rows, leaving them out is not worth another statement.
    const columns = rows.length < INSERT_ROWS ? all : all.filter((column) => rows.some((row) => row[column] !== null));
    const { placeholder, storable } = this.dialect;
    const tuple = (_: unknown, row: number): string =>
      `(${columns.map((_, column) => placeholder(row * columns.length + column + 1)).join(',')})`;
    for (const batch of batches(rows, INSERT_ROWS)) {
      const values: unknown[] = [];
      for (const row of batch) for (const column of columns) values.push(storable(row[column]));
      const start = `insert into "${table}" ("${columns.join('","')}") values`;
      const key = `${placeholder(1)} ${start} ${batch.length} ${ending}`;
      const text = INSERTS.get(key) ?? `${start} ${batch.map(tuple).join(',')} ${ending}`;
      INSERTS.set(key, text);
      await this.db.executeQuery(CompiledQuery.raw(text, values));
    }
  }

  async meta(name: string): Promise<string | undefined> {
    return (await this.get('meta', [name])).get(name)?.value;
  }

  setMeta(name: string, value: string): Promise<void> {
    return this.put('meta', [{ name, value }]);
  }

  /** The number of the run under way. It advances when a run completes, so a resumed run keeps its number. */
  async runNumber(): Promise<number> {
    return Number((await this.meta('run')) ?? 1);
  }

  /** For copying a state. New attempts get their numbers from `addAttempts`. */
  putAttempts(attempts: readonly Tables['attempts'][]): Promise<void> {
    return this.#insert('attempts', attempts, '');
  }

  async addAttempts(attempts: readonly AttemptRow[]): Promise<void> {
    if (attempts.length === 0) return;
    const before = Number((await this.meta('attempts')) ?? 0);
    await this.putAttempts(attempts.map((attempt, index) => ({ ...attempt, number: before + index + 1 })));
    await this.setMeta('attempts', String(before + attempts.length));
  }

  attemptsOf(url: string): Promise<(AttemptRow & { number: number })[]> {
    return this.db.selectFrom('attempts').selectAll().where('url', '=', url).orderBy('number').execute();
  }

  async countPages(filter: PageFilter): Promise<number> {
    const { count } = await this.db
      .selectFrom('pages')
      .select((eb) => eb.fn.countAll().as('count'))
      .where(filter)
      .executeTakeFirstOrThrow();
    return Number(count);
  }

  async hasPage(filter: PageFilter): Promise<boolean> {
    return (await this.db.selectFrom('pages').select('url').where(filter).limit(1).executeTakeFirst()) !== undefined;
  }

  async updatePages(filter: PageFilter, change: Partial<PageRow>): Promise<void> {
    await this.db.updateTable('pages').set(change).where(filter).execute();
  }

  /** The first matching pages after a URL. */
  pagesAfter(after: string, filter: PageFilter, limit: number): Promise<PageRow[]> {
    const { sortKey } = this.dialect;
    return this.db
      .selectFrom('pages')
      .selectAll()
      .where(filter)
      .where('url', '>', after)
      .where(sortKey(sql.ref('url')), '>=', sortKey(sql.val(after)))
      .orderBy(sortKey(sql.ref('url')))
      .orderBy('url')
      .limit(limit)
      .execute();
  }

  /** Matching pages in batches, by URL. The caller may write between batches. */
  async *scanPages(filter: PageFilter): AsyncGenerator<PageRow[]> {
    for (let after = ''; ; ) {
      const rows = await this.pagesAfter(after, filter, SCAN_ROWS);
      if (rows.length > 0) yield rows;
      if (rows.length < SCAN_ROWS) return;
      after = rows[rows.length - 1].url;
    }
  }

  /** Applies a change that SQL cannot express to each matching page. Null leaves a page as it is. */
  async revisePages(filter: PageFilter, revise: (page: PageRow) => Partial<PageRow> | null): Promise<void> {
    for await (const pages of this.scanPages(filter)) {
      const urls = pages.filter((page) => revise(page) !== null).map((page) => page.url);
      if (urls.length === 0) continue;
      await this.transaction(async (state) => {
        const current = [...(await state.get('pages', urls)).values()];
        await state.put(
          'pages',
          current.map((page) => ({ ...page, ...revise(page) })),
        );
      });
    }
  }

  /** The pages of these files. */
  cameFrom(sources: string[]): PageFilter {
    const { sortKey } = this.dialect;
    const keys = sources.map((source) => sortKey(sql.val(source)));
    return (eb) => eb('source', 'in', sources).and(sortKey(sql.ref('source')), 'in', keys);
  }

  /** The pages within the container at a `file:` URL. That is a file on disk, or a member of one: `file:a.zip/b.eml`. */
  heldBy(url: string): PageFilter {
    const outer = [...url.matchAll(/\//g)].map(({ index }) => url.slice(0, index));
    const start = sql`substr(url, 1, ${sql.lit([...url].length + 1)})`;
    // A row or record with a URL of its own has the member's path at the end of its place.
    const isPlacedIn = (source: string): Expression<SqlBool> =>
      sql`(source = ${source} and replace(place || '/', ${`&in=${url.slice(source.length)}/`}, '') != place || '/')`;
    return (eb) =>
      eb.and([
        this.cameFrom([url, ...outer])(eb),
        eb('url', '!=', url),
        eb.or([eb('source', '=', url), eb(start, 'in', [`${url}/`, `${url}?`]), ...outer.map(isPlacedIn)]),
      ]);
  }

  /** A file is read only when its stamp differs. This clears the stamps of the files that these pages came from. */
  async rereadFiles(pages: Pick<PageRow, 'source'>[]): Promise<void> {
    for (const urls of batches([...new Set(pages.flatMap(({ source }) => source ?? []))], 1024))
      await this.db.updateTable('files').set({ stamp: null }).where('url', 'in', urls).execute();
  }

  /** Hides all of the frontier but its errands, from every worker of a cluster too, or shows it again. */
  showOnlyErrands(only: boolean): Promise<void> {
    return this.setMeta('only errands', String(only));
  }

  async #frontier(): Promise<PageFilter> {
    const onlyErrands = (await this.meta('only errands')) === 'true';
    return (eb) => eb.and([eb('queued', 'is not', null), ...(onlyErrands ? [eb('priority', '<', 0)] : [])]);
  }

  /** The host queues that have queued pages, most urgent first. */
  async busyHostQueues(): Promise<string[]> {
    const rows = await this.db
      .selectFrom('pages')
      .select('host_queue')
      .where(await this.#frontier())
      .groupBy('host_queue')
      .orderBy((eb) => eb.fn.min('priority'))
      .orderBy((eb) => eb.fn.min('queued'))
      .orderBy('host_queue')
      .execute();
    return rows.map((row) => row.host_queue);
  }

  /** The head of a host queue: by priority, then longest due, then breadth first. */
  async headOfHostQueue(hostQueue: string, limit: number): Promise<PageRow[]> {
    return this.db
      .selectFrom('pages')
      .selectAll()
      .where('host_queue', '=', hostQueue)
      .where(await this.#frontier())
      .orderBy('priority')
      .orderBy('queued')
      .orderBy('depth')
      .limit(limit)
      .execute();
  }
}
