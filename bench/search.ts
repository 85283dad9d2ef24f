// How well and how fast search answers, beside plain BM25 on the same chunks. Name the parts to run, or none for all.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { DatabaseSync } from '@photostructure/sqlite';
import { type Chunk, openSearch, readChunks } from '../pipeline/index.ts';
import { stopWordsOf } from '../pipeline/search/words/languages.ts';
import { corpusmill, type Measured, median, runParts, scratch, show } from './support/measure.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { chunks: { type: 'string', default: '150000' }, keep: { type: 'string' } },
});
/** `--keep DIR` spares a later run the ingesting. */
const home = values.keep ? resolve(values.keep) : scratch();

const DOCS = '/usr/share/doc';
const MANUALS = {
  'postgresql-doc-15': 'postgresql-doc-15/html',
  'python3.11-doc': 'python3.11/html',
  'python-django-doc': 'python-django-doc/html',
  'sqlite3-doc': 'sqlite3',
  'git-doc': 'git-doc',
  'apache2-doc': 'apache2-doc/manual/en',
  'r-doc-html': 'r-doc-html/manual',
  'libeigen3-doc': 'libeigen3-dev/html',
  'debian-handbook': 'debian-handbook/html/en-US',
  'rust-doc': 'rust-doc/html/book',
};
const FLAGS = ['--purpose', 'rag', '--chunk', '512', '--format', 'none', '--changes', 'off'];

/** A model wrote these from the pages, and saw no ranking. `pages` are those that answer, under /usr/share/doc. */
const QUESTIONS: { question: string; pages: string[] }[] = readFileSync(
  new URL('search-questions.jsonl', import.meta.url),
  'utf8',
)
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

type Ask = (question: string) => Promise<Pick<Chunk, 'url' | 'text'>[]>;

async function corpusOf(name: string, ingest: (folder: string) => Promise<string[]>): Promise<string> {
  const folder = join(home, name);
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, 'corpus/report.html')))
    await corpusmill(['ingest', ...(await ingest(folder)), ...FLAGS], folder);
  return folder;
}

const manuals = (): Promise<string> =>
  corpusOf('manuals', async () => {
    const folders = Object.values(MANUALS).map((folder) => join(DOCS, folder));
    if (!folders.every(existsSync)) throw new Error(`First run: apt-get install ${Object.keys(MANUALS).join(' ')}`);
    // R's pages are links that lead out of their folder, which a walk passes over.
    const ofR = join(DOCS, MANUALS['r-doc-html']);
    return [...folders, ...readdirSync(ofR).map((name) => join(ofR, name)), '--include', '*.html'];
  });

/** FTS5 with Porter's stems, the words joined by OR, no stop words, and the headings at twice the weight. */
async function plainBm25(folder: string): Promise<Ask> {
  const database = new DatabaseSync(join(scratch(), 'plain.db'));
  database.exec(`create virtual table chunks using fts5(url unindexed, head, text, tokenize = porter); begin`);
  const insert = database.prepare('insert into chunks values (?, ?, ?)');
  for await (const { url, title, headings, text } of readChunks(join(folder, 'corpus')))
    insert.run(url, [title, ...headings].join(' '), text);
  database.exec("insert into chunks (chunks, rank) values ('rank', 'bm25(0, 2, 1)'); commit");
  const best = database.prepare('select url, text from chunks where chunks match ? order by rank limit 10');
  return async (question) => {
    const words = (question.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter(
      (word) => !stopWordsOf('en').has(word),
    );
    return best.all(words.map((word) => `"${word}"`).join(' OR ')) as Chunk[];
  };
}

async function withRankers(folder: string, hasPeer: boolean, report: (ask: Ask) => Promise<string>): Promise<void> {
  const index = await openSearch(join(folder, 'corpus'));
  console.log(`corpusmill: ${await report((question) => index.search(question))}`);
  await index.close();
  if (hasPeer) console.log(`Plain BM25: ${await report(await plainBm25(folder))}`);
}

async function questions(): Promise<void> {
  await withRankers(await manuals(), true, async (ask) => {
    const ranks: number[] = [];
    for (const { question, pages } of QUESTIONS) {
      const hits = await ask(question);
      ranks.push(hits.findIndex(({ url }) => pages.some((page) => url.split('#')[0].endsWith(`/${page}`))) + 1);
    }
    const within = (most: number): string =>
      (ranks.filter((rank) => rank > 0 && rank <= most).length / ranks.length).toFixed(2);
    return `hit@1 ${within(1)}, hit@5 ${within(5)}, hit@10 ${within(10)}`;
  });
}

const SECTIONS = 10;

/** Each section is a chunk of the manuals with a number of its own. So the words are as frequent as in real text. */
async function writeDocuments(folder: string, chunks: number): Promise<string[]> {
  const texts: string[] = [];
  for await (const { text, token_count } of readChunks(join(await manuals(), 'corpus')))
    if (token_count > 140 && token_count < 490 && !text.includes('\n#')) texts.push(text.replace(/^#+ /, ''));
  const section = (number: number): string => `## Part ${number}\n\n${texts[number % texts.length]}`;
  mkdirSync(join(folder, 'documents'), { recursive: true });
  for (let first = 0; first < chunks; first += SECTIONS) {
    const sections = Array.from({ length: SECTIONS }, (_, at) => section(first + at));
    writeFileSync(join(folder, 'documents', `${first}.md`), sections.join('\n\n'));
  }
  return ['documents', '--dedup', 'off'];
}

async function speed(): Promise<void> {
  const folder = await corpusOf(values.chunks, (own) => writeDocuments(own, Number(values.chunks)));
  const index = join(folder, 'corpus/search.db');
  if (!existsSync(index)) {
    const built = await corpusmill(['search', 'index'], folder);
    show('Building the index', built, `${(statSync(index).size / 2 ** 20).toFixed(0)} MiB on disk`);
  }
  const { chunks } = JSON.parse(readFileSync(join(folder, 'corpus/export/manifest.json'), 'utf8')).counts;
  const commands: Measured<unknown>[] = [];
  for (const { question } of QUESTIONS.filter((_, at) => at % 10 === 0))
    commands.push(await corpusmill(['search', question], folder));
  show(`The command, on ${chunks} chunks`, median(commands));
  await withRankers(folder, chunks < 500_000, async (ask) => {
    const times: number[] = [];
    for (const { question } of QUESTIONS) {
      const start = performance.now();
      await ask(question);
      times.push(performance.now() - start);
    }
    const [middle, slow] = [0.5, 0.95].map((share) =>
      times.sort((a, b) => a - b)[Math.floor(times.length * share)].toFixed(1),
    );
    return `a query takes ${middle} ms in the median, and 95% take under ${slow} ms`;
  });
}

await runParts({ questions, speed }, positionals);
