import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { request as send } from 'node:http';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { LineReader } from '../../pipeline/corpus/files/members.ts';
import { withoutCoverage } from '../../pipeline/corpus/records/coverage.ts';
import { DAY_MS, systemClock } from '../../pipeline/corpus/run/clock.ts';
import { checkCorpus } from '../../pipeline/upkeep/check.ts';
import { compact } from '../../pipeline/upkeep/compact.ts';
import { forget } from '../../pipeline/upkeep/forget.ts';
import { why } from '../../pipeline/upkeep/inspect.ts';
import { inProcess, LOCAL, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

export const FLAGS = ['--allow-net', '127.0.0.0/8', '--fast', '--retries', '0'];
export const CRAWL_ONLY = { until: 'crawl' };
/** Makes every page due. */
export const ALL = { staleDays: 0, retryDays: 0 };
export const NO_CHANGES = { file: null, upserts: 0, deletes: 0 };

/** A workspace whose runs go by a clock that the test puts forward. */
export function nights() {
  const space = workspace();
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  return {
    ...space,
    clock,
    pass(days) {
      ahead += days * DAY_MS;
    },
    crawl: (urls, options) => space.crawl(urls, options, { clock }),
    recrawl: (options, request) => space.recrawl(options, { clock, ...request }),
    check: (options, request) =>
      checkCorpus({ corpus: space.corpus, options: { ...LOCAL, ...options }, clock, ...request }),
    forget: (...urls) => forget({ corpus: space.corpus, urls, clock, executor: inProcess }),
    compact: () => compact({ corpus: space.corpus, clock, executor: inProcess }),
    why: (url) => why(space.corpus, url),
    urls: () => Object.keys(timeless(space.documents())).sort(),
    entry: (url) => space.pages().find((entry) => entry.url === url),
  };
}

/** Names that do not look like a calendar or a counter: a, b, … z, ba, bb. */
export const letters = (number) =>
  number.toString(26).replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)));

/** A front page that links to `count` articles. */
export function articles(count) {
  const paths = Array.from({ length: count }, (_, number) => `/${letters(number)}`);
  return { '/': page('/', paths), ...Object.fromEntries(paths.map((path) => [path, page(path)])) };
}

export const xml = (body) => ({ headers: { 'content-type': 'application/xml' }, body });

/** Each entry is a URL, or a URL and its `lastmod`. */
export function sitemap(entries) {
  const items = entries
    .map((entry) => [entry].flat())
    .map(([url, date]) => `<url><loc>${url}</loc>${date ? `<lastmod>${date}</lastmod>` : ''}</url>`);
  return xml(`<urlset>${items.join('')}</urlset>`);
}

/** An HTTP proxy that passes every request to one site, whatever host it names. */
export function serveProxy(site) {
  return serveSite({
    '*'(request, response) {
      const { method, headers } = request;
      const { pathname, search } = new URL(request.url);
      send(site.url(pathname + search), { method, headers, agent: false }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ).end();
    },
  });
}

/** The pages that a site was asked for while `work` ran. */
export async function asked(site, work) {
  site.requests.length = 0;
  await work();
  return site.pages().sort();
}

/** Documents by URL, without what differs between two fetches of the same content. */
export function timeless(documents) {
  return Object.fromEntries(
    documents.map(({ op, fetched_at, warc_record_id, scores, ...rest }) => [
      rest.url,
      { ...rest, scores: withoutCoverage(scores ?? null) },
    ]),
  );
}

/** The last change file, as `op path` lines. */
export function lastChanges(space) {
  return space
    .changes()
    .at(-1)
    .map(({ op, url }) => `${op} ${url.replace(/^http:\/\/[^/]+/, '')}`)
    .sort();
}

/** What an index holds after all the change files. */
export function applied(space) {
  const index = new Map();
  for (const change of space.changes().flat()) {
    if (change.op === 'upsert') index.set(change.id, change);
    else index.delete(change.id);
  }
  return timeless([...index.values()]);
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

/** The files of a folder that hold a text, once inflated. */
export function filesWith(folder, text) {
  return filesIn(folder).filter((name) => inflated(join(folder, name)).includes(text));
}

function inflated(path) {
  if (path.endsWith('.lines')) {
    const [reader, lines] = [new LineReader(path.slice(0, -'.lines'.length), 'chunks'), []];
    try {
      for (;;) lines.push(reader.at(lines.length));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
    return Buffer.concat(lines);
  }
  const bytes = readFileSync(path);
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
}

const checksum = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');

export function checksums(folder) {
  // SQLite's index and its empty log hold nothing, and go whenever a closed database's statements are collected.
  const isEmptyLog = (name) => name.endsWith('-wal') && !statSync(join(folder, name), { throwIfNoEntry: false })?.size;
  const names = filesIn(folder).filter((name) => !name.endsWith('-shm') && !isEmptyLog(name));
  return Object.fromEntries(names.map((name) => [name, checksum(join(folder, name))]));
}

function overwrite(path) {
  const bytes = readFileSync(path);
  const middle = bytes.length >> 1;
  writeFileSync(
    path,
    bytes.map((byte, at) => (at >= middle && at < middle + 4 ? byte ^ 1 : byte)),
  );
}

/** What a full disk, a crash or a bad copy does to a file. */
export const DAMAGE = {
  empty: (path) => truncateSync(path, 0),
  'cut in half': (path) => truncateSync(path, statSync(path).size >> 1),
  overwritten: overwrite,
};

/** The shards and the change files, which are what a user's index is made from. */
export function published({ corpus }) {
  const shards = Object.entries(checksums(join(corpus, 'export'))).filter(([name]) => name.startsWith('documents'));
  return {
    ...Object.fromEntries(shards),
    ...(existsSync(join(corpus, 'changes')) && checksums(join(corpus, 'changes'))),
  };
}

/** A new workspace with some of a corpus's files. */
export function copyOf(space, names) {
  const copy = workspace();
  for (const name of names) cpSync(join(space.corpus, name), join(copy.corpus, name), { recursive: true });
  return copy;
}

export function expectWholeExport({ corpus }) {
  if (!existsSync(join(corpus, 'export'))) return;
  const { files } = JSON.parse(readFileSync(join(corpus, 'export/manifest.json'), 'utf8'));
  const shards = Object.entries(checksums(join(corpus, 'export'))).filter(([name]) => name.startsWith('documents'));
  expect(Object.fromEntries(shards)).toEqual(Object.fromEntries(files.map(({ name, sha256 }) => [name, sha256])));
}

export async function expectEqualToReplay(space) {
  const copy = copyOf(space, ['raw', 'corpus.json']);
  await copy.run('replay');
  expect(checksums(join(space.corpus, 'export'))).toEqual(checksums(join(copy.corpus, 'export')));
  expect(space.drops()).toEqual(copy.drops());
}
