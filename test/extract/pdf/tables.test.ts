import fc from 'fast-check';
import { expect, test } from 'vitest';
import { at, pdf, wrapped } from '../../support/pdf.ts';
import { check } from '../../support/property.ts';
import { prose } from '../../support/text.ts';
import { extract } from '../pages.ts';
import { documentOf, markdownOf } from './support.ts';

const line = (x1, y1, x2, y2) => `${x1} ${800 - y1} m ${x2} ${800 - y2} l S\n`;
const gfm = ([header, ...rows]) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.join(' | ').replaceAll('\n', ' ')} |`)
    .join('\n');

/** Draws a table column by column. A cell's lines are separated by line ends. */
function table(rows, style, top = 200) {
  const right = 50 + 120 * rows[0].length;
  const tops = [top];
  for (const row of rows) tops.push(tops.at(-1) + 8 + 12 * Math.max(...row.map((cell) => cell.split('\n').length)));
  const across = { grid: tops, rows: tops, book: [tops[0], tops[1], tops.at(-1)] }[style] ?? [];
  const down = style === 'grid' ? [...rows[0].keys(), rows[0].length].map((x) => 50 + 120 * x) : [];
  const stripes =
    style === 'stripes'
      ? rows.flatMap((_, y) =>
          y % 2 ? [] : `q 0.9 g 50 ${800 - tops[y + 1]} ${right - 50} ${tops[y + 1] - tops[y]} re f Q\n`,
        )
      : [];
  const texts = rows[0].flatMap((_, x) =>
    rows.map((row, y) => at(tops[y] + 13, row[x].split('\n'), { left: 55 + 120 * x })),
  );
  return [
    ...stripes,
    ...across.map((y) => line(50, y, right, y)),
    ...down.map((x) => line(x, top, x, tops.at(-1))),
    ...texts,
  ].join('');
}

const STYLES = ['grid', 'rows', 'book', 'stripes', 'bare'];
const FEES = [
  ['Berth', 'Day', 'Week', 'Share'],
  ['North quay', '', '120.00', '12%'],
  ['South quay by the\nold customs house', '18.50', '', '31%'],
  ['Pontoon', '9.75', '48.00', ''],
  ['Basin', '22.00', '1,150.00', '57%'],
];
const BODY = prose('around', 40);
const body = (top) => at(top, wrapped(BODY, 90));

test.each(STYLES)('a table keeps its empty and its wrapped cells: %s', async (style) => {
  expect(await markdownOf([body(130) + table(FEES, style) + body(350)])).toBe(`${BODY}\n\n${gfm(FEES)}\n\n${BODY}`);
});

test('every value stays in its cell', () =>
  check(
    fc.asyncProperty(
      fc.constantFrom(...STYLES),
      fc.array(fc.array(fc.option(fc.nat(99_999), { freq: 8 }), { minLength: 3, maxLength: 3 }), {
        minLength: 2,
        maxLength: 12,
      }),
      async (style, values) => {
        const rows = [
          FEES[0],
          ['Pier', '7', '11', '5'],
          ...values.map((row, n) => [
            `Berth ${'ABCDEFGHIJKL'[n]}`,
            '3',
            ...row.slice(1).map((value) => `${value ?? ''}`),
          ]),
        ];
        expect(await markdownOf([table(rows, style)])).toBe(gfm(rows));
      },
    ),
    60,
  ));

test('whatever a page looks like, each of its words comes out once', () => {
  const place = fc.tuple(fc.nat(7), fc.nat(20));
  return check(
    fc.asyncProperty(
      fc.uniqueArray(fc.tuple(place, fc.constantFrom('', 'berth', 'Fee ')), {
        selector: ([at]) => `${at}`,
        minLength: 1,
        maxLength: 120,
        size: 'max',
      }),
      fc.array(fc.tuple(place, place), { maxLength: 30, size: 'max' }),
      async (words, boxes) => {
        const texts = words.map(([[x, y], prefix], n) =>
          at(200 + 14 * y, [`${prefix}${10_000 + 7 * n ** 2}`], { left: 30 + 70 * x }),
        );
        const rules = boxes.map(
          ([[x1, y1], [x2, y2]]) => `${25 + 70 * x1} ${611 - 14 * y1} ${70 * (x2 - x1)} ${14 * (y1 - y2)} re S\n`,
        );
        const { text } = await documentOf([rules.join('') + texts.join('')]);
        expect(
          text
            .match(/\d+/g)
            .map(Number)
            .sort((a, b) => a - b),
        ).toEqual(words.map((_, n) => 10_000 + 7 * n ** 2));
      },
    ),
    150,
  );
});

test('a value stays in its row where its column has no rules', async () => {
  const rows = [
    ['Cost', 'Total', 'Direct'],
    ['Rent', '170', ''],
    ['Supplies', '161', '150'],
    ['Travel', '94', ''],
  ];
  const rules =
    [200, 220, 280].map((y) => line(50, y, 410, y)).join('') + [240, 260].map((y) => line(50, y, 290, y)).join('');
  const down = [50, 170, 290, 410].map((x) => line(x, 200, x, 280)).join('');
  expect(await markdownOf([table(rows, 'bare') + rules + down])).toBe(gfm(rows));
});

test('a heading over several columns is in the first of them', async () => {
  const page =
    table(
      [
        ['', '', ''],
        ['Berth', 'Day', 'Week'],
        ['North', '18', '95'],
        ['South', '22', '120'],
      ],
      'bare',
    ) + at(213, ['Fee in euros'], { left: 215 });
  const rules = [200, 240, 280].map((y) => line(50, y, 410, y)).join('') + line(170, 220, 410, 220);
  expect(await markdownOf([page + rules])).toBe(
    gfm([
      ['', 'Fee in euros', ''],
      ['Berth', 'Day', 'Week'],
      ['North', '18', '95'],
      ['South', '22', '120'],
    ]),
  );
});

const days = (from) => [0, 1, 2, 3].map((n) => [`Day ${from + n}`, `${n + from}:15`, `3.${n}`]);
const HEADER = ['Day', 'High water', 'Height'];

test.each([[[HEADER]], [[]]])('a table goes on over a page break, with the header %j again', async (again) => {
  const { document, signposts } = await extract(
    'pdf',
    pdf([table([HEADER, ...days(1)], 'grid', 650), table([...again, ...days(5)], 'grid', 60)]),
  );
  expect(document.markdown).toBe(gfm([HEADER, ...days(1), ...days(5)]));
  expect(signposts).toEqual([
    { line: 0, anchor: 'page=1' },
    { line: 6, anchor: 'page=2' },
  ]);
});

test('a table with a header of its own is a new one', async () => {
  const other = [['Date', 'Low water', 'Depth'], ...days(5)];
  expect(await markdownOf([table([HEADER, ...days(1)], 'grid', 650), table(other, 'grid', 60)])).toBe(
    `${gfm([HEADER, ...days(1)])}\n\n${gfm(other)}`,
  );
});

test('what a cell says stays text', async () => {
  expect(
    await markdownOf([
      table(
        [
          ['a|b', '<b>'],
          ['*1*', '2'],
        ],
        'grid',
      ),
    ]),
  ).toBe('| a\\|b | \\<b> |\n| --- | --- |\n| \\*1\\* | 2 |');
});

test.each([
  [
    'contents',
    ['Berths', 'Fuel', 'Lights', 'Tides'].map(
      (title, n) =>
        at(100 + 14 * n, [`${title} ${'. '.repeat(40)}`]) + at(100 + 14 * n, [`${3 * n + 2}`], { left: 400 }),
    ),
  ],
  [
    'a chart',
    [
      table(
        [40, 30, 20, 10, 0].map((value) => [`${value}`, value % 20 ? '' : 'Flood', '']),
        'grid',
      ),
    ],
  ],
  [
    'a list',
    ['a)', 'b)', 'c)'].map((marker, n) => at(100 + 14 * n, [marker]) + at(100 + 14 * n, [`${n + 10}`], { left: 80 })),
  ],
])('%s is no table', async (_, parts) => {
  expect(await markdownOf([parts.join('')])).not.toContain('---');
});

test.each([
  [
    'amounts that end in their currency',
    'bare',
    [
      ['Item', 'Price', 'Tax'],
      ['Rope', '12,50 \x80', '2,38 \x80'],
      ['Post', '5,00 \x80', ''],
      ['Oar', '45,00 \x80', '8,55 \x80'],
    ],
  ],
  [
    'a scale from zero',
    'grid',
    [
      ['Question', 'Never', 'Rarely', 'Often', 'Mostly', 'Always'],
      ...['Wind', 'Rain'].map((label) => [label, '0', '1', '2', '3', '4']),
    ],
  ],
  [
    'few marks',
    'grid',
    [
      ['Name', 'Mon', 'Tue', 'Wed'],
      ['Pilot', 'X', '', ''],
      ['Keeper', '', '', ''],
      ['Clerk', '', '', 'X'],
    ],
  ],
  [
    'dots for missing values',
    'grid',
    [
      ['Berth', 'Day', 'Week'],
      ['North', '.', '.'],
      ['South', '4', '20'],
    ],
  ],
])('a table may have %s', async (_, style, rows) => {
  const width = rows[0].length > 4 ? 'q 0.7 0 0 0.7 0 0 cm ' : '';
  expect(await markdownOf([width + table(rows, style)])).toBe(gfm(rows).replaceAll('\x80', '€'));
});

test('cells of two lines in a grid are one row, and their numbers stay apart', async () => {
  const rows = [
    ['Name', 'Phone'],
    ['Office\nHarbour', '496 0000\n900 123'],
    ['Pilot\nDuty', '496 0001\n900 124'],
  ];
  expect(await markdownOf([table(rows, 'grid')])).toBe(
    gfm(rows.map((cells) => cells.map((cell) => cell.replace(/(\d)\n/, '$1; ')))),
  );
});

test('a sheet whose numbers stand at the right of their cells, under headings at the left, keeps its columns', async () => {
  const rows = [
    ['Id', 'Name', 'Debit', 'Credit'],
    ['101', 'Rope', '262', ''],
    ['102', 'Paint', '', '130'],
    ['103', 'Oar', '484', ''],
    ['104', 'Fuel', '713', ''],
  ];
  const cells = rows.flatMap((row, y) =>
    row.map((text, x) => at(100 + 13 * y, [text], { left: 50 + 64 * x + (/^\d/.test(text) ? 45 : 0) })),
  );
  expect(await markdownOf([cells.join('')])).toBe(gfm(rows));
});

test('tables that end high on their pages are not joined, and a row that recurs is no header', async () => {
  const [first, second] = [2, 5].map((from) => [HEADER, days(1)[0], ...days(from)]);
  expect(await markdownOf([table(first, 'grid', 60), table(second, 'grid', 60)])).toBe(
    `${gfm(first)}\n\n${gfm(second)}`,
  );
  expect(await markdownOf([table(first, 'grid', 600), table(second, 'grid', 60)])).toBe(
    gfm([...first, ...second.slice(1)]),
  );
});
