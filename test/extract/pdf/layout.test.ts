import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../train/random.ts';
import { at, pdf, wrapped } from '../../support/pdf.ts';
import { prose } from '../../support/text.ts';
import { extract } from '../pages.ts';
import { documentOf, markdownOf } from './support.ts';

const BODY = prose('body', 60);
const body = (top, options?) => at(top, wrapped(BODY, 68), options);
const paragraphsOf = async (pages) => (await documentOf(pages)).text.split('\n\n');
const headingsOf = async (pages) => (await markdownOf(pages)).match(/^#.*/gm) ?? [];
/** Text that runs up the page, from `bottom` points down it. */
const upwards = (left, bottom, text, size = 10) =>
  `BT /F1 ${size} Tf 0 1 -1 0 ${left} ${800 - bottom} Tm (${text}) Tj ET\n`;

describe('sideways text', () => {
  const STAMP = 'preprint:2207.0042v3 [geo.SEA] 9 Aug 2022';

  test('a stamp in the margin is a paragraph of its own, and no title', async () => {
    const text = prose('long', 400);
    const document = await documentOf([
      at(70, ['On tides'], { size: 16 }) + at(100, wrapped(text, 90)) + upwards(30, 520, STAMP, 20),
    ]);
    expect(document.title).toBe('On tides');
    expect(document.text.split('\n\n')).toEqual([STAMP, 'On tides', text]);
  });

  test('a stamp waits for the end of a sentence that runs over from the page before', async () => {
    const pages = [
      at(100, ['The tide comes in over the flats faster', 'than anyone can walk, and so the']),
      at(100, ['path is closed for three hours on each', 'side of high water.']) + upwards(30, 500, 'Received in May'),
    ];
    expect(await paragraphsOf(pages)).toEqual([expect.stringContaining('so the path is closed'), 'Received in May']);
  });

  test('a stamp on every page goes, and the label of an axis stays', async () => {
    const pages = [1, 2, 3].map(
      (n) =>
        at(100, wrapped(prose(n, 60), 68), { left: 120 }) +
        upwards(30, 500, 'Library copy') +
        upwards(100, 400, 'Height in metres'),
    );
    const { text } = await documentOf(pages);
    expect(text).not.toContain('Library');
    expect(text.match(/^Height in metres$/gm)).toHaveLength(3);
  });

  test('wherever it stands, it leaves the paragraph whole', async () => {
    const random = seededRandom(7);
    for (let round = 0; round < 10; round++) {
      const left = random() < 0.5 ? 15 + 25 * random() : 450 + 130 * random();
      const page = body(200) + upwards(left, 220 + 200 * random(), 'Not for navigation', 6 + 14 * random());
      expect((await paragraphsOf([page])).sort()).toEqual([BODY, 'Not for navigation'].sort());
    }
  });

  test('Japanese in a font for vertical writing is read column by column, from the right', async () => {
    const columns = ['朝になって、港の船はゆっく', 'りと沖へ出ていった。夜には', '戻って、魚を市場へ運ぶ。'];
    const hex = (text) => Buffer.from(text, 'utf16le').swap16().toString('hex');
    const page = columns.map((text, n) => `BT /F2 14 Tf ${500 - 24 * n} 700 Td <${hex(text)}> Tj ET\n`).join('');
    const file = Buffer.from(pdf([page]).toString('latin1').replace('UCS2-H', 'UCS2-V'), 'latin1');
    expect((await extract('pdf', file)).document.text).toBe(columns.join(''));
  });
});

describe('running heads', () => {
  const pagesWith = (extra) => [0, 1, 2].map((n) => at(130, wrapped(prose(n, 60), 68)) + extra(n));
  const WARNING = 'Close the sea cock before you start.';

  test.each([
    ['a warning under the text', () => at(300, [WARNING]), /sea cock/g],
    ['a warning near the foot', () => at(700, [WARNING]), /sea cock/g],
    ['a warning over the text', () => at(90, [WARNING]), /sea cock/g],
    ['a step that has the number of its page', (n) => at(108, [`Step ${n + 1}`]), /Step \d/g],
  ])('%s stays on every page', async (_, extra, pattern) => {
    expect((await documentOf(pagesWith(extra))).text.match(pattern)).toHaveLength(3);
  });

  test('the headers of columns stay, though they are at the top of each page', async () => {
    const row = (top, cells) => cells.map((cell, n) => at(top, [cell], { left: 50 + 150 * n })).join('');
    const pages = [0, 1].map(
      (page) =>
        row(30, ['Berth', 'Length', 'Depth']) +
        [0, 1, 2].map((n) => row(50 + 12 * n, [`North ${page}${n}`, `${20 + n + 7 * page}`, `${3 + n}.5`])).join('') +
        at(200, wrapped(prose(page, 60), 68)),
    );
    expect((await documentOf(pages)).text.match(/Berth\W+Length\W+Depth/g)).toHaveLength(2);
  });

  test.each([
    ['in the margin', () => at(30, ['Harbour guide'])],
    ['in small type within a wide margin', () => at(100, ['Harbour guide'], { size: 8 })],
    ['beside the number of the page', (n) => at(108, [`Harbour guide | ${n + 1}`])],
  ])('a line %s goes', async (_, extra) => {
    expect((await documentOf(pagesWith(extra))).text).not.toContain('Harbour guide');
  });

  test('one that cannot be proved stays above both columns, and is no heading', async () => {
    const [left, right] = ['left', 'right'].map((seed) => prose(seed, 60));
    const page =
      at(30, ['84']) +
      at(30, ['HARBOUR GUIDE'], { left: 450 }) +
      at(60, wrapped(left, 45)) +
      at(60, wrapped(right, 45), { left: 320 });
    expect((await markdownOf([page])).replace(/\s+/g, ' ')).toBe(`84 HARBOUR GUIDE ${left} ${right}`);
  });
});

describe('order', () => {
  const note = (left) => at(124, ['See the chart of', 'the outer banks.'], { left, size: 8 });

  test('a note in the margin follows the paragraph beside it', async () => {
    const next = prose('next', 40);
    const lines = wrapped(BODY, 68);
    const page =
      at(100, lines.slice(0, 3), { left: 130 }) +
      note(20) +
      at(136, lines.slice(3), { left: 130 }) +
      at(200, wrapped(next, 68), { left: 130 });
    expect(await paragraphsOf([page])).toEqual([BODY, 'See the chart of the outer banks.', next]);
  });

  test('a note in the margin does not part a paragraph that runs onto the next page', async () => {
    const text = prose('over', 120).toLowerCase().replaceAll('.', '');
    const lines = wrapped(text, 68);
    const pages = [at(100, lines.slice(0, 7)) + note(450), at(100, lines.slice(7))];
    expect(await paragraphsOf(pages)).toEqual([text, 'See the chart of the outer banks.']);
  });

  test('the boxes of a slide are read one by one', async () => {
    const boxes = [
      ['Spring tides', 'Large range'],
      ['Neap tides', 'Small range'],
      ['Slack water', 'No stream'],
    ];
    const page = boxes
      .map(
        ([title, text], n) =>
          at(200, [title], { left: 50 + 180 * n, size: 16 }) + at(245, [text], { left: 50 + 180 * n, size: 12 }),
      )
      .join('');
    expect(await paragraphsOf([page])).toEqual(boxes.flat());
  });

  test('a mark that is raised far stays in its line', async () => {
    const page = 'BT /F1 10 Tf 50 700 Td (See the tide table) Tj /F1 7 Tf 5 Ts (4) Tj /F1 10 Tf 0 Ts ( first.) Tj ET';
    expect(await paragraphsOf([page])).toEqual(['See the tide table⁴ first.']);
  });
});

describe('headings', () => {
  test.each([
    ['its colour', `0 0.3 0.8 rg ${at(220, ['Night passages'])} 0 g `, '# Night passages'],
    ['its capitals and its number', at(220, ['3. NIGHT PASSAGES']), '# 3. NIGHT PASSAGES'],
    ['its weight, though it ends in a colon', at(220, ['Before you sail:'], { font: 'F6' }), '# Before you sail:'],
  ])('one in the size of the text is known by %s', async (_, heading, expected) => {
    expect(await headingsOf([body(100) + heading + body(232)])).toEqual([expected]);
  });

  test.each([
    ['a caption', at(220, ['Figure 2: The outer banks'], { font: 'F6', size: 12 })],
    ['a short line of the text', at(220, ['Night passages'])],
  ])('%s is none', async (_, line) => {
    expect(await headingsOf([body(100) + line + body(245)])).toEqual([]);
  });

  test('an item of a list stays one, though its first line is bold', async () => {
    const item = at(220, ['1.']) + at(220, ['Fenders'], { left: 65, font: 'F6' }) + body(235, { left: 65 });
    expect(await markdownOf([body(100) + item])).toMatch(/^1\. \W*Fenders/m);
  });

  test('the number of a chapter joins its title', async () => {
    const page = at(100, ['4'], { size: 26 }) + at(130, ['Night passages'], { size: 18 }) + body(170);
    expect(await headingsOf([page])).toEqual(['# 4 Night passages']);
  });

  test('numbers give the levels within one size', async () => {
    const bold = (top, text) => at(top, [text], { font: 'F6' });
    const page = bold(100, '2 Berths') + body(115) + bold(230, '2.1 Visitors') + body(245);
    expect(await headingsOf([page])).toEqual(['# 2 Berths', '## 2.1 Visitors']);
  });

  test('long footnotes do not make the text above them a heading', async () => {
    const page =
      body(100) + at(200, ['The banks move each year']) + at(400, wrapped(prose('notes', 150), 100), { size: 8 });
    expect(await headingsOf([page])).toEqual([]);
  });
});
