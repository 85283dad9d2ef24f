// Keeps a full-text index in step with a corpus: node apply-changes.mjs CORPUS INDEX.db
import { DatabaseSync } from '@photostructure/sqlite'; // On Node 24, 'node:sqlite' does the same.
import { HistoryError, readChanges } from 'corpusmill';

const CHANGES_IN_TRANSACTION = 1000;

const [corpus, path] = process.argv.slice(2);
const index = new DatabaseSync(path);
index.exec(`
  CREATE TABLE IF NOT EXISTS progress (row INTEGER PRIMARY KEY, cursor TEXT);
  CREATE TABLE IF NOT EXISTS ids (row INTEGER PRIMARY KEY, id TEXT UNIQUE);
  CREATE VIRTUAL TABLE IF NOT EXISTS documents USING fts5(url UNINDEXED, title, text);
`);
const rowOf = index.prepare('INSERT INTO ids (id) VALUES (?) ON CONFLICT DO UPDATE SET id = id RETURNING row');
const remove = index.prepare('DELETE FROM documents WHERE rowid = ?');
const insert = index.prepare('INSERT INTO documents (rowid, url, title, text) VALUES (?, ?, ?, ?)');
const saveCursor = index.prepare('REPLACE INTO progress VALUES (1, ?)');

function apply({ op, id, url, title, text }) {
  const { row } = rowOf.get(id);
  remove.run(row);
  if (op === 'upsert') insert.run(row, url, title, text);
}

const after = index.prepare('SELECT cursor FROM progress').get()?.cursor;
let applied = 0;
// Changes and their cursor go in together, so this can be killed at any point.
index.exec('BEGIN');
try {
  for await (const { cursor, change } of readChanges(corpus, { after })) {
    apply(change);
    saveCursor.run(cursor);
    if (++applied % CHANGES_IN_TRANSACTION === 0) index.exec('COMMIT; BEGIN');
  }
} catch (error) {
  if (!(error instanceof HistoryError)) throw error;
  console.error(`The history of ${corpus} does not continue where ${path} stands, as after restoring a backup.`);
  console.error(`Delete ${path} and run this again.`);
  process.exit(1);
}
index.exec('COMMIT');
console.log(`Changes applied: ${applied}`);
index.close();
