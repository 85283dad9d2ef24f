import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { DatabaseSync } from '@photostructure/sqlite';
import { CorpusLockedError, isNoDatabase, messageOf } from '../errors.ts';
import type { Layout } from './layout.ts';

/** Long enough for two runs that start together to settle which one goes on. */
const WAIT_MS = 250;

/**
 * Makes this process the corpus's one writer, until it calls the result or dies. The lock is an open
 * SQLite transaction: the system ends it with the process, so it neither expires nor goes stale.
 */
export function lockCorpus(layout: Layout, command: string, onDamage?: () => void): () => void {
  mkdirSync(layout.root, { recursive: true });
  const database = new DatabaseSync(layout.lock, { timeout: WAIT_MS });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    writeFileSync(
      layout.lockHolder,
      `${command}, pid ${process.pid} on ${hostname()}, since ${new Date().toISOString()}`,
    );
  } catch (error) {
    database.close();
    if (onDamage && isNoDatabase(error)) {
      // The file holds no data. It is emptied and not replaced, so that all who lock it lock the same file.
      truncateSync(layout.lock);
      onDamage();
      return lockCorpus(layout, command);
    }
    if (!/database is locked/.test(messageOf(error))) throw error;
    const holder = existsSync(layout.lockHolder) ? readFileSync(layout.lockHolder, 'utf8') : 'just starting';
    throw new CorpusLockedError(`Another run holds ${layout.root} (${holder}). Try again when it has ended.`);
  }
  return () => {
    rmSync(layout.lockHolder, { force: true });
    database.close();
  };
}
