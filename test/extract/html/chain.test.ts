import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractHtml, runChain } from '../../../pipeline/extract/html/chain.ts';
import { blocks as byModel } from '../../../pipeline/extract/html/extractors/blocks.ts';
import { rules } from '../../../pipeline/extract/html/extractors/rules.ts';
import { pageBlocks } from '../../../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../../../pipeline/extract/html/parse.ts';

const URL = 'https://site.example/page';
const ALL = ['blocks', 'readability', 'rules'];
const extract = (html, options = {}) => extractHtml(html, URL, { extractors: ALL, minLength: 200, ...options });

const links = Array.from({ length: 60 }, (_, at) => `<li><a href="/${at}">Department number ${at}</a></li>`).join('');
const footer = `<footer><p>${'All rights are reserved by the harbour office, and no warranty is given. '.repeat(5)}</p></footer>`;
const story = [
  'The harbour wall was mended in spring, after two winters of storms had opened a gap near the light.',
  'Divers set forty blocks of granite, and the channel was dredged to its old depth of six metres.',
  'Ferries return to the inner quay next month, when the new ramp has passed its load test.',
];
const article = `<nav><ul>${links}</ul></nav><main>${story.map((text) => `<p>${text}</p>`).join('')}</main>${footer}`;
const pageOf = (html) => pageBlocks(parseHtml(html));

test.each(ALL)('%s alone gives the same text and Markdown', async (name) => {
  const body = story.join('\n\n');
  expect(await extract(article, { extractors: [name] })).toMatchObject({ extractor: name, text: body, markdown: body });
});

test.each(ALL)('%s does not pass on menus and footers', async (name) => {
  for (const menu of [`<nav><ul>${links}</ul></nav>`, `<div><ul>${links}</ul></div>`]) {
    const { text } = await extract(`${menu}<p>We are closed today. Come back on Monday.</p>${footer}`, {
      extractors: [name],
    });
    expect(text).toBe('We are closed today. Come back on Monday.');
  }
});

test('a text must be longer than the minimum, or the next extractor tries', async () => {
  const first = { name: 'first', choose: ({ blocks }) => blocks.filter(({ text }) => text === story[0]) };
  const run = (minLength) => runChain(pageOf(article), URL, [first, rules], minLength);
  expect((await run(story[0].length - 1)).extractor).toBe('first');
  expect((await run(story[0].length)).extractor).toBe('rules');
});

test('when no extractor passes, the longest text is kept', async () => {
  const taking = (count) => ({ name: `${count}`, choose: ({ blocks }) => blocks.slice(60, 60 + count) });
  expect((await runChain(pageOf(article), URL, [taking(1), taking(2), taking(0)], 250)).extractor).toBe('2');
});

test('later extractors are skipped when the page has too little other text', async () => {
  let ran = false;
  const later = {
    name: 'later',
    choose: () => {
      ran = true;
      return [];
    },
  };
  await runChain(pageOf(`<ul>${links}</ul><p>Closed.</p>${footer}`), URL, [byModel, later], 200);
  expect(ran).toBe(false);
});

test('an extractor that throws yields to the next', async () => {
  const broken = { name: 'broken', choose: () => Promise.reject(new Error('broken')) };
  expect((await runChain(pageOf(article), URL, [broken, rules], 200)).extractor).toBe('rules');
  await expect(runChain(pageOf(article), URL, [broken], 200)).rejects.toThrow('broken');
});

test('`select` and `remove` take precedence over the extractors', async () => {
  expect(await extract(article, { select: [['main > p:nth-child(2)', 'nav li:first-child a']] })).toMatchObject({
    extractor: 'select',
    text: `Department number 0\n\n${story[1]}`,
  });
  expect(await extract(article, { select: [['.absent']], remove: ['main p:last-child'], minLength: 50 })).toMatchObject(
    {
      extractor: 'blocks',
      text: `${story[0]}\n\n${story[1]}`,
    },
  );
});

test('any tag soup ends without a throw', async () => {
  const names =
    'p div a b ul ol li table tr td th pre code h1 h2 br img math mfrac mover svg script noscript nav main head body form button blockquote constructor'.split(
      ' ',
    );
  const attributes = [
    '',
    ' class="katex"',
    ' class="linenos"',
    ' href="http://["',
    ' href=#',
    ' colspan=0 rowspan=0',
    ' hidden',
    ' type="application/ld+json"',
    ' __proto__=1',
    '/',
  ];
  const token = fc.oneof(
    fc.tuple(fc.constantFrom(...names), fc.constantFrom(...attributes)).map(([name, rest]) => `<${name}${rest}>`),
    fc.constantFrom(...names).map((name) => `</${name}>`),
    fc.constantFrom('<', '<!--', '<![CDATA[', '&#xD800;', '\0', ' ', '1', '{"text":"a"}', story[0]),
    fc.string({ unit: 'binary' }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(token, { maxLength: 60, size: 'max' }),
      fc.constantFrom('blocks', 'rules'),
      async (tokens, name) => {
        const { text, markdown } = await extract(tokens.join(''), { extractors: [name], minLength: 0 });
        expect(text + markdown).not.toContain('\0');
      },
    ),
    { seed: 2, numRuns: 1500 },
  );
});

test.each([
  ['display:none', false],
  ['color: red; DISPLAY: None !important;', false],
  ['visibility:hidden!important', false],
  ['display:block;display:none', false],
  ['display:none;display:block', true],
  ['--display:none', true],
])('Readability takes the style %s as a browser does', async (style, isShown) => {
  const aside = `<div style="${style}"><p>${story[0].replace('harbour', 'castle')}</p></div>`;
  const { text } = await extract(article.replace('</main>', `${aside}</main>`), { extractors: ['readability'] });
  expect([text.includes(story[2]), text.includes('castle')]).toEqual([true, isShown]);
});
