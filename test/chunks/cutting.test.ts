import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Package } from '../../pipeline/extract/office/package.ts';
import { extract } from '../../pipeline/index.ts';
import { ROOT } from '../support/corpus.ts';
import { at, pdf, wrapped } from '../support/pdf.ts';
import { prose } from '../support/text.ts';
import { count, cut, cutPage, PAGE } from './support.ts';

const texts = (chunks) => chunks.map(({ text }) => text);
const cited = (chunks) => chunks.map(({ url, headings }) => [url.replace(PAGE, ''), ...headings].join(' | '));
const p = (seed) => `<p>${prose(seed, 36)}</p>`;

test('a cut falls at a heading first, and small sections share a chunk', () => {
  const [a, b] = [`## A\n\n${prose('a', 48)}`, `## B *and* [C](/c)\n\n${prose('b', 48)}`];
  const small = '## D\n\nShort.\n\n## E\n\nShort too.';
  const chunks = cut(`# Top\n\n${a}\n\n${b}\n\n${small}`, 128);
  expect(texts(chunks)).toEqual([`# Top\n\n${a}`, b, small]);
  expect(cited(chunks)).toEqual([' | Top | A', ' | Top | B and C', ' | Top']);
});

test.each([
  ['English', prose('long', 600), /\.$/],
  ['Japanese', '水車は川のそばで静かに回っている。粉屋は「麦を挽く」と言った！'.repeat(30), /[。！]$/],
  ['Hindi', 'नदी के किनारे पनचक्की धीरे धीरे घूमती है। '.repeat(40).trim(), /।$/],
  ['Thai', 'กังหันน้ำหมุนอย่างช้าๆริมแม่น้ำ ชาวนานำข้าวมาสี '.repeat(30).trim(), /(แม่น้ำ|มาสี)$/],
])('a long paragraph in %s is cut between sentences', (_, text, end) => {
  const parts = texts(cut(text, 64));
  expect(parts.length).toBeGreaterThan(5);
  for (const part of parts) expect(part).toMatch(end);
});

test('a listing or a table stays whole if it fits, and else each part is fenced again or has the header', () => {
  const lines = Array.from({ length: 40 }, (_, number) => `    call(${number});`);
  const listing = `\`\`\`js\n${lines.join('\n')}\n\`\`\``;
  const header = '| Day | Level |\n| --- | --- |\n';
  const rows = Array.from({ length: 40 }, (_, day) => `| ${day} | ${day * 3} m |`);
  for (const [block, open, close, inner] of [
    [listing, '```js\n', '\n```', lines],
    [header + rows.join('\n'), header, '', rows],
  ]) {
    expect(texts(cut(`${prose('lead', 60)}\n\n${block}`, count(block)))).toContain(block);
    const parts = texts(cut(block, 64));
    for (const part of parts) expect([part.startsWith(open), part.endsWith(close)]).toEqual([true, true]);
    expect(parts.flatMap((part) => part.slice(open.length, part.length - close.length).split('\n'))).toEqual(inner);
  }
});

test('the cells of a row that is too long stay in their columns, after its label', () => {
  const header = '| Name | Meaning |\n| --- | --- |\n';
  const parts = texts(cut(`${header}| weir | ${prose('weir', 96)} |`, 64));
  expect(parts[0]).toMatch(/^\| Name .*\n.*\n\| weir \| /);
  for (const part of parts.slice(1)) expect(part.replace(header, '')).toMatch(/^\| weir \| [^|]+ \|$/);
});

test('a heading with nothing under it becomes a paragraph, and front matter is no text', () => {
  expect(texts(cut('---\ntitle: Mills\n---\n\nA mill.\n\n## Comments', 64))).toEqual(['A mill.\n\nComments']);
});

test('equal texts have different ids, which an insertion before them leaves alone', () => {
  const section = `## Note\n\n${prose('note', 36)}\n\n`;
  const ids = cut(section.repeat(2), 64).map(({ id }) => id);
  expect(new Set(ids).size).toBe(2);
  expect(cut(`${prose('new', 36)}\n\n${section.repeat(2)}`, 64).map(({ id }) => id)).toEqual([
    expect.any(String),
    ...ids,
  ]);
});

test('an overlap repeats whole sentences of the chunk before, within a section', () => {
  const chunks = cut(`## A\n\n${prose('a', 360)}\n\n## B\n\n${prose('b', 48)}`, 100, { chunkOverlap: 30 });
  for (const [number, { text }] of [...chunks.entries()].slice(1, -1)) {
    const shared = text
      .split(/(?<=\.) /)
      .filter((sentence) => chunks[number - 1].text.includes(sentence))
      .join(' ');
    expect([shared !== '', chunks[number - 1].text.endsWith(shared), count(shared) <= 30]).toEqual([true, true, true]);
  }
  expect([chunks.length > 5, chunks.at(-1).text]).toEqual([true, `## B\n\n${prose('b', 48)}`]);
});

test.each([
  ['on the heading', `<h2 id="x">One</h2>${p(1)}`],
  ['in it', `<h2><a name="x"></a>One</h2>${p(1)}`],
  ['in a span', `<h2><span id="x">One</span></h2>${p(1)}`],
  ['before it', `<a name="x"></a><hr><h2>One</h2>${p(1)}`],
  ['on its section', `<div id="x"><div><div><h2>One <a id="index-7"></a></h2></div></div>${p(1)}</div>`],
  ['that its permalink names', `<section id="y"><span id="x"></span><h2>One<a href="#x">¶</a></h2>${p(1)}</section>`],
])('a section is cited by an anchor %s', async (_, section) => {
  const chunks = await cutPage(`<div id="content"><h1>Top</h1>${p(0)}${section}<h2>Two</h2>${p(2)}</div>`);
  expect(cited(chunks)).toEqual([' | Top', '#x | Top | One', ' | Top | Two']);
});

test('a section without an anchor has that of the one around it, and a note does not end a section', async () => {
  const note = `<div class="note"><h2>Note</h2>${p('note')}</div>`;
  const page = `<div id="a"><h2>A</h2>${p(1)}${note}${p(2)}<h3 id="b">B</h3>${p(3)}<h3>C</h3>${p(4)}</div>`;
  expect(cited(await cutPage(page))).toEqual(['#a | A', '#a | A', '#a | A', '#b | A | B', '#a | A | C']);
});

test('a definition is cited for as long as it lasts', async () => {
  const inner = `<dl><dt id="Mill.turn">turn()</dt><dd>${p(2)}</dd></dl>`;
  const page = `<div><h2 id="api">API</h2><dl><dt id="Mill">Mill</dt><dd>${p(1)}${inner}${p(3)}</dd></dl>${prose(4, 36)}</div>`;
  const chunks = await cutPage(page);
  expect(cited(chunks)).toEqual(['#Mill | API', '#Mill.turn | API', '#Mill | API', '#api | API']);
  expect(chunks[1].text).toBe(`turn()\n\n${prose(2, 36)}`);
});

test('an anchor is written as an address needs it, and one that leads to an earlier place is not used', async () => {
  const page = `<h2 id="größe 100% #1">A</h2>${p(1)}<h2 id="twice">B</h2>${p(2)}<h2 id="twice">C</h2>${p(3)}`;
  expect(cited(await cutPage(page))).toEqual(['#gr%C3%B6%C3%9Fe%20100%25%20%231 | A', '#twice | B', ' | C']);
});

test('--mask-pii leaves no address in an anchor', async () => {
  const html = `<h2 id="ann@mill.example">Write to ann@mill.example</h2>${p(1)}${p(2)}`;
  expect(JSON.stringify(await extract(html, { url: PAGE, chunk: 64 }))).toContain('#ann@mill.example');
  expect(JSON.stringify(await extract(html, { url: PAGE, chunk: 64, maskPii: true }))).not.toContain('ann@');
});

test("a PDF's chunk cites its page", async () => {
  const bytes = pdf([1, 2, 3].map((page) => at(100, wrapped(prose(page, 30), 80))));
  const { chunks } = await extract(bytes, { url: PAGE, chunk: 512 });
  expect(chunks.map(({ url, text }) => [url, text])).toEqual(
    [1, 2, 3].map((page) => [`${PAGE}#page=${page}`, prose(page, 30)]),
  );
});

test.each([
  ['talk.pptx', 'ppt/slides/slide2.xml', (xml) => xml.replace(/<p:ph type="title"[^>]*>/, '')],
  ['talk.odp', 'content.xml', (xml) => xml.replace(/(<draw:page .*?<draw:page .*?)presentation:class="title"/s, '$1')],
])('each slide of %s is named, also without a title', async (name, part, withoutTitle) => {
  const pathsOf = async (bytes) =>
    (await extract(bytes, { url: `${PAGE}/${name}`, chunk: 512 })).chunks.map(({ headings }) => headings);
  const bytes = readFileSync(join(ROOT, 'fixtures/office', name));
  const titled = await pathsOf(bytes);
  const file = await Package.open(bytes);
  file.rewrite(part, withoutTitle);
  expect(new Set(titled.flat()).size).toBe(titled.length);
  expect(await pathsOf(await file.zipped())).toEqual(titled.with(1, ['Slide 2']));
});

test.each([
  [
    'text/html',
    '<a href="/"><img src="logo.png" alt="Home"></a><p>See <a href="/a"><b>the</b> guide</a>, <a href="/b">`b`</a><img src="w.png" alt="A weir">here.</p>',
  ],
  ['text/markdown', 'See [**the** guide](/a), [\\`b\\`][b] ![A weir](w.png) here.\n\n[b]: /b'],
])('--links text leaves the words and no address, in %s', async (contentType, source) => {
  const { markdown } = await extract(source, { url: PAGE, contentType, links: 'text' });
  expect(markdown).toBe('See **the** guide, \\`b\\` A weir here.');
});

test('a small section shares no chunk that would cost it its anchor', async () => {
  const page = '<p>Hello.</p><h2 id="a">A</h2><p>One.</p><h2 id="b">B</h2><p>Two.</p>';
  expect(cited(await cutPage(page))).toEqual(['', '#a | A', '#b | B']);
});

test.each([
  ['in another script', '<section id="配置"><h2>A</h2>TEXT</section>', '#%E9%85%8D%E7%BD%AE | A'],
  ['named like a part of the layout', '<section id="site"><h2>A</h2>TEXT</section>', '#site | A'],
  ['in what sounds like a box', '<div class="release-note"><h2><a name="v2"></a>A</h2>TEXT</div>', '#v2 | A'],
  ['that unfolds', '<details id="q1"><summary>Why?</summary>TEXT</details>', '#q1'],
])('a section %s has its anchor', async (_, section, citation) => {
  expect(cited(await cutPage(p(0) + section.replace('TEXT', p(1))))).toEqual(['', citation]);
});

test('the text after an inner section belongs to the outer one again', async () => {
  const page = `<section id="a"><h2>A</h2>${p(1)}<section id="b"><h3>B</h3>${p(2)}</section>${p(3)}</section>`;
  expect(cited(await cutPage(page))).toEqual(['#a | A', '#b | A | B', '#a | A']);
});

test('within a paragraph that runs over pages, a chunk cites the page on which it starts', async () => {
  const lines = wrapped(prose('long', 1500).toLowerCase().replaceAll('. ', ', '), 80);
  const pages = [lines.slice(0, 55), lines.slice(55, 110), lines.slice(110)];
  const { markdown, chunks } = await extract(pdf(pages.map((own) => at(60, own))), { url: PAGE, chunk: 128 });
  const ends = pages.map(
    (_, page) =>
      pages
        .slice(0, page + 1)
        .flat()
        .join(' ').length,
  );
  const expected = chunks.map(({ text }) => `#page=${ends.findIndex((end) => markdown.indexOf(text) < end) + 1}`);
  expect([markdown.includes('\n'), cited(chunks), expected.at(-1)]).toEqual([false, expected, '#page=3']);
});

test('a Markdown file has its links by reference and its HTML headings, and not its comments', () => {
  const source = `<h2 align="center">The mill</h2>\n\n### A [weir][w]\n\nSee [w], \`[w]\` and [x].\n\n<!-- ${prose('hidden', 96)} -->\n\n[w]: /weir`;
  const [first, ...others] = cut(source, 64);
  expect(first.headings).toEqual(['The mill', 'A weir']);
  expect(first.text).toContain('### A [weir](/weir)\n\nSee [w](/weir), `[w]` and [x].');
  expect([others, first.text.includes('<')]).toEqual([[], false]);
});

test('--links text changes nothing else in a Markdown file', async () => {
  const source =
    '$$\na_1 * b = \\frac{1}{2}\n$$\n\n- [x] done[^1]\n\n> [!WARNING]\n> Hot.\n\n```\n[a](b)\n```\n\n[^1]: Today';
  const links = '\n\n| A |\n| - |\n| [b](/c_(d)) <a href="/e">f</a> |';
  const { markdown } = await extract(source + links, { url: PAGE, contentType: 'text/markdown', links: 'text' });
  expect(markdown).toBe(`${source}\n\n| A |\n| - |\n| b f |`);
});
