// Opening the SQLite files of a corpus, which may be damaged, or lie where nothing can be written.

import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { codeOf, damagedFile, isNoDatabase, isReadOnly } from '../errors.ts';

type OpenOptions = { timeout?: number; allowExtension?: boolean };

const WAIT_MS = 10_000;

/** For the first statement on a file, which cannot itself be wrong. A damaged format number gives SQLite's generic code. */
export function hasNoSchema(error: unknown): boolean {
  return isNoDatabase(error) || codeOf(error) === 'SQLITE_ERROR';
}

function openAt(location: string, options: OpenOptions, pragmas = ''): DatabaseSyncInstance | null {
  const database = new DatabaseSync(location, { readOnly: true, timeout: WAIT_MS, ...options });
  try {
    database.exec(`${pragmas}; select 1 from sqlite_master limit 1`);
    return database;
  } catch (error) {
    database.close();
    if (hasNoSchema(error)) return null;
    throw error;
  }
}

/**
 * The library's `all` and `iterate` throw without SQLite's result code, and `get` throws with it. So this throws what the
 * query's first row throws, such as a sort that has no room. A later row fails only if the file cannot be read.
 */
export function explained(error: unknown, query: StatementSyncInstance, values: unknown[], path: string): Error {
  query.get(...values);
  return damagedFile(path, error);
}

/** Null if the file is no database. */
export function openReadOnly(path: string, options: OpenOptions = {}): DatabaseSyncInstance | null {
  const open = (location: string, pragmas?: string): DatabaseSyncInstance | null => openAt(location, options, pragmas);
  try {
    return open(path);
  } catch (error) {
    if (!isReadOnly(error)) throw error;
  }
  // A reader of a write-ahead log needs an index file beside it, and could not make one. So no writer has one either.
  const uri = pathToFileURL(path).href;
  if (!statSync(`${path}-wal`, { throwIfNoEntry: false })?.size) return open(`${uri}?immutable=1`);
  // `immutable` would pass over the commits in the log. In exclusive mode the index is kept in memory.
  const withoutLocks = process.platform === 'win32' ? 'win32-none' : 'unix-none';
  return open(`${uri}?vfs=${withoutLocks}`, 'PRAGMA locking_mode = EXCLUSIVE');
}
