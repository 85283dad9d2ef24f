import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readDocuments } from '../../pipeline/index.ts';
import { examplesIn, startExample } from '../library/docs.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { response } from '../support/warc.ts';
import { manifestOf, tokenTexts } from '../training/support.ts';

const QUESTION = prose('question', 24);
const CRAWL = 'crawl-data/CC-MAIN-2024-22';

const captured = (name, text = prose(name, 240)) => response(`https://${name}.example/`, page(name, [], { text }));

/** Some files as Common Crawl lays them out, with a gzip member for each record. */
function commonCrawl() {
  const archive = (...records) => ({ body: Buffer.concat(records.map((record) => gzipSync(record))) });
  const [pages, robots, elsewhere] = ['1/warc/pages', '1/robotstxt/robots', '2/robotstxt/other'].map(
    (name) => `${CRAWL}/segments/${name}.warc.gz`,
  );
  return serveSite({
    [`/${CRAWL}/warc.paths.gz`]: archive(`${pages}\n`),
    [`/${CRAWL}/robotstxt.paths.gz`]: archive(`${robots}\n${elsewhere}\n`),
    [`/${robots}`]: archive(response('https://refusing.example/robots.txt', 'User-agent: GPTBot\nDisallow: /\n')),
    [`/${pages}`]: archive(
      captured('kept', `${prose('kept', 240)} Write to ann@tern.org today.`),
      captured('brief', prose('brief', 44)),
      captured('blocked'),
      captured('refusing'),
      captured('leaking', `${prose('leaking', 240)} ${QUESTION}`),
    ),
  });
}

test('docs/training-data.md goes from Common Crawl, a repository and a data set to tokens', async () => {
  const site = await commonCrawl();
  const space = workspace();
  const [, config] = /^```yaml\n(.*?)^```$/ms.exec(readFileSync(join(ROOT, 'docs/training-data.md'), 'utf8'));
  const sums = Array.from({ length: 80 }, (_, at) => ({ problem: `What is ${at} + 1?`, solution: `It is ${at + 1}.` }));
  const functions = Array.from({ length: 12 }, (_, at) => `def times_${at}(value):\n    return value * ${at}\n`);
  space.write('set.yaml', config);
  space.write('blocked.txt', '0.0.0.0 blocked.example\n');
  space.write('evals/test.jsonl', jsonl([{ question: QUESTION, answer: '42' }]));
  space.write('repo/times.py', functions.join('\n'));
  space.write('maths.jsonl', jsonl(sums));

  const [recipe, download, ...others] = examplesIn('training-data.md');
  expect(others).toEqual([]);
  const code = download.code.replace('https://data.commoncrawl.org', site.origin);
  await startExample({ ...download, code }, site, 0, space).ended;
  expect(await startExample(recipe, site, 0, space).ended).toContain('Write to EMAIL_REDACTED today.');

  expect(Object.fromEntries(space.drops().map(({ url, reason }) => [new URL(url).host, reason]))).toEqual({
    'brief.example': 'quality',
    'blocked.example': 'blocked-domain',
    'refusing.example': 'opt-out',
    'leaking.example': 'contaminated',
  });
  const { sources, splits } = manifestOf(space);
  expect(sources.map(({ name, documents }) => `${name} ${documents}`)).toEqual(['maths 80', 'code 1', 'web 1']);
  const documents = [];
  for await (const document of readDocuments(space.corpus)) documents.push(document);
  const card = readFileSync(join(space.corpus, 'export/README.md'), 'utf8');
  for (const split of ['train', 'validation', 'test']) {
    const texts = documents.flatMap((document) => (document.split === split ? document.text : []));
    expect([tokenTexts(space, split), splits[split].documents]).toEqual([texts, texts.length]);
    expect(card).toContain(`path: "${split === 'train' ? '' : `${split}/`}documents-*.parquet"`);
  }
}, 60_000);
