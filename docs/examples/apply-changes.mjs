// Keeps a full-text index in step with a corpus: node apply-changes.mjs CORPUS INDEX.db
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from '@photostructure/sqlite'; // On Node 24, 'node:sqlite' does the same.

const [corpus, path] = process.argv.slice(2);
const index = new DatabaseSync(path);
index.exec(`
  CREATE TABLE IF NOT EXISTS applied (number INTEGER PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS ids (row INTEGER PRIMARY KEY, id TEXT UNIQUE);
  CREATE VIRTUAL TABLE IF NOT EXISTS documents USING fts5(url UNINDEXED, title, text);
`);
const rowOf = index.prepare('INSERT INTO ids (id) VALUES (?) ON CONFLICT DO UPDATE SET id = id RETURNING row');
const remove = index.prepare('DELETE FROM documents WHERE rowid = ?');
const insert = index.prepare('INSERT INTO documents (rowid, url, title, text) VALUES (?, ?, ?, ?)');

const { last } = index.prepare('SELECT coalesce(max(number), 0) AS last FROM applied').get();
const due = readdirSync(join(corpus, 'changes'))
  .filter((name) => /^\d+\.jsonl$/.test(name))
  .map((name) => ({ name, number: Number.parseInt(name, 10) }))
  .filter(({ number }) => number > last)
  .sort((a, b) => a.number - b.number);

for (const { name, number } of due) {
  // A file and the note that it was applied go in together, so this can be killed at any point.
  index.exec('BEGIN');
  for await (const line of createInterface({ input: createReadStream(join(corpus, 'changes', name)) })) {
    const change = JSON.parse(line);
    const { row } = rowOf.get(change.id);
    remove.run(row);
    if (change.op === 'upsert') insert.run(row, change.url, change.title, change.text);
  }
  index.prepare('INSERT INTO applied VALUES (?)').run(number);
  index.exec('COMMIT');
  console.log(`Applied ${name}`);
}
index.close();
