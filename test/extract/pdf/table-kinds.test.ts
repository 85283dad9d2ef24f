import fc from 'fast-check';
import { expect, test } from 'vitest';
import { at, pdf, wrapped } from '../../support/pdf.ts';
import { check } from '../../support/property.ts';
import { extract } from '../pages.ts';
import { markdownOf } from './support.ts';

const across = (ys, from = 50, to = 410) => ys.map((y) => `${from} ${800 - y} m ${to} ${800 - y} l S\n`).join('');
const down = (xs, from, to) => xs.map((x) => `${x} ${800 - from} m ${x} ${800 - to} l S\n`).join('');
const gfm = ([header, ...rows]) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.join(' | ').replaceAll('\n', ' ')} |`)
    .join('\n');
/** The text of cells, in columns that start at 50, 170 and 290. */
const cells = (rows, top, { step = 20, width = 120, font = 'F1' } = {}) =>
  rows
    .flatMap((row, y) =>
      row.map((text, x) => at(top + 13 + step * y, text.split('\n'), { left: 55 + width * x, font })),
    )
    .join('');

const FORM = [
  ['Buoy', 'Colour seen'],
  ['North', ''],
  ['Middle', ''],
  ['South', ''],
];
const FEES = [
  ['Berth', 'Day', 'Week'],
  ['North', '18', '95'],
  ['South', '22', '120'],
];
const WATCHES = [['Watches'], ['Morning'], ['Forenoon'], ['First dog']];

test.each([
  ['a header and one row', FEES.slice(0, 2), across([200, 220, 240])],
  ['blank cells in a grid', FORM, across([200, 220, 240, 260, 280], 50, 290) + down([50, 170, 290], 200, 280)],
  ['blank cells under a ruled header', FORM, across([200, 220, 280])],
  ['one column of boxes', WATCHES, across([200, 220, 240, 260, 280]) + down([50, 410], 200, 280)],
  ['its header above its grid', FEES, across([220, 240, 260]) + down([170, 290], 220, 260)],
])('a table may have %s', async (_, rows, rules) => {
  expect(await markdownOf([cells(rows, 200) + rules])).toBe(gfm(rows));
});

test('one column between rules is a table only if a caption says so', async () => {
  const page = cells(WATCHES, 200) + across([200, 220, 280]);
  expect(await markdownOf([page + at(190, ['Table 2: The day at sea'])])).toContain(gfm(WATCHES));
  expect(await markdownOf([page])).not.toContain('---');
});

test('a caption is no row, and a title inside the frame is one', async () => {
  const caption = at(193, ['Table 4.'], { left: 55 }) + at(193, ['Fees'], { left: 175 });
  expect(await markdownOf([caption + cells(FEES, 200)])).toMatch(/^Table 4\.\sFees\n\n\| Berth/);
  const title = at(193, ['Fees of the northernmost harbour'], { left: 55, font: 'F6' });
  expect(await markdownOf([title + cells(FEES, 200) + across([180, 200, 260])])).toBe(
    gfm([['Fees of the northernmost harbour', '', ''], ...FEES]),
  );
});

test.each([2, 3])('words alone in %i columns are a table under a bold header', async (columns) => {
  const [header, ...rows] = [
    ['Signal', 'Meaning', 'Answer'],
    ['Red flag', 'The gates are shut and no boat may\nenter the lock', 'Wait at the pontoon until you are called'],
    ['Green flag', 'The lock is ready for the next boat', 'Go in at a walking pace and make fast\nat both ends'],
    ['Two lamps', 'A barge is on its way down the\nnarrow reach', 'Keep to the side that has the towpath'],
  ].map((row) => row.slice(0, columns));
  const page = cells([header], 200, { width: 180, font: 'F6' }) + cells(rows, 220, { width: 180, step: 32 });
  expect(await markdownOf([page])).toBe(gfm([header, ...rows]));
});

test('two lists in the cells of a grid are one row', async () => {
  const row = ['Rope\nFenders\n\nAnchor\nChain\nFlares', 'Tea\nBread\nSoup\nApples'];
  const rules = across([200, 220, 300], 50, 290) + down([50, 170, 290], 200, 300);
  expect(await markdownOf([cells([['Gear', 'Stores'], row], 200) + rules])).toBe(
    gfm([['Gear', 'Stores'], row.map((text) => text.replace('\n\n', ' '))]),
  );
});

test('a header that is drawn apart heads its table on every page, and merged cells are marked', async () => {
  const header =
    cells(
      [
        ['Berth', 'Fee'],
        ['', 'Day', 'Week'],
      ],
      60,
    ) +
    across([60, 100]) +
    across([80], 170) +
    down([50, 170, 410], 60, 100) +
    down([290], 80, 100);
  const body = (fee) =>
    cells(
      [
        ['Quay', fee, '95'],
        ['', '22', '120'],
        ['Basin', '9', '40'],
      ],
      104,
    ) +
    across([104, 144, 164]) +
    across([124], 170) +
    down([50, 170, 290, 410], 104, 164);
  const { document, signposts } = await extract('pdf', pdf([header + body('18'), header + body('19')]));
  const table = (fee) =>
    gfm([
      ['Berth', 'Fee', ''],
      ['', 'Day', 'Week'],
      ['Quay', fee, '95'],
      ['', '22', '120'],
      ['Basin', '9', '40'],
    ]);
  expect(document.markdown).toBe(`${table('18')}\n\n${table('19')}`);
  expect(
    JSON.stringify(signposts)
      .match(/(?<="merged":")[^"]+/g)
      .slice(0, 3),
  ).toEqual(['..<', '^..', '^..']);
});

test.each([
  ['the rest of a cell', ['', 'before the spring', ''], true],
  ['a row without a label', ['', 'Paint is due', 'Clerk'], false],
])('after a page break comes %s', async (_, next, isJoined) => {
  const grid = (rows, top) =>
    cells(rows, top) + across([top, top + 20, top + 40]) + down([50, 170, 290, 410], top, top + 40);
  const [header, cut, last] = [
    ['Item', 'Finding', 'Owner'],
    ['Gate', 'It has to be mended', 'Keeper'],
    ['Sign', 'Missing', 'Pilot'],
  ];
  const more = [last, ['Lamp', 'Dim', 'Pilot']];
  const second = cells([next, ...more], 60) + across([60, 80, 100, 120]) + down([50, 170, 290, 410], 60, 120);
  expect(await markdownOf([grid([header, cut], 700), second])).toBe(
    gfm([header, ...(isJoined ? [['Gate', `${cut[1]} ${next[1]}`, 'Keeper']] : [cut, next]), ...more]),
  );
});

test('a chart with a scale is no table, whatever its values', () =>
  check(
    fc.asyncProperty(
      fc.constantFrom(5, 20, 250),
      fc.array(fc.integer({ min: 5, max: 95 }), { minLength: 3, maxLength: 6 }),
      async (step, heights) => {
        const ticks = [0, 1, 2, 3, 4, 5].map((n) => at(403 - 30 * n, [`${n * step}`], { left: 60 }));
        const bars = heights.map(
          (height, n) =>
            at(398 - 1.5 * height, [`${Math.round((height * step) / 20)}`], { left: 110 + 50 * n }) +
            at(415, [`Pier ${'ABCDEF'[n]}`], { left: 105 + 50 * n }),
        );
        const lines = across([250, 280, 310, 340, 370, 400], 90);
        expect(await markdownOf([ticks.join('') + bars.join('') + lines])).not.toContain('---');
      },
    ),
    30,
  ));

test('rows that count down are a table', async () => {
  const rows = [
    ['Depth', 'Boats', 'Fee'],
    ...[40, 30, 20, 10, 0].map((depth, n) => [`${depth}`, `${n * n + 3}`, '7.5']),
  ];
  expect(await markdownOf([cells(rows, 200)])).toBe(gfm(rows));
});

test('contents without leaders are no table', async () => {
  const rows = [
    ['Berths', '3'],
    ['Fuel and water', '8'],
    ['Lights', '8'],
    ['Tides', '21'],
  ];
  expect(await markdownOf([cells(rows, 200)])).not.toContain('---');
  expect(await markdownOf([cells([['Quay', 'Boats'], ...rows], 200)])).toBe(gfm([['Quay', 'Boats'], ...rows]));
});

test('numbered equations are no table', async () => {
  const rows = [
    ['v = s / t', '(1)'],
    ['p = m v', '(2)'],
    ['w = f s', '(3)'],
  ];
  expect(await markdownOf([cells(rows, 200)])).not.toContain('---');
});

test('justified prose in a narrow column is no table', async () => {
  const text =
    'every vessel entering between sunset and the sunrise must carry lanterns forward and at the stern whenever another vessel passes close by it so that nobody aboard mistakes her for a buoy or a post';
  // Helvetica's widths, from a to z.
  const widths = [
    556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722,
    500, 500, 500,
  ];
  const widthOf = (word) => [...word].reduce((sum, letter) => sum + widths[letter.charCodeAt(0) - 97] / 100, 0);
  const lines = wrapped(text, 27).map((line, y) => {
    const words = line.split(' ');
    const space = (125 - widthOf(words.join(''))) / (words.length - 1);
    return words.map((word, n) =>
      at(200 + 12 * y, [word], { left: 50 + widthOf(words.slice(0, n).join('')) + n * space }),
    );
  });
  expect((await markdownOf([lines.flat().join('')])).split(/\s+/)).toEqual(text.split(' '));
});
