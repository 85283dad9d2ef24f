import { expect, test } from 'vitest';
import { emptyConfig } from '../../pipeline/corpus/config.ts';
import { extractionSettings } from '../../pipeline/extract/settings.ts';
import { storedSettings } from '../../pipeline/options/settings.ts';
import { PageExtractor } from '../../pipeline/read/threads.ts';
import { page, prose } from '../support/text.ts';

const task = (html) => ({
  page: {
    url: 'https://site.example/',
    recordId: '',
    fetchedAt: '',
    kind: 'html',
    headers: { 'content-type': 'text/html' },
    body: Buffer.from(html),
  },
  settings: extractionSettings(storedSettings(emptyConfig())),
  pluginFiles: {},
});

test('a page past the time limit is a failure', async () => {
  const extractor = new PageExtractor({ seconds: 0.001, heapMiB: 1024 });
  expect(await extractor.extract(task(page('a')))).toMatchObject({ reason: 'timeout' });
});

test('a page past the heap limit fails alone', async () => {
  const extractor = new PageExtractor({ seconds: 150, heapMiB: 96 });
  const pages = ['<p><b>a</b></p>'.repeat(1_000_000), page('a'), page('b'), page('c')];
  const [huge, ...others] = await Promise.all(pages.map((html) => extractor.extract(task(html))));
  expect(huge).toMatchObject({ reason: 'too-large', detail: expect.stringContaining('96 MiB') });
  expect(others.map(({ document }) => document.text)).toEqual(['a', 'b', 'c'].map((name) => prose(name)));
});
