// Keeps a full-text index of a corpus's chunks in step, and answers a question from it:
// node chunk-index.mjs CORPUS INDEX.db [QUESTION]
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from '@photostructure/sqlite'; // On Node 24, 'node:sqlite' does the same.

/** Call your embedding model here, and return its vector as a Float32Array. */
async function embed(_text) {
  return null;
}

const [corpus, path, question] = process.argv.slice(2);
const index = new DatabaseSync(path);
index.exec(`
  CREATE TABLE IF NOT EXISTS applied (number INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS chunks (row INTEGER PRIMARY KEY, id TEXT UNIQUE, url TEXT, embedding BLOB);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(path, text, tokenize = porter);
`);
const removeChunk = index.prepare('DELETE FROM chunks WHERE id = ? RETURNING row');
const removeWords = index.prepare('DELETE FROM words WHERE rowid = ?');
const addChunk = index.prepare('INSERT INTO chunks (id, url, embedding) VALUES (?, ?, ?) RETURNING row');
const addWords = index.prepare('INSERT INTO words (rowid, path, text) VALUES (?, ?, ?)');

const folder = join(corpus, 'changes', 'chunks');
const { last } = index.prepare('SELECT coalesce(max(number), 0) AS last FROM applied').get();
const due = readdirSync(folder)
  .filter((name) => /^\d+\.jsonl$/.test(name))
  .map((name) => ({ name, number: Number.parseInt(name, 10) }))
  .filter(({ number }) => number > last)
  .sort((a, b) => a.number - b.number);

for (const { name, number } of due) {
  // A file and the note that it was applied go in together, so this can be killed at any point.
  index.exec('BEGIN');
  for await (const line of createInterface({ input: createReadStream(join(folder, name)) })) {
    const { op, id, url, title, headings, text } = JSON.parse(line);
    const old = removeChunk.get(id);
    if (old) removeWords.run(old.row);
    if (op === 'delete') continue;
    // The path tells a model what the chunk is about, where its text does not.
    const path = [...new Set([title, ...headings])].filter(Boolean).join(' > ');
    const { row } = addChunk.get(id, url, await embed(`${path}\n\n${text}`));
    addWords.run(row, path, text);
  }
  index.prepare('INSERT INTO applied VALUES (?)').run(number);
  index.exec('COMMIT');
  console.error(`Applied ${name}`);
}

// In quotes, a word of the question cannot be taken for an operator.
const terms = question?.match(/[\p{L}\p{M}\p{N}]+/gu)?.map((word) => `"${word}"`);
if (terms) {
  const search = index.prepare(`
    SELECT url, path, text FROM words JOIN chunks ON row = words.rowid
    WHERE words MATCH ? ORDER BY rank LIMIT 3`);
  for (const hit of search.all(terms.join(' OR '))) console.log(JSON.stringify(hit));
}
index.close();
