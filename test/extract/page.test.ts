import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { documentId, sha256 } from '../../pipeline/corpus/records/document.ts';
import { parseHtml } from '../../pipeline/extract/html/parse.ts';
import { textOf } from '../../pipeline/extract/html/tree.ts';
import { failedExtraction } from '../../pipeline/extract/page.ts';
import { ENGLISH, extract, rawPage } from './pages.ts';

const article = (head = '') => `<html><head><title>Tides | Harbour Notes</title>${head}</head>
  <body><article><h1>Tides</h1><p>${ENGLISH}</p></article></body></html>`;

test('a page becomes a Document with its fields in order', async () => {
  const head = '<meta property="og:type" content="article"><meta name="Description" content="On  tides">';
  const { document, ...rest } = await extract('html', article(head));
  expect(rest).toEqual({
    rejection: null,
    measures: expect.stringMatching(/^67,1,/),
    coverage: 1,
    declaredLanguage: null,
    signposts: [],
    needsJavaScript: false,
    misdeclaresLanguage: false,
    isNoindex: false,
    meta: { 'og:type': 'article', description: 'On  tides' },
  });
  expect(Object.keys(document).join(' ')).toBe(
    'id url requested_url title author published description language license text markdown word_count content_type ' +
      'extractor fetched_at content_hash opt_outs quality_flags warc_record_id extra canonical_url language_score token_count scores source split',
  );
  expect(document).toMatchObject({
    id: documentId(document.url),
    requested_url: document.url,
    title: 'Tides',
    description: 'On tides',
    language: 'en',
    text: expect.stringContaining(ENGLISH),
    content_type: 'text/html',
    content_hash: sha256(document.text),
    quality_flags: [],
  });
});

test('noindex is a rejection, from a meta tag or a header, and the text stays', async () => {
  const tagged = await extract('html', article('<meta name="robots" content="noindex">'));
  const sent = await extract('text', ENGLISH, { headers: { 'x-robots-tag': 'none' } });
  expect([tagged.rejection?.reason, sent.rejection?.reason, sent.document.text]).toEqual([
    'noindex',
    'noindex',
    ENGLISH,
  ]);
});

test('an empty page is a short document, not an error', async () => {
  expect(await extract('html', '')).toMatchObject({
    rejection: null,
    document: { text: '', word_count: 0, language: null },
  });
});

test('a failed page has an empty Document', () => {
  const failure = { reason: 'unreadable', detail: 'took over 30 s' };
  expect(failedExtraction(rawPage('pdf', ''), failure)).toMatchObject({
    rejection: failure,
    document: { text: '', content_hash: sha256(''), content_type: 'application/pdf' },
  });
});

describe('plain text', () => {
  const clean = 'Grüße\n\n  indented\nlast';
  const windows = `\uFEFF${clean.replaceAll('\n', '\r\n')}\r\n`;

  test.each([
    ['UTF-8 with a BOM', Buffer.from(windows)],
    ['UTF-16LE', Buffer.from(windows, 'utf16le')],
    ['UTF-16BE', Buffer.from(windows, 'utf16le').swap16()],
  ])('with CRLF in %s reads like a clean file', async (_, body) => {
    const { document } = await extract('text', body);
    expect(document.text).toBe(clean);
    expect(document).toEqual((await extract('text', clean)).document);
  });

  test('stays text when its Markdown is rendered', async () => {
    const marks = [...'#*_`~[]()<>&;!|-=+:.1\\$ aé\n\t', '\n\n', '    ', '<b>', '&amp;', '1. ', '---'];
    const renderer = new MarkdownIt({ html: true });
    const property = fc.asyncProperty(fc.string({ unit: fc.constantFrom(...marks), maxLength: 20 }), async (text) => {
      const tree = parseHtml(renderer.render((await extract('text', text)).document.markdown));
      expect(tree.elements.filter(({ name }) => !/^(#document|p|br)$/.test(name))).toEqual([]);
      expect(textOf(tree.root)).toBe(text.replace(/\s+/g, ' ').trim());
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  test.each([
    ["It's a well-known fact — 3.5 of them.", 7],
    ['我们今天去北京参观故宫博物院。', 7],
    ['ภาษาไทยไม่มีช่องว่าง', 5],
  ])('%s has %i words', async (text, count) => {
    expect((await extract('text', text)).document.word_count).toBe(count);
  });
});

describe('a Markdown file', () => {
  test('keeps its Markdown, and gets a text and a title', async () => {
    const markdown = '# The *tide* table\n\nSee [the chart](c.png).\n\n```js\nif (a) {\n  b();\n}\n```';
    expect((await extract('markdown', markdown.replaceAll('\n', '\r\n'))).document).toMatchObject({
      markdown: markdown.replace('c.png', 'https://example.com/notes/c.png'),
      title: 'The tide table',
      text: 'The tide table\n\nSee the chart.\n\nif (a) {\n  b();\n}',
      content_type: 'text/markdown',
    });
  });

  test('gives its front matter as metadata, not as text', async () => {
    const { document } = await extract('markdown', '---\ntitle: "Tides: a guide"\ndate: 2021-03-04\n---\nBody.');
    expect(document).toMatchObject({ title: 'Tides: a guide', published: '2021-03-04', text: 'Body.' });
  });
});

describe('a row', () => {
  test('keeps its title and other columns, and loses NULs and lone surrogates', async () => {
    const { document } = await extract('row', '{"text":"a\\u0000b\\ud800 😀","title":"T\\udc00","n":1}');
    expect(document).toMatchObject({
      text: 'ab\uFFFD 😀',
      title: 'T\uFFFD',
      extra: '{"n":1}',
      content_type: 'text/plain',
    });
  });

  test('that is not JSON is unreadable', async () => {
    expect((await extract('row', '{')).rejection).toEqual({ reason: 'unreadable', detail: 'not valid JSON' });
  });
});

test('any bytes of any kind give a Document', async () => {
  const kinds = fc.constantFrom('html', 'text', 'markdown', 'row', 'pdf');
  const property = fc.asyncProperty(kinds, fc.uint8Array({ maxLength: 200 }), async (kind, bytes) => {
    const { document } = await extract(kind, bytes, { maskPii: true });
    expect(document.content_hash).toBe(sha256(document.text));
    expect(JSON.stringify(document)).not.toMatch(/\\u0000|\\ud[89a-f]/);
  });
  await fc.assert(property, { seed: 1 });
});
