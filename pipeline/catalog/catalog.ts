import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { openReadOnly } from '../corpus/files/database.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { removeStore, Store } from '../corpus/files/store.ts';
import { type Part, PartReader } from '../corpus/records/parts.ts';
import type { Run } from '../corpus/run/context.ts';
import { VERSION } from '../corpus/version.ts';
import { SCHEMA } from './schema.ts';

/** WAL lets programs read during a run. What `forget` deletes is overwritten. */
const PRAGMAS = `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -49152; PRAGMA wal_autocheckpoint = 16384; PRAGMA secure_delete = ON`;

/** What every stage after the crawl is a function of. */
export interface CatalogRun extends Run {
  catalog: Catalog;
  /** The stages are trying out the page list that the crawl proposes. */
  proposed?: boolean;
}

function openWriter(path: string): DatabaseSyncInstance {
  const database = new DatabaseSync(path, { timeout: 10_000 });
  try {
    database.exec(PRAGMAS);
    if (!database.prepare('select 1 from sqlite_master').get()) database.exec(`begin; ${SCHEMA} commit`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** `catalog.db`: all that is known of the corpus's texts. See schema.ts. */
export class Catalog extends Store {
  readonly layout: Layout;
  readonly #isReadOnly: boolean;

  constructor(layout: Layout, readOnly?: DatabaseSyncInstance) {
    super(layout.catalog, () => readOnly ?? openWriter(layout.catalog));
    this.layout = layout;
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
      this.rollBack();
    }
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

  override close(): void {
    super.close(!this.#isReadOnly);
  }

  /** The next use makes an empty one. */
  remove(): void {
    this.close();
    removeStore(this.path);
  }
}
