// Cuts four real manuals into chunks and checks their citations. Then edits their pages at random, and counts what an
// index must embed again: with our chunks, with whole documents, and with LangChain's splitter.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { documentId } from '../pipeline/corpus/records/document.ts';
import { decodeText } from '../pipeline/corpus/records/raw-page.ts';
import { loadTokenizer } from '../pipeline/corpus/tokens/load.ts';
import { cutDocument } from '../pipeline/export/chunks/cut.ts';
import { hashOf } from '../pipeline/export/chunks/pieces.ts';
import { extractHtml } from '../pipeline/extract/html/chain.ts';
import { OPTIONS } from '../pipeline/options/declarations.ts';
import { checkCitations } from './support/anchors.ts';
import { measure, scratch } from './support/measure.ts';
import { nodePeer } from './support/peers.ts';

const DOCS = '/usr/share/doc';
const MAX_MEAN_UPSERTS = 2;
/** `sections` selects what each generator gives a section's anchor to. */
const MANUALS = [
  {
    name: 'PostgreSQL',
    debianPackage: 'postgresql-doc-15',
    folder: 'postgresql-doc-15/html',
    sections: 'div[class*=sect][id], div.chapter[id]',
  },
  {
    name: 'Django',
    debianPackage: 'python-django-doc',
    folder: 'python-django-doc/html',
    sections: 'section[id], div.section[id]',
  },
  {
    name: 'SQLite',
    debianPackage: 'sqlite3-doc',
    folder: 'sqlite3',
    sections: ':is(h1, h2, h3, h4)[id], a[name]:has(+ :is(h1, h2, h3, h4))',
  },
  {
    name: 'Eigen',
    debianPackage: 'libeigen3-doc',
    folder: 'libeigen3-dev/html',
    sections: ':is(h1, h2, h3) > a, a[id]:has(+ h2)',
  },
];
/** Views of source files, and indexes. */
const SKIP = /_source|-members|_modules|search|genindex/;

const { values } = parseArgs({
  options: {
    chunk: { type: 'string', default: '512' },
    edits: { type: 'string', default: '1000' },
    worst: { type: 'string', default: '0' },
  },
});
const missing = MANUALS.filter(({ folder }) => !existsSync(join(DOCS, folder)));
if (missing.length > 0) {
  console.error(`First run: apt-get install ${missing.map(({ debianPackage }) => debianPackage).join(' ')}`);
  console.error('usage: npm run bench -- chunks [--chunk N] [--edits N] [--worst N]');
  process.exit(2);
}
const size = { chunk: Number(values.chunk), chunkOverlap: 0 };
const count = await loadTokenizer({ key: 'o200k_base' });
const row = (name: string, ...cells: (string | number)[]): void =>
  console.log(name.padEnd(28) + cells.map((cell) => String(cell).padStart(15)).join(''));
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
let draws = 0;
const pick = <T>(items: readonly T[]): T => items[Math.floor((hashOf(`draw ${draws++}`) / 2 ** 32) * items.length)];

async function read(path: string, html: string) {
  const url = `https://manual.example/${encodeURI(path)}`;
  const options = { extractors: OPTIONS.extractors.default, minLength: OPTIONS.minLength.default, signposts: true };
  const { markdown, signposts = [] } = await extractHtml(html, url, options);
  const document = {
    id: documentId(url),
    url,
    title: null,
    language: null,
    markdown,
    published: null,
    content_type: 'text/html',
  };
  return { markdown, chunks: cutDocument(document, signposts, size, count) };
}

interface Paragraph {
  path: string;
  html: string;
  before: Awaited<ReturnType<typeof read>>;
  start: number;
  end: number;
}

/** Every paragraph of a manual is as likely to be edited as any other, so long pages are edited most. */
const paragraphs: Paragraph[][] = [];
row('', 'pages', 'chunks', 'mean tokens', 'with an anchor', 'unknown', 'elsewhere', 'missing');
for (const { name, folder, sections } of MANUALS) {
  const paths = readdirSync(join(DOCS, folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.html') && !SKIP.test(path) && existsSync(join(DOCS, folder, path)))
    .sort();
  const own: Paragraph[] = [];
  const pages = [];
  for (const path of paths) {
    const html = decodeText(readFileSync(join(DOCS, folder, path)), undefined);
    const before = await read(path, html);
    const { chunks } = before;
    pages.push({ tokens: chunks.map(({ token_count }) => token_count), ...checkCitations(html, chunks, sections) });
    for (const { 0: all, index } of html.matchAll(
      /<p(?: [^>]*)?>(?:(?!<\/?(?:p|div|pre|[uod]l|table|h\d)\b).){80,3000}<\/p>/gs,
    ))
      own.push({ path, html, before, start: index, end: index + all.length });
  }
  paragraphs.push(own);
  const tokens = pages.flatMap((page) => page.tokens);
  const faults = [
    pages.flatMap((page) => page.unknown),
    pages.flatMap((page) => page.elsewhere),
    pages.flatMap((page) => page.missing),
  ];
  const cited = sum(pages.map((page) => page.cited));
  row(
    name,
    pages.length,
    tokens.length,
    Math.round(sum(tokens) / tokens.length),
    cited,
    ...faults.map(({ length }) => length),
  );
  for (const { url, headings } of faults.flatMap((chunks) => chunks.slice(0, Number(values.worst))))
    console.log(`  ${url} ${JSON.stringify(headings)}`);
  if (faults.some(({ length }) => length > 0) || tokens.some((one) => one > size.chunk)) process.exitCode = 1;
}

const sourceOf = ({ html, start, end }: Paragraph): string => html.slice(start, end);
const EDITS: ((paragraph: string, other: string) => string)[] = [
  (paragraph, other) => {
    const places = [...paragraph.matchAll(/(?<= )[a-z]+(?= [^<>]*<)/g)];
    const words =
      other
        .replace(/<[^>]*>/g, '')
        .match(/\b[a-z]+\b/g)
        ?.slice(0, pick([1, 1, 3, 12])) ?? [];
    const { 0: word = '', index = 0 } = pick(places) ?? {};
    return word ? paragraph.slice(0, index) + words.join(' ') + paragraph.slice(index + word.length) : paragraph;
  },
  (paragraph, other) => paragraph + other.replace(/ (?:id|name)="[^"]*"/g, ''),
  () => '',
];

const versions: [before: string, after: string][] = [];
const ours: number[][] = [];
while (ours.length < Number(values.edits)) {
  const manual = paragraphs[ours.length % MANUALS.length];
  const paragraph = pick(manual);
  const { path, html, before, start, end } = paragraph;
  const edited = EDITS[ours.length % EDITS.length](sourceOf(paragraph), sourceOf(pick(manual)));
  const after = await read(path, html.slice(0, start) + edited + html.slice(end));
  if (before.markdown === after.markdown) continue;
  const known = new Set(before.chunks.map((chunk) => JSON.stringify(chunk)));
  ours.push(after.chunks.filter((chunk) => !known.has(JSON.stringify(chunk))).map(({ token_count }) => token_count));
  versions.push([before.markdown, after.markdown]);
}

const cwd = scratch();
writeFileSync(join(cwd, 'edits.json'), JSON.stringify(versions));
const peer = nodePeer('langchain.mjs', '@langchain/textsplitters', '@langchain/core', 'gpt-tokenizer');
const { result } = await measure<Record<'plain' | 'markdown', number[][]>>([...peer, 'edits.json', values.chunk], cwd);
const sides = {
  corpusmill: ours,
  'whole documents': versions.map(([, after]) => [count(after)]),
  LangChain: result.plain,
  'LangChain, for Markdown': result.markdown,
};
console.log();
row(`For each of ${ours.length} edits`, 'mean upserts', 'most upserts', 'mean tokens');
for (const [name, edits] of Object.entries(sides)) {
  const upserts = edits.map(({ length }) => length);
  row(
    name,
    (sum(upserts) / edits.length).toFixed(2),
    Math.max(...upserts),
    Math.round(sum(edits.flat()) / edits.length),
  );
}
console.log(`The targets: no fault in a citation, and a mean of at most ${MAX_MEAN_UPSERTS} upserts.`);
if (ours.flat().length / ours.length > MAX_MEAN_UPSERTS) process.exitCode = 1;
