// What TeX's papers, slides and questionnaires do.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bodyOf } from '../../../pipeline/extract/pdf/body.ts';
import { plainSheet, wordAt } from '../../../pipeline/extract/pdf/sheet.ts';
import { tidied } from '../../../pipeline/extract/pdf/words.ts';
import { at, wrapped } from '../../support/pdf.ts';
import { check } from '../../support/property.ts';
import { prose } from '../../support/text.ts';
import { documentOf, markdownOf } from './support.ts';

const body = (seed, top, options?) => at(top, wrapped(prose(seed, 60), 68), options);
/** One line, from operators that show text. */
const shown = (top, operators, left = 50) => `BT /F1 10 Tf ${left} ${800 - top} Td ${operators} ET\n`;
const across = (ys, from, to) => ys.map((y) => `${from} ${800 - y} m ${to} ${800 - y} l S\n`).join('');
const cells = (rows, top, font = 'F1') =>
  rows.flatMap((row, y) => row.map((text, x) => at(top + 12 * y, [text], { left: 55 + 70 * x, font }))).join('');
const gfm = ([header, ...rows]) =>
  [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

test('a word that is drawn again is read once, wherever it stands', async () => {
  const place = fc.double({ min: -100, max: 3000, noNaN: true });
  const shift = fc.double({ min: -1.9, max: 1.9, noNaN: true });
  const word = (left, top) => wordAt('tide', { left, top, right: left + 20, bottom: top + 10 }, 10);
  await check(
    fc.property(place, place, shift, shift, (x, y, dx, dy) => {
      const apart = [word(x, y), word(x + 25, y), word(x, y + 12), word(x + 2048, y)];
      expect(tidied(plainSheet(1, 600, 800, [...apart, word(x + dx, y + dy)])).words).toEqual(apart);
    }),
  );
});

describe('words', () => {
  test('an accent that is drawn after other words goes on its letter', async () => {
    const page = shown(100, '(Amt fur Wasser und Wege) Tj') + shown(99.7, '(\\250) Tj', 74.5);
    expect(await markdownOf([page])).toBe('Amt für Wasser und Wege');
  });

  test('the letter of a note joins no word', async () => {
    const raised = (text) => `/F1 7 Tf 4 Ts (${text}) Tj /F1 10 Tf 0 Ts`;
    const page =
      shown(100, `(Ann Miller) Tj ${raised('a')} ( and Bo Carter) Tj ${raised('b')}`) +
      shown(
        130,
        `${raised('a')} (Harbour Office; ) Tj ${raised('b')} (Tide Institute, 2) Tj ${raised('nd')} ( floor) Tj`,
      );
    expect((await documentOf([page])).text).toBe(
      'Ann Miller^(a) and Bo Carter^(b)\n\na Harbour Office; b Tide Institute, 2nd floor',
    );
  });
});

describe('paragraphs', () => {
  test('a long address in smaller type does not break one', async () => {
    const page =
      shown(100, '(The tables for all of the harbours on this coast are kept) Tj') +
      shown(112, '(by the office, for all to see, at ) Tj /F1 9 Tf (tides.example.org/tables/north) Tj') +
      shown(124, '(and are printed once a year.) Tj');
    expect((await documentOf([page])).text).toMatch(
      /^The tables .* kept by the office.*north and are printed once a year\.$/,
    );
  });

  test('an abstract may be spaced more widely than the text', async () => {
    const lines = ['Wales has the tides of Devon, and', 'Devon has the tides of Wales, and', 'both are high.'];
    const abstract = lines.map((line, n) => at(100 + 13 * n, [line], { size: 8 })).join('');
    const { text } = await documentOf([abstract + body(1, 200)]);
    expect(text).toContain(lines.join(' '));
  });

  test('each term of a reference card starts one', async () => {
    const entries = [
      ['ebb', 'lowers the water in the basin by one step'],
      ['flood', 'raises the water in the basin by two steps'],
      ['slack', 'holds the water in the basin where it is now'],
    ];
    const page = entries.map(
      ([term, meaning], n) =>
        at(100 + 12 * n, [term], { left: 100 - 6 * term.length, font: 'F3' }) +
        at(100 + 12 * n, [meaning], { left: 110 }),
    );
    expect((await documentOf([page.join('')])).text.split('\n\n')).toEqual(entries.map((entry) => entry.join(' ')));
  });
});

describe('listings', () => {
  test('letters that are spread over a grid get no spaces between them', async () => {
    const spread = '/F3 10 Tf [(tar) -700 (xf) -700 (tide) -170 (-) -170 (1.2) -170 (.) -170 (tar)] TJ';
    expect(await markdownOf([body(1, 100) + shown(250, spread)])).toContain('```\ntar xf tide-1.2.tar\n```');
  });

  test('one that goes on in the next column keeps its indentation', async () => {
    const column = (seed, top, left) => at(top, wrapped(prose(seed, 70), 45), { left });
    const page =
      column(1, 100, 50) +
      at(270, ['if (high) {', '  close();'], { font: 'F3' }) +
      at(100, ['  wait();', '}'], { font: 'F3', left: 320 }) +
      column(2, 135, 320);
    expect(await markdownOf([page])).toContain('```\nif (high) {\n  close();\n  wait();\n}\n```');
  });

  test('aligned output on a shaded ground is no table', async () => {
    const rows = [
      ['## gauge', 'low', 'high'],
      ['## north', '12', '48'],
      ['## south', '15', '51'],
      ['## west', '11', '45'],
    ];
    const markdown = await markdownOf([`${body(1, 100)}.9 g 50 508 200 52 re f 0 g\n${cells(rows, 250, 'F3')}`]);
    expect(markdown).toMatch(/```\n## gauge +low +high\n## north +12 +48\n/);
  });
});

describe('tables', () => {
  const rows = (name) => [
    ['Gauge', 'Low', 'High'],
    [name, '1.2', '4.8'],
    ['South', '1.5', '5.1'],
    ['West', '1.1', '4.5'],
  ];
  const ruled = (name, top, right) => across([top - 9, top + 3, top + 40], 50, right) + cells(rows(name), top);

  test('two with a line between them stay two', async () => {
    const page = ruled('North', 100, 240) + at(161, ['At neaps'], { left: 55 }) + ruled('East', 182, 225);
    expect(await markdownOf([page])).toBe(`${gfm(rows('North'))}\n\nAt neaps\n\n${gfm(rows('East'))}`);
  });

  test('a close header between two rules keeps the airy rows under it', async () => {
    const header = cells([['Gauge', 'Low', 'High']], 100) + cells([['name', 'water', 'water']], 109);
    const values = rows('North').slice(1);
    const page = across([90, 113], 50, 240) + header + values.map((row, n) => cells([row], 131 + 22 * n)).join('');
    expect(await markdownOf([page])).toBe(gfm([['Gauge name', 'Low water', 'High water'], ...values]));
  });

  test('two among shaded listings stay two', async () => {
    const shaded = (top) => `.9 g 45 ${796 - top} 400 14 re f 0 g\n${at(top, ['show(tides)'], { font: 'F3' })}`;
    const page = shaded(75) + ruled('North', 100, 240) + shaded(165) + ruled('East', 190, 225) + shaded(255);
    const listing = '```\nshow(tides)\n```';
    expect((await markdownOf([page])).split('\n\n')).toEqual([
      listing,
      gfm(rows('North')),
      listing,
      gfm(rows('East')),
      listing,
    ]);
  });

  test('boxes with arrows between them are none', async () => {
    const lines = `${across([100, 130, 160, 190, 220], 100, 300)}${[100, 170, 230, 300].map((x) => `${x} 700 m ${x} 580 l S\n`).join('')}`;
    const labels = [
      [120, 70, 'Open the sea gate'],
      [120, 240, 'Wait'],
      [150, 180, 'Fill'],
      [150, 268, 'Close the inner gate'],
      [180, 110, 'Leave'],
      [210, 240, 'Pay'],
    ];
    const { text } = await documentOf([
      lines + labels.map(([top, left, label]) => at(top, [label], { left })).join(''),
    ]);
    for (const [, , label] of labels) expect(text).toContain(label);
  });

  test('a numbered heading under one is no row', async () => {
    const title =
      at(165, ['2.2'], { left: 55, size: 12, font: 'F6' }) + at(165, ['2024'], { left: 125, size: 12, font: 'F6' });
    expect(await markdownOf([ruled('North', 100, 240) + title + body(1, 190)])).toContain(`${gfm(rows('North'))}\n\n`);
  });

  test('choices side by side are none', async () => {
    const choices = [
      ['Dover', 'Hull', 'Leith'],
      ['Cork', 'Brest', 'Kiel'],
      ['Oslo', 'Riga', 'Vigo'],
    ];
    const page = choices.flatMap((row, y) =>
      row.map(
        (text, x) => `${60 + 120 * x} ${699 - 16 * y} 9 9 re S\n${at(100 + 16 * y, [text], { left: 74 + 120 * x })}`,
      ),
    );
    const markdown = await markdownOf([page.join('')]);
    expect(markdown).not.toContain('|');
    expect(markdown.match(/[A-Z]\w+/g)).toEqual(choices.flat());
  });
});

describe('running heads', () => {
  test('that of a blank page goes too', async () => {
    const pages = [1, 2, 3, 4, 5].map((n) => at(50, [`Tides of the north, ${n}`]) + (n === 4 ? '' : body(n, 100)));
    expect((await documentOf(pages)).text).not.toContain('Tides of the north');
  });

  test.each([
    ['goes if it is made of the others', 'Tide Letters | Ann Miller | 1-7', false],
    ['stays if it says more', 'Tide Letters | Received in May | 1-7', true],
  ])('the footer of the first page %s', async (_, first, stays) => {
    const footer = (n) => (n === 1 ? first : n % 2 ? `Tide Letters | ${n}` : `${n} | Ann Miller`);
    const pages = [1, 2, 3, 4, 5, 6, 7].map((n) => body(n, 100) + at(770, [footer(n)], { size: 7 }));
    expect((await documentOf(pages)).text.includes('Tide Letters')).toBe(stays);
  });
});

describe('headings', () => {
  test('one may end in a colon, over an indented list', async () => {
    const list = at(225, ['1. Close the outer gate before you fill the lock.', '2. Open the sluices.'], { left: 70 });
    const page = body(1, 100) + at(200, ['Going upstream:'], { font: 'F6' }) + list;
    expect(await markdownOf([page])).toMatch(/^# Going upstream:$/m);
  });

  test('the body has a font although most of the text is a table', () => {
    const line = (text, size, font, table?) => ({ text, size, font, table, colour: 0, bold: false });
    const lines = [
      line('Fees', 11, 'Light'),
      line('These hold from May.', 11, 'Book'),
      line('18\t95\n'.repeat(50), 12, '', {}),
    ];
    expect(bodyOf(lines).font).toBe('Book');
  });
});
