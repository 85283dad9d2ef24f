import { expect, test } from 'vitest';
import { at, pdf, wrapped } from '../../support/pdf.ts';
import { prose } from '../../support/text.ts';
import { extract } from '../pages.ts';
import { documentOf, markdownOf } from './support.ts';

const BODY = prose('body', 40);
const body = (top) => at(top, wrapped(BODY, 68));

test('columns that are drawn row by row are read one after the other', async () => {
  const texts = [prose('left', 60), prose('right', 60)];
  const [left, right] = texts.map((text) => wrapped(text, 45));
  const rows = left.map((line, n) => at(100 + 12 * n, [line]) + at(100 + 12 * n, right.slice(n, n + 1), { left: 320 }));
  const page =
    at(60, ['News from the harbour and from the marshes'], { size: 20 }) +
    rows.join('') +
    at(100 + 12 * left.length, right.slice(left.length), { left: 320 });
  expect((await documentOf([page])).text.replace(/\s+/g, ' ')).toBe(
    `News from the harbour and from the marshes ${texts.join(' ')}`,
  );
});

test.each([1, 5])('line numbers in the margin go, in steps of %i', async (step) => {
  const text = prose('numbered', 330).toLowerCase();
  const lines = wrapped(text, 80);
  const numbers = lines.map((_, n) =>
    (n + 1) % step === 0 ? at(100 + 12 * n, [`${n + 1}`], { left: 20, size: 8 }) : '',
  );
  expect((await documentOf([numbers.join('') + at(100, lines)])).text.replace(/\s+/g, ' ')).toBe(text);
});

test('the numbers of clauses are no line numbers', async () => {
  const clauses = [1, 2, 3, 4, 5].map((n) => at(80 + 20 * n, [`${n}`], { left: 20 }) + at(80 + 20 * n, [prose(n, 8)]));
  expect((await documentOf([clauses.join('')])).text.match(/\d/g)).toEqual(['1', '2', '3', '4', '5']);
});

test('a running head goes though it names the topic of each page', async () => {
  const pages = ['anchor', 'buoy', 'cleat'].map(
    (topic, n) => at(30, [topic]) + at(30, [`${n + 41}`], { left: 500 }) + at(100, wrapped(prose(topic, 40), 80)),
  );
  expect((await documentOf(pages)).text).not.toMatch(/\d/);
});

test('the outline gives headings their levels, though they look like the text', async () => {
  const page =
    at(60, ['1 Berths']) + body(80) + at(150, ['1.1 Visitors']) + body(162) + at(240, ['2 Fuel']) + body(260);
  const outline = [
    ['Berths', 1, [['Visitors', 1]]],
    ['2 Fuel', 1],
    ['Nowhere', 1],
  ];
  expect(await markdownOf([page], { outline })).toBe(
    ['# 1 Berths', BODY, '## 1.1 Visitors', BODY, '# 2 Fuel', BODY].join('\n\n'),
  );
});

test('without an outline, size and weight give the levels, and entries of the contents are no headings', async () => {
  const page =
    at(60, ['Harbour'], { size: 20 }) +
    at(90, ['Berths . . . . . . . . . . . . 2'], { size: 14 }) +
    at(130, ['Berths'], { size: 14 }) +
    body(150) +
    at(230, ['Visitors'], { font: 'F6' }) +
    body(242);
  expect((await markdownOf([page])).match(/^#.*/gm)).toEqual(['# Harbour', '## Berths', '### Visitors']);
});

test('lists are nested by their indentation, and keep their numbers', async () => {
  const items = [
    [50, '3. Call the keeper.'],
    [65, '\x95 By radio.'],
    [65, '\x95 By phone.'],
    [50, '4. Pay.'],
  ];
  expect(await markdownOf([items.map(([left, text], n) => at(100 + 12 * n, [text], { left })).join('')])).toBe(
    '3. Call the keeper.\n   - By radio.\n   - By phone.\n4. Pay.',
  );
});

test('code is fenced, with its indentation, its empty lines and its columns', async () => {
  const code = ['if (tide > 3) {', '  open("<gate>",   2);', '', '  # wait', '}'];
  expect(await markdownOf([body(100) + at(170, code, { font: 'F3' }) + body(260)])).toBe(
    `${BODY}\n\n\`\`\`\n${code.join('\n')}\n\`\`\`\n\n${BODY}`,
  );
});

test('a typescript is prose, though it is all in monospace', async () => {
  const text = prose('typed', 80);
  expect(await markdownOf([at(100, wrapped(text, 70), { font: 'F3' })])).toBe(text);
});

test('each block keeps the page that it starts on', async () => {
  const pages = [
    at(60, ['Tides'], { size: 20 }) + body(100),
    '',
    at(100, ['The third page.']),
    at(100, ['The fourth page.']),
  ];
  const { document, signposts } = await extract('pdf', pdf(pages));
  const lines = document.markdown.split('\n');
  expect(signposts.map(({ line, anchor }) => [anchor, lines[line]])).toEqual([
    ['page=1', '# Tides'],
    ['page=3', 'The third page.'],
    ['page=4', 'The fourth page.'],
  ]);
});

test('line numbers go also from a page whose text does not show what they are', async () => {
  const numbered = (lines, from) =>
    lines.map((text, n) => at(100 + 12 * n, [`${from + n}`], { left: 20 }) + at(100 + 12 * n, [text])).join('');
  const pages = [numbered(wrapped(prose('first', 120).toLowerCase(), 80), 10), numbered(['Sources.', 'None.'], 30)];
  expect((await documentOf(pages)).text).not.toMatch(/\d/);
});

test.each([
  [
    'years beside their events',
    [
      [2018, 2019, 2020, 2021]
        .map(
          (year, n) =>
            at(100 + 12 * n, [`${year}`], { left: 15 }) + at(100 + 12 * n, ['the harbour was dredged again']),
        )
        .join(''),
    ],
    /2018.*2021/s,
  ],
  [
    'the numbers of invoices',
    [1041, 1042].map((number) => at(60, [`Invoice no. ${number}`]) + body(100)),
    /1041.*1042/s,
  ],
  ['an amount that recurs', [1, 2].map(() => body(100) + at(700, ['Due: $120.00'])), /\$120.*\$120/s],
  ['a code at the foot of a page', [body(100) + at(700, ['4821'])], /4821/],
  [
    'a line where other pages have a running head',
    ['Ann', 'Ann', 'Ann', 'Bob'].map((name) => at(30, [`Owner: ${name}`]) + body(100)),
    /Bob/,
  ],
  ['a minus before an amount', [at(100, ['- $20.00 discount'])], /- \$20/],
])('%s stay', async (_, pages, pattern) => {
  expect((await documentOf(pages)).text).toMatch(pattern);
});

test('short blocks side by side are read in the order in which they are drawn', async () => {
  const page =
    at(100, ['Bill to', 'Mill Road', 'Westhaven']) + at(100, ['Ship to', 'Dock Road', 'Eastport'], { left: 300 });
  expect((await documentOf([page])).text.replace(/\s+/g, ' ')).toBe(
    'Bill to Mill Road Westhaven Ship to Dock Road Eastport',
  );
});

test('a second set of columns comes after the first, though its heading crosses no gutter', async () => {
  const texts = ['a', 'b', 'c', 'd'].map((seed) => prose(seed, 24));
  const column = (n, top) => at(top, wrapped(texts[n], 45), { left: n % 2 ? 320 : 50 });
  const page = column(0, 100) + column(1, 100) + at(165, ['Later'], { size: 14 }) + column(2, 180) + column(3, 180);
  expect((await documentOf([page])).text.replace(/\s+/g, ' ')).toBe(texts.toSpliced(2, 0, 'Later').join(' '));
});
