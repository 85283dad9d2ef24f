import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { extractHtml } from '../../../pipeline/extract/html/chain.ts';

const fixtures = new URL('fixtures/', import.meta.url);
const read = (name) => readFileSync(new URL(name, fixtures), 'utf8');
const extract = (html) => extractHtml(html, 'https://site.example/page', { extractors: ['blocks'], minLength: 200 });

test.each(readdirSync(fixtures).filter((name) => name.endsWith('.html')))('%s', async (name) => {
  expect(`${(await extract(read(name))).markdown}\n`).toBe(read(name.replace(/html$/, 'md')));
});

test('text under 100,000 nested elements is found', async () => {
  expect((await extract(`${'<div>'.repeat(100_000)}<p>At the bottom.</p>`)).text).toBe('At the bottom.');
});

test('an empty page is an empty document', async () => {
  expect(await extract('')).toMatchObject({ text: '', markdown: '', extractor: 'blocks' });
});
