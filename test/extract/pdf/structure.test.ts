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
  const { document, pages: starts } = await extract('pdf', pdf(pages));
  const lines = document.markdown.split('\n');
  expect(starts.map(({ line, page }) => [page, lines[line]])).toEqual([
    [1, '# Tides'],
    [3, 'The third page.'],
    [4, 'The fourth page.'],
  ]);
});
