import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findDate } from '../../pipeline/corpus/parsing/calendar.ts';
import { parseHtml } from '../../pipeline/extract/html/parse.ts';
import { readMetadata } from '../../pipeline/extract/metadata/index.ts';

const read = (html, url = 'https://www.harbournotes.example/tides') => readMetadata(parseHtml(html), url);
const jsonLd = (value) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
const H1 = '<title>Reading tide tables</title><h1>Reading tide tables</h1>';

describe('title', () => {
  test.each([
    ['the site after it', '<title>Reading tide tables | Harbour Notes</title>'],
    ['the site before it', '<title>Harbour Notes - Reading tide tables</title>'],
    ['a suffix of another name', '<title>Reading tide tables — The Coast Society</title>'],
    ['og:title', '<title>Harbour Notes</title><meta property="og:title" content="Reading tide tables">'],
    ['a headline that says it differently', '<title>Tide tables: reading tips</title><h1>Reading tide tables</h1>'],
    ['a logo as h1', '<title>Reading tide tables</title><h1><a href="/">Tide tables</a></h1>'],
    ['numbered sections as h1', '<title>Reading tide tables</title><h1>1. Tables</h1><h1>2. Reading tide curves</h1>'],
    ['a first section as h1', '<title>Reading tide tables</title><h1>1. Overview</h1>'],
    ['sections as h1', '<title>Reading tide tables</title><h1>Where tables go wrong</h1><h1>Appendix</h1>'],
    ['a numbered h2', '<title>Reading tide tables</title><h2>2.1. Reading old tide tables</h2>'],
    ['a cookie notice', '<title>Reading tide tables</title><div id="cookie-banner"><h1>Cookie tables</h1></div>'],
    [
      'a button in the headline',
      '<title>Reading tide tables</title><h1>Reading tide tables<button>Copy item path</button></h1>',
    ],
    ["a file's name in title", '<title>Index - Coast Manual</title><main><h1>Reading tide tables</h1></main>'],
    [
      "the banner's name after it",
      '<title>Reading tide tables - The Long Coast Manual</title><header><a href="#c">Skip</a><b>The Long Coast Manual</b></header>',
    ],
    [
      "the banner's name alone in title",
      '<title>Coast Manual</title><header><span>Coast Manual</span></header><main><h1>Reading tide tables</h1></main>',
    ],
    ['a slogan as h1', '<title>Reading tide tables</title><h1>Always know when to sail</h1>'],
    ['a permalink in the h1', '<h1>Reading tide tables<a class="headerlink" href="#t">¶</a></h1>'],
    ['JSON-LD alone', jsonLd({ '@type': 'Article', headline: 'Reading tide&#32;tables' })],
  ])('with %s', (_, html) => {
    expect(read(html).title).toBe('Reading tide tables');
  });

  test.each([
    ['<title>Tides - a primer - Harbour Notes</title><h1>Tides - a primer</h1>', 'Tides - a primer'],
    ['<title>潮汐表的读法_港口笔记</title><h1>潮汐表的读法</h1>', '潮汐表的读法'],
    ['<title>Harbour Notes</title>', 'Harbour Notes'],
    ['<title>Harbour Notes</title><h1>3.5 million boats</h1>', '3.5 million boats'],
    ['<title>Harbour Notes</title><h1>10<sup>6</sup> litres</h1>', '10^6 litres'],
    ['<title>Minutes of 3 May</title><h1>Minutes of <time>3 May</time></h1>', 'Minutes of 3 May'],
    ['<p>Text</p>', null],
  ])('of %s', (html, title) => {
    expect(read(html).title).toBe(title);
  });
});

describe('author', () => {
  const graph = [
    { '@type': 'BlogPosting', author: { '@id': '#a' } },
    { '@type': 'Person', '@id': '#a', name: 'Example Author' },
  ];

  test.each([
    ['a JSON-LD reference', jsonLd({ '@graph': graph })],
    [
      'a meta tag, past broken JSON-LD',
      '<script type="application/ld+json">{"a":</script><meta name="author" content="Example Author">',
    ],
    ['microdata', `${H1}<p itemprop="author"><span itemprop="name">Example Author</span>, editor</p>`],
    ['a byline', `${H1}<p class="byline">By Example Author on March 4, 2021</p>`],
    [
      'a name in parts',
      `${H1}<p class="author"><span class="firstname">Example</span> <span class="surname">Author</span></p>`,
    ],
    ['plain text under the headline', `${H1}<p>4 March 2021 | by Example Author</p>`],
    [
      'a byline, when the meta tag names the site',
      `<meta name="author" content="Harbour Notes">${H1}<a rel="author">Example Author</a>`,
    ],
  ])('from %s', (_, html) => {
    expect(read(html).author).toBe('Example Author');
  });

  test('a name is not cut where it starts like a word', () => {
    expect(read(`${H1}<p>By Example Inácio</p>`).author).toBe('Example Inácio');
  });

  test('several are joined', () => {
    const html = jsonLd({ '@type': 'NewsArticle', author: [{ name: 'First Author' }, 'Second Author'] });
    expect(read(html).author).toBe('First Author, Second Author');
  });

  test.each([
    ['a profile address', '<meta property="article:author" content="https://social.example/someone">'],
    ['a commenter', `${H1}<p class="comment-author">Some Reader</p>`],
    ['a directive', `${H1}<p><span id="rewriterule">RewriteRule</span></p>`],
    ['a part of a heading', `${H1}<h2><span id="formusername">FormUsername</span> Directive</h2>`],
    ['a link to a page named "profile"', `${H1}<p><a href="../api/profile.html">trace</a></p>`],
    ['a section', `${H1}<h2>By Train</h2>`],
    ['a sentence', `${H1}<p>By noon the tide had turned</p>`],
  ])('is not %s', (_, html) => {
    expect(read(html).author).toBeNull();
  });
});

describe('date', () => {
  const stated = (date) => `<meta property="article:published_time" content="${date}">`;

  test.each([
    ['JSON-LD', jsonLd({ '@type': 'Article', dateModified: '2023-01-01', datePublished: '2021-03-04' })],
    ['a meta tag, in its own time zone', stated('2021-03-04T23:30:00-08:00')],
    ['a time element', `${H1}<time class="updated" datetime="2023-01-01"></time><time datetime="2021-03-04"></time>`],
    ['a line under the headline', `${H1}<p>Updated May 5, 2023</p><p>March 4th, 2021</p>`],
    ['the page, when the markup dates from a later move', `${stated('2024-01-01')}${H1}<p>4 March 2021</p>`],
    ['the last change, if there is nothing else', `${H1}<p>Last updated 2021-03-04</p>`],
  ])('from %s', (_, html) => {
    expect(read(html).published).toBe('2021-03-04');
  });

  test('from the address', () => {
    expect(read(H1, 'https://example.com/2021/03/04/tides').published).toBe('2021-03-04');
  });

  test('is not one that a sentence mentions', () => {
    const sentence = 'The highest tide ever measured in this harbour came on 31 January 1953.';
    expect(read(`${H1}<p>${sentence}</p>`).published).toBeNull();
  });

  test.each([
    ['4. März 2021', 'de', '2021-03-04'],
    ['MARCH 4TH, 2021', 'en', '2021-03-04'],
    ['4 МАРТА 2021', 'ru', '2021-03-04'],
    ['4 de marzo de 2021', 'es', '2021-03-04'],
    ['2021年3月4日', 'zh', '2021-03-04'],
    ['Thu, 04 Mar 2021 10:00:00 GMT', null, '2021-03-04'],
    ['04.03.2021', 'en', '2021-03-04'],
    ['03/04/2021', 'en-US', '2021-03-04'],
    ['04/03/2021', 'en-GB', '2021-03-04'],
    ['2021-02-30', null, null],
    ['1970-01-01T00:00:00Z', null, null],
    ['March 2021', null, null],
  ])('%s in %s', (text, language, date) => {
    expect(findDate(text, language)).toBe(date);
  });
});

describe('licence', () => {
  const deed = 'http://creativecommons.org/licenses/by-sa/4.0/deed.de';
  const canonical = 'https://creativecommons.org/licenses/by-sa/4.0/';

  test.each([
    [`<link rel="license" href="${deed}">`, canonical],
    [`<footer><a href="${deed}">CC</a></footer>`, canonical],
    [jsonLd({ '@type': 'Article', license: deed }), canonical],
    ['<a rel="license noopener" href="/terms">Terms</a>', 'https://www.harbournotes.example/terms'],
    [`<figure><a rel="license" href="${deed}">Photo</a></figure>`, null],
    [`<p>Some use <a href="${deed}">this licence</a>.</p>`, null],
    ['<a rel="license" href="javascript:show()">Terms</a>', null],
  ])('%s', (html, license) => {
    expect(read(html).license).toBe(license);
  });
});

test('JSON-LD of any shape gives strings or nulls', () => {
  const keys = ['author', 'headline', 'datePublished', 'publisher', 'license', 'description', '@graph', 'mainEntity'];
  const property = fc.property(fc.dictionary(fc.constantFrom(...keys), fc.jsonValue()), (thing) => {
    const { metas: _, ...fields } = read(jsonLd({ '@type': 'Article', ...thing }));
    for (const value of Object.values(fields)) expect(value === null || typeof value === 'string').toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
