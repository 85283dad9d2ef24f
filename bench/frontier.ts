// Peak memory of a crawl with all its stages: many pages over many hosts, then a frontier far larger than what is fetched.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { corpusmill, LOOPBACK, requireEqual, scratch, show } from './support/measure.ts';
import { serveWeb, type Web } from './support/serve.ts';

async function crawl(label: string, web: Web, flags: string[], stored: number): Promise<void> {
  const folder = scratch();
  writeFileSync(join(folder, 'seeds.txt'), (await serveWeb(web)).join('\n'));
  const run = await corpusmill(['crawl', '--seeds', 'seeds.txt', ...LOOPBACK, ...flags], folder);
  requireEqual('Pages stored', run.result.crawl?.stored, stored);
  show(label, run);
}

await crawl('200,000 pages, 1,000 hosts, polite', { hosts: 1000, pages: 200, chrome: true }, ['--depth', '3'], 200_000);
await crawl('A million URLs found, 10,000 hosts', { hosts: 10_000, pages: 101, links: 100 }, ['--depth', '0'], 10_000);
