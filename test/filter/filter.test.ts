import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/corpus.ts';
import { corpusOf } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const GERMAN =
  'Am Morgen fuhren die Fischer hinaus, und am Abend kamen sie mit vollen Netzen in den kleinen Hafen zurück.';

test('a text must be longer than --min-length', async () => {
  const corpus = await corpusOf({ a: 'x'.repeat(50), b: 'y'.repeat(51), c: '' }, { minLength: 50 });
  expect(corpus.fates()).toEqual({ a: 'too-short', c: 'too-short' });
});

test('languages and quality flags drop nothing until asked, and --unset takes that back', async () => {
  const corpus = await corpusOf({ en: prose(1), de: GERMAN, filler: `${prose(2)} Lorem ipsum dolor sit amet.` });
  expect(corpus.fates()).toEqual({});
  const [flag] = corpus.documents().at(-1).quality_flags;
  await corpus.run('replay', { language: 'EN', dropFlags: flag });
  expect(corpus.fates()).toEqual({ de: 'language', filler: 'quality' });
  await corpus.run('replay', {}, { unset: ['language'] });
  expect(corpus.fates()).toEqual({ filler: 'quality' });
});

test('opt-outs are counted in the summary, and dropped for their purpose only', async () => {
  const site = await serveSite({
    '/robots.txt': 'User-agent: GPTBot\nDisallow: /site',
    '/': page('home', ['/site', '/own']),
    '/site': page('site'),
    '/own': { headers: { 'content-signal': 'ai-input=no' }, body: page('own') },
  });
  const corpus = workspace();
  const { notices } = await corpus.crawl(site.url());
  expect(corpus.documents().map((document) => document.opt_outs)).toEqual([
    [],
    ['content-signal:ai-input'],
    ['training-crawlers'],
  ]);
  expect(notices.join()).toMatch(/1 exported documents opt out of AI training, and 1 of retrieval\. --purpose/);
  for (const [purpose, path] of [
    ['train', '/site'],
    ['rag', '/own'],
  ]) {
    await corpus.run('replay', { purpose });
    expect(corpus.drops()).toMatchObject([{ url: site.url(path), reason: 'opt-out' }]);
  }
});

test('a page that needs JavaScript is named as such', async () => {
  const site = await serveSite({ '/': '<div id="root"></div><script src="/app.js"></script>' });
  const corpus = workspace();
  expect((await corpus.crawl(site.url())).notices.join()).toContain(`need JavaScript: ${site.url()} . --render auto`);
  expect(corpus.drops()).toMatchObject([{ reason: 'too-short', detail: expect.stringContaining('JavaScript') }]);
});

test('--mask-pii reaches every exported file, and changes only the documents that held any', async () => {
  const corpus = await corpusOf(
    { a: `${prose(1)} Write to desk@example.org.`, b: prose(2) },
    { format: 'jsonl,arrow' },
  );
  await corpus.run('replay', { maskPii: true });
  const folder = join(corpus.corpus, 'export');
  for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name)).includes('desk@')).toBe(false);
  expect(corpus.changes()[1]).toMatchObject([{ op: 'upsert', text: expect.stringContaining('EMAIL_REDACTED') }]);
});
