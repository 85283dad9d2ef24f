// Brings `search.db` in step with the change log. One transaction does it, so a search sees a night whole or not at all.

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Catalog } from '../catalog/catalog.ts';
import { openLog } from '../catalog/log.ts';
import { codeOf, isDamage, messageOf } from '../corpus/errors.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { removeStore, Store } from '../corpus/files/store.ts';
import type { Run } from '../corpus/run/context.ts';
import type { Cursor, Follower } from './follow.ts';
import { continues, endOfLog, follow, strangers } from './follow.ts';
import { LEVELS } from './impacts.ts';
import type { DocumentRow } from './schema.ts';
import { indexVersion, keyOf, SCHEMA } from './schema.ts';
import type { Indexed } from './tasks.ts';

const PRAGMAS =
  'PRAGMA page_size = 8192; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; PRAGMA secure_delete = ON';
const RETRY_MS = 100;

/** What `settings` holds under `state`, once the index is built. */
export interface IndexState {
  version: string;
  cursor: Cursor;
  /** Differs once any chunk has come or gone. */
  contents: string;
}

function openWriter({ search }: Layout): Store {
  return new Store(search, () => new DatabaseSync(search, { timeout: RETRY_MS }));
}

/** Tries a statement until nobody else is in its way. */
async function whenFree({ signal, emit }: Pick<Run, 'signal' | 'emit'>, attempt: () => boolean): Promise<void> {
  for (let tries = 0; ; tries++) {
    try {
      if (attempt()) return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    }
    if (tries === 10)
      emit({
        type: 'notice',
        code: 'indexing',
        message: 'Waiting for another command that is using the search index.',
      });
    await setTimeout(RETRY_MS, undefined, { signal });
  }
}

function count(
  index: Store,
  { source, language, chunks }: Pick<DocumentRow, 'source' | 'language' | 'chunks'>,
  sign: number,
): void {
  index.run(
    `insert into totals values (?, ?, ?, ?) on conflict do update
    set documents = documents + excluded.documents, chunks = chunks + excluded.chunks`,
    ...[source, language ?? '', sign, sign * chunks],
  );
}

function remove(index: Store, id: string): boolean {
  const document = index.get<DocumentRow>('select * from documents where document_id = ?', id);
  if (!document) return false;
  const keys = [keyOf(document.number, 0), keyOf(document.number + 1, -1)];
  index.run('delete from terms where rowid between ? and ?', keys[0] * LEVELS, (keys[1] + 1) * LEVELS - 1);
  index.run('delete from chunks where key between ? and ?', ...keys);
  index.run('delete from documents where number = ?', document.number);
  count(index, document, -1);
  return true;
}

/** Row by row: a statement of several would make FTS5 write out the terms that it has gathered. */
function add(index: Store, { id, url, stamp, isListing, chunks, entries }: Indexed): void {
  if (chunks.length === 0) return;
  const [{ title, language, source, published, content_type }] = chunks;
  const number = (index.value<number>('select max(number) from documents') ?? 0) + 1;
  const document = {
    number,
    document_id: id,
    url,
    stamp,
    chunks: chunks.length,
    title,
    language,
    source,
    published,
    content_type,
    listing: Number(isListing),
  };
  index.run(
    'insert into documents values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    ...Object.values(document satisfies DocumentRow),
  );
  count(index, document, 1);
  for (const [place, chunk] of chunks.entries()) {
    const { passage, hash, levels } = entries[place];
    const key = keyOf(number, place);
    const own = [chunk.token_count, chunk.id, chunk.url.slice(url.length), JSON.stringify(chunk.headings), chunk.text];
    index.run('insert into chunks values (?, ?, ?, ?, ?, ?, ?, ?)', key, passage, hash, ...own);
    for (const [level, terms] of levels.entries())
      if (terms) index.run('insert into terms (rowid, words) values (?, ?)', key * LEVELS + level, terms);
  }
}

async function applyLog(index: Store, follower: Follower, before?: IndexState): Promise<void> {
  const { catalog } = follower;
  const cursor = continues(catalog, before?.cursor) ? before.cursor : null;
  const state = { version: indexVersion(), cursor: endOfLog(catalog), contents: before?.contents ?? '' };
  if (cursor?.commit === state.cursor.commit) return;
  let [hasRemoved, hasAdded] = [false, false];
  const removeAll = (ids: string[]): void => {
    for (const id of ids) hasRemoved = remove(index, id) || hasRemoved;
  };
  if (!cursor)
    removeAll(
      strangers(
        catalog,
        index.all<DocumentRow>('select document_id from documents').map((row) => row.document_id),
      ),
    );
  const stampOf = (id: string): string | undefined =>
    index.value('select stamp from documents where document_id = ?', id);
  for await (const { removed, documents } of follow<Indexed>(follower, { name: 'index', cursor, stampOf })) {
    removeAll([...removed, ...(before ? documents.map(({ id }) => id) : [])]);
    for (const document of documents) add(index, document);
    hasAdded ||= documents.length > 0;
  }
  index.run('delete from totals where documents = 0');
  if (hasRemoved) index.set('holds removed terms', true);
  if (hasRemoved || hasAdded) state.contents = randomBytes(6).toString('hex');
  index.set('state', state);
}

/** FTS5 only marks what is deleted, until it merges that part of the index. What is erased or masked must go now. */
function scrub(index: Store, erasures: string): void {
  if (!index.set('erasures', erasures) || !index.setting('holds removed terms')) return;
  index.exec("insert into terms (terms) values ('optimize')");
  index.set('holds removed terms', false);
}

export interface Update {
  /** Whether to wait for another command that is writing. Otherwise that is an SQLITE_BUSY. */
  waits: boolean;
  /** Differs once a text has been erased or masked. Only a run knows it. */
  erasures?: string;
}

export type Indexer = Omit<Follower, 'catalog'> & Pick<Run, 'layout'>;

/** False if the file must be made anew. */
async function tryUpdate(indexer: Indexer, { waits, erasures }: Update): Promise<boolean> {
  const index = openWriter(indexer.layout);
  let catalog: Catalog | undefined;
  try {
    const begin = (): boolean => {
      index.exec(`${PRAGMAS}; begin immediate`);
      return true;
    };
    await (waits ? whenFree(indexer, begin) : begin());
    const isNew = !index.get('select 1 from sqlite_master');
    // It was emptied, and those who have it open still take it for what it was.
    if (isNew && existsSync(`${index.path}-shm`)) return false;
    if (isNew) index.exec(SCHEMA);
    const before = index.setting<IndexState>('state');
    if (!isNew && before?.version !== indexVersion()) return false;
    // Taken under the lock, so that nothing older is written after a run has brought the index up to date.
    catalog = openLog(indexer.layout);
    // Others look into the file for a moment, and that must not fail a write.
    index.exec('PRAGMA busy_timeout = 10000');
    await applyLog(index, { ...indexer, catalog }, before);
    if (erasures !== undefined) scrub(index, erasures);
    // The first build goes straight into the file. From then on, a write-ahead log lets others search meanwhile.
    index.exec('commit; PRAGMA journal_mode = WAL');
    // The file has the old pages for as long as the new ones are in that log.
    const checkpoint = (): boolean => index.value('PRAGMA wal_checkpoint(TRUNCATE)') === 0;
    if (erasures !== undefined) await whenFree(indexer, checkpoint);
    return true;
  } finally {
    catalog?.close();
    index.close();
  }
}

/** An index that is damaged, or of another version, is made anew. */
export async function updateIndex(indexer: Indexer, update: Update): Promise<void> {
  const { layout, emit } = indexer;
  try {
    if (await tryUpdate(indexer, update)) return;
  } catch (error) {
    if (!isDamage(error) && codeOf(error) !== 'SQLITE_ERROR') throw error;
    emit({ type: 'notice', code: 'mended', message: `${layout.search} is made anew (${messageOf(error)}).` });
  }
  removeStore(layout.search);
  await tryUpdate(indexer, { ...update, waits: true });
}
