import { expect, test } from 'vitest';
import { prose } from '../../../bench/support/generate.ts';
import { scoreBlocks } from '../../../pipeline/extract/html/blocks/index.ts';
import { KINDS } from '../../../pipeline/extract/html/blocks/lexicon.ts';
import { select } from '../../../pipeline/extract/html/blocks/select.ts';
import { extractHtml } from '../../../pipeline/extract/html/chain.ts';
import { pageBlocks } from '../../../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../../../pipeline/extract/html/parse.ts';
import { ENGLISH } from '../pages.ts';

const extracted = (html) => extractHtml(html, 'https://site.example/page', { extractors: ['blocks'], minLength: 200 });
const textOf = async (html) => (await extracted(html)).text;
const MENU = '<nav><a href="/">Home</a> <a href="/news">News</a> <a href="/about">About</a></nav>';
const PUBLISHED =
  '<title>A year of tides</title><meta property="og:title" content="A year of tides"><meta property="og:type" content="article">';
const paragraphs = (
  count,
  make = (n) =>
    `${prose(n)
      .replace(/\s+/g, ' ')
      .slice(0, 120 + ((n * 53) % 400))}.`,
) => Array.from({ length: count }, (_, n) => make(n));
const tagged = (texts, start = '<p>') => texts.map((text) => `${start}${text}</p>`).join('');
const missing = (text, wanted) => wanted.filter((part) => !text.includes(part));

const hindi = (n) => `${'समुद्र में दिन में दो बार ज्वार आता है, क्योंकि चंद्रमा पानी को खींचता है। '.repeat(2 + (n % 4))}${n}।`;

test.each([
  ['utility classes', 'mx-auto flex w-full', paragraphs(300)],
  ['a wrapper named after captions', 'story has-captions', paragraphs(300)],
  ['another script', 'mx-auto', paragraphs(200, hindi)],
])('a long article with %s is whole', async (_, names, texts) => {
  const body = `<div class="${names}">${tagged(texts, '<p class="mb-4 leading-7">')}</div>`;
  expect(missing(await textOf(`${PUBLISHED}${MENU}<h1>A year of tides</h1>${body}`), texts)).toEqual([]);
});

test('a body in a second article is no other article', async () => {
  const texts = paragraphs(30);
  const intro = `<article class="intro"><h1>A year of tides</h1><p>${ENGLISH}<p>Then: ${ENGLISH}</article>`;
  const html = `${PUBLISHED}${MENU}${intro}<article class="steps"><h2>Month by month</h2>${tagged(texts)}</article>`;
  expect(missing(await textOf(html), texts)).toEqual([]);
});

test.each(['between', 'after'])("a Japanese book's sidebars stay %s its paragraphs", async (place) => {
  const sentence = '月が近くの海水を引き寄せるので、潮は一日に二回満ちてきます。船乗りは潮汐表をよく読みます。';
  const warning = '風が強い日には、潮位が表の数字より高くなることがあります。出港の前に確かめてください。';
  const notes = paragraphs(6, (n) => `補足 ${n}: ${warning.repeat(4)}`);
  const texts = paragraphs(6, (n) => `<div class="para">${sentence.repeat(3)}${n}</div>`);
  const sidebars = notes.map(
    (note, n) => `<div class="sidebar"><p class="title"><b>基本 ${n}</b></p><div class="para">${note}</div></div>`,
  );
  const parts = place === 'after' ? [...texts, ...sidebars] : sidebars.flatMap((sidebar, n) => [sidebar, texts[n]]);
  const html = `<title>潮汐</title>${MENU}<div class="section"><h2>潮汐</h2>${parts.join('')}</div>`;
  expect(missing(await textOf(html), notes)).toEqual([]);
});

test("a class's signature and summary stay", async () => {
  const methods = paragraphs(
    8,
    (n) =>
      `<div class="col-first"><code>static void</code></div><div class="col-second"><code><a href="#m${n}">check${n}</a>(int level)</code></div><div class="col-last">Checks that level ${n} is within the table.</div>`,
  );
  const html = `<title>Gauge (Tides API)</title>${MENU}<main><h1>Class Gauge</h1><div class="type-signature">public class Gauge extends Object</div>
    <div class="block">${ENGLISH}</div><section class="summary"><h2>Method Summary</h2><div class="summary-table">${methods.join('')}</div></section>
    <section class="details"><h2>Method Details</h2>${tagged(paragraphs(8))}</section></main>`;
  expect(
    missing(await textOf(html), ['public class Gauge extends Object', 'Method Summary', 'check7(int level)']),
  ).toEqual([]);
});

test("a manual's lines that turn the page go", async () => {
  const texts = paragraphs(6);
  const pager =
    '<div class="header"><p>Next: <a href="#b" rel="next">Neap tides</a>, Up: <a href="#top" rel="up">Tides</a></p></div>';
  const text = await textOf(
    `<title>Tides</title><h1>Tides</h1>${texts.map((own, n) => `${pager}<h2>Part ${n}</h2><p>${own}</p>`).join('')}`,
  );
  expect(missing(text, texts)).toEqual([]);
  expect(text).not.toContain('Next:');
});

test("a wiki's lines around the article go", async () => {
  const html = `<title>Tides - Boatwiki</title><div id="content"><h1>Tides</h1><div id="bodyContent"><div id="siteSub">From Boatwiki</div>
    <a class="mw-jump-link" href="#nav">Jump to navigation</a> <a class="mw-jump-link" href="#find">Jump to search</a><div class="mw-parser-output"><p>${ENGLISH}</p>${tagged(paragraphs(3))}</div>
    <div class="printfooter">Retrieved from "<a href="/Tides">https://site.example/Tides</a>"</div></div></div>`;
  const text = await textOf(html);
  expect(text).toContain(ENGLISH);
  expect(text).not.toMatch(/From Boatwiki|Jump to|Retrieved/);
});

test('a tab that is not shown stays with the others, under its label', async () => {
  const tabs =
    '<div role="tablist"><button role="tab" aria-controls="a">Sail</button><button role="tab" aria-controls="b">Motor</button></div>';
  const panels = `<div id="a"><p>${ENGLISH}</div><div id="b" hidden><p>Start it.</div>`;
  const text = await textOf(`${PUBLISHED}${MENU}<article>${tagged(paragraphs(3))}${tabs}${panels}</article>`);
  expect(text).toContain(`Sail\n\n${ENGLISH}\n\nMotor\n\nStart it.`);
});

test('the folded sections of an accordion stay with the open one, under their headings', async () => {
  const section = (id, label, style, text) =>
    `<div><div><a role="button" id="to-${id}" aria-controls="${id}"><span role="heading" aria-level="3">${label}</span></a></div>` +
    `<div id="${id}" role="region" aria-labelledby="to-${id}" style="${style}"><p>${text}</div></div>`;
  const sections = section('a', 'Sail', '', ENGLISH) + section('b', 'Motor', 'display:none', 'Start it.');
  const html = `${PUBLISHED}${MENU}<article>${tagged(paragraphs(3))}<div>${sections}</div></article>`;
  expect((await extracted(html)).markdown).toContain(`### Sail\n\n${ENGLISH}\n\n### Motor\n\nStart it.`);
});

/** What is kept of a page of this kind, if the model gives each block the chance in its `data-chance`, or else none. */
function keptOf(kind, html) {
  const scored = scoreBlocks(pageBlocks(parseHtml(html)));
  scored.hints.kinds[KINDS.indexOf(kind)] = Number.POSITIVE_INFINITY;
  scored.chances.set(scored.blocks.map(({ owner }) => Number(owner.attributes.other('data-chance') ?? 0)));
  const kept = select(scored);
  return scored.blocks.filter((_, at) => kept[at]).map(({ text }) => text);
}
const sure = (texts) => tagged(texts, '<p data-chance="0.95">');

test('short lines that are much of an article stay, though one such line between its paragraphs goes', () => {
  const [first, last] = paragraphs(2);
  const prices = paragraphs(20, (n) => `Mooring for ${n + 5} metres, £${n + 20}`);
  const article = (lines) =>
    `${PUBLISHED}${sure([first])}${tagged(lines, '<p class="price" data-chance="0.2">')}${sure([last])}`;
  expect(keptOf('article', article(prices))).toEqual([first, ...prices, last]);
  expect(keptOf('article', article(prices.slice(0, 1)))).toEqual([first, last]);
});

test("a manual's body takes in a doubtful last section", () => {
  const body = paragraphs(2);
  const last = 'Give the draught in metres, or leave it out to be asked at the lock.';
  const html = `<div><div>${sure(body)}</div><div><p data-chance="0.3">${last}</p></div></div><div>Copyright</div>`;
  expect(keptOf('documentation', html)).toEqual([...body, last]);
});

test("a chapter's headline and introduction stay, however long the contents after them", () => {
  const contents = paragraphs(20, (n) => `<dt><a href="s${n}.html">Section ${n}</a></dt>`).join('');
  const opening = `<h1>Locks</h1><p data-chance="0.1">${ENGLISH}</p><dl>${contents}</dl>`;
  const html = `<title>Locks</title><div>${opening}<div>${sure(paragraphs(3))}</div></div>`;
  expect(keptOf('documentation', html).slice(0, 2)).toEqual(['Locks', ENGLISH]);
});
