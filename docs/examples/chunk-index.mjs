// Keeps a full-text index of a corpus's chunks in step, and answers a question from it:
// node chunk-index.mjs CORPUS INDEX.db [QUESTION]
import { DatabaseSync } from '@photostructure/sqlite'; // On Node 24, 'node:sqlite' does the same.
import { HistoryError, readChanges } from 'corpusmill';

const CHANGES_IN_TRANSACTION = 1000;

/** Call your embedding model here, and return its vector as a Float32Array. */
async function embed(_text) {
  return null;
}

const [corpus, path, question] = process.argv.slice(2);
const index = new DatabaseSync(path);
index.exec(`
  CREATE TABLE IF NOT EXISTS progress (row INTEGER PRIMARY KEY, cursor TEXT);
  CREATE TABLE IF NOT EXISTS chunks (row INTEGER PRIMARY KEY, id TEXT UNIQUE, url TEXT, embedding BLOB);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(path, text, tokenize = porter);
`);
const removeChunk = index.prepare('DELETE FROM chunks WHERE id = ? RETURNING row');
const removeWords = index.prepare('DELETE FROM words WHERE rowid = ?');
const addChunk = index.prepare('INSERT INTO chunks (id, url, embedding) VALUES (?, ?, ?) RETURNING row');
const addWords = index.prepare('INSERT INTO words (rowid, path, text) VALUES (?, ?, ?)');
const saveCursor = index.prepare('REPLACE INTO progress VALUES (1, ?)');

async function apply({ op, id, url, title, headings, text }) {
  const old = removeChunk.get(id);
  if (old) removeWords.run(old.row);
  if (op === 'delete') return;
  // The path tells a model what the chunk is about, where its text does not.
  const path = [...new Set([title, ...headings])].filter(Boolean).join(' > ');
  const { row } = addChunk.get(id, url, await embed(`${path}\n\n${text}`));
  addWords.run(row, path, text);
}

const after = index.prepare('SELECT cursor FROM progress').get()?.cursor;
let applied = 0;
// Changes and their cursor go in together, so this can be killed at any point.
index.exec('BEGIN');
try {
  for await (const { cursor, change } of readChanges(corpus, { after, chunks: true })) {
    await apply(change);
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
console.error(`Changes applied: ${applied}`);

// In quotes, a word of the question cannot be taken for an operator.
const terms = question?.match(/[\p{L}\p{M}\p{N}]+/gu)?.map((word) => `"${word}"`);
if (terms) {
  const search = index.prepare(`
    SELECT url, path, text FROM words JOIN chunks ON row = words.rowid
    WHERE words MATCH ? ORDER BY rank LIMIT 3`);
  for (const hit of search.all(terms.join(' OR '))) console.log(JSON.stringify(hit));
}
index.close();
