// Lists the pages that are taken for walls, and compares the CPU time of that check with that of the link scan.
// Usage: npm run bench -- walls FOLDER…, where each folder has .html or .warc.gz files.

import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { detectWall } from '../pipeline/corpus/parsing/walls/index.ts';
import { decodeText, type RawPage } from '../pipeline/corpus/records/raw-page.ts';
import { parseResponse, readWarc } from '../pipeline/corpus/warc/read.ts';
import { scanHtml } from '../pipeline/web/answer/scan.ts';

const ROUNDS = 3;

type Page = Pick<RawPage, 'url' | 'headers' | 'body'>;

async function* pagesIn(folder: string): AsyncGenerator<Page> {
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const path = join(folder, name);
    if (name.endsWith('.html')) yield { url: `http://bench.test/${name}`, headers: {}, body: readFileSync(path) };
    if (!name.endsWith('.warc.gz')) continue;
    for await (const record of readWarc(createReadStream(path).pipe(createGunzip()))) {
      if ('damage' in record || !record.block) continue;
      const response = parseResponse(record.block);
      if (response) yield { url: record.fields['warc-target-uri'], ...response };
    }
  }
}

/** The least of a few rounds, in milliseconds for each item. */
function cpuMs<T>(items: T[], work: (item: T) => unknown): number {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const before = process.cpuUsage();
    for (const item of items) work(item);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / items.length;
  });
  return Math.min(...rounds);
}

for (const folder of process.argv.slice(2)) {
  const pages: (Page & { html: string })[] = [];
  for await (const page of pagesIn(folder))
    pages.push({ ...page, html: decodeText(page.body, page.headers['content-type']) });
  if (pages.length === 0) continue;
  const check = cpuMs(pages, ({ html }) => detectWall(html));
  const scan = cpuMs(pages, (page) => scanHtml(page, 'corpusmill', page.html));
  console.log(`${folder}: ${pages.length} pages, wall check ${check.toFixed(2)} ms, link scan ${scan.toFixed(2)} ms`);
  for (const { url, html } of pages) {
    const wall = detectWall(html);
    if (wall) console.log(`  ${wall.kind} ${url}`);
  }
}
