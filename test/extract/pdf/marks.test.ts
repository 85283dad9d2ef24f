import { describe, expect, test } from 'vitest';
import { open } from '../../../pipeline/extract/pdf/pdfium/index.ts';
import { at, pdf, wrapped } from '../../support/pdf.ts';
import { prose } from '../../support/text.ts';
import { extract } from '../pages.ts';
import { documentOf, markdownOf } from './support.ts';

/** Helvetica's digits are all this wide at 10 points. */
const DIGIT = 5.56;
const line = (left, top, right, bottom = top) => `${left} ${800 - top} m ${right} ${800 - bottom} l S\n`;
const square = (left, baseline, paint = 'S', side = 9) => `${left} ${799 - baseline} ${side} ${side} re ${paint}\n`;
const cross = (left, baseline) =>
  line(left, baseline + 1, left + 9, baseline - 8) + line(left, baseline - 8, left + 9, baseline + 1);
const rect = (left, baseline, right) => `/Rect [${left} ${797 - baseline} ${right} ${810 - baseline}]`;
const link = (place, address) => `/Subtype /Link ${place} /A << /S /URI /URI (${address}) >>`;
const annotated = (...all) => ({ page: `/Annots [${all.map((each) => `<< ${each} >>`).join(' ')}]` });
/** A line whose odd parts are bold. */
const mixed = (top, ...parts) =>
  `BT 50 ${800 - top} Td ${parts.map((part, n) => `/F${n % 2 ? 6 : 1} 10 Tf (${part}) Tj`).join(' ')} ET\n`;

// "not" is from 100 to 114.
const CLAUSE = at(100, ['You may'], { left: 57 }) + at(100, ['not sublet, and not sell.'], { left: 100 });
const STRUCK = 'You may ~~not~~ sublet, and not sell.';

/** Rows of 20 points from 200 down, and columns of 100 from 50. The first cell's text is at 55, 214. */
function grid(rows) {
  const [right, bottom] = [50 + 100 * rows[0].length, 200 + 20 * rows.length];
  return [
    ...[...rows, []].map((_, n) => line(50, 200 + 20 * n, right)),
    ...[...rows[0], ''].map((_, n) => line(50 + 100 * n, 200, 50 + 100 * n, bottom)),
    ...rows.flatMap((cells, y) => cells.map((text, x) => at(214 + 20 * y, [text], { left: 55 + 100 * x }))),
  ].join('');
}
const rowsOf = (markdown) => markdown.split('\n').map((row) => row.replace(/ +/g, ' '));

describe('strikes', () => {
  test.each([
    ['a line', line(100, 97, 114)],
    ['a thin rectangle', '100 702.5 14 0.6 re f'],
    ['two lines', line(100, 96, 114) + line(100, 98, 114)],
    ['a line for each letter', line(100, 97, 105.5) + line(105.5, 97, 111) + line(111, 97, 114)],
  ])('%s strikes out its word and no other, in the plain text too', async (_, drawing) => {
    expect(await documentOf([CLAUSE + drawing])).toMatchObject({ markdown: STRUCK, text: STRUCK });
  });

  test.each([
    `/Subtype /StrikeOut ${rect(100, 100, 114)}`,
    `/Subtype /StrikeOut ${rect(50, 100, 300)} /QuadPoints [100 710 114 710 100 697 114 697]`,
    `/Subtype /Line ${rect(90, 100, 124)} /L [100 703 114 703]`,
    '/Subtype /Ink /Rect [99 701 115 705] /InkList [[99 702 115 704]]',
  ])('so does the annotation %s', async (annotation) => {
    expect(await markdownOf([CLAUSE], annotated(annotation))).toBe(STRUCK);
  });

  test.each([
    ['an underline', line(100, 101, 114)],
    ['an overline', line(100, 92, 114)],
    ['a rule across the page', line(20, 97, 580)],
    ['a dashed rule', Array.from({ length: 80 }, (_, n) => line(20 + 5 * n, 97, 23.5 + 5 * n)).join('')],
    ['a white line', `1 G ${line(100, 97, 114)}`],
    ['the side of a frame', '100 703 14 40 re S'],
  ])('%s is none', async (_, drawing) => {
    expect(await markdownOf([CLAUSE + drawing])).toBe('You may not sublet, and not sell.');
  });

  test('a part of a word is struck, with its sign', async () => {
    const page = at(100, ['$500$650, net']) + line(50, 97, 50 + 4 * DIGIT);
    expect(await markdownOf([page])).toBe('~~$500~~$650, net');
    // Also beside text that runs from the right.
    expect(await markdownOf([page + at(200, ['ABC'], { font: 'F4' })])).toContain('~~$500~~$650, net');
  });

  test('on a page that lies on its side', async () => {
    expect(await markdownOf([CLAUSE + line(100, 97, 114)], { page: '/Rotate 90' })).toBe(STRUCK);
  });

  test('a strike goes on over a hyphen and the end of a page', async () => {
    const lines = wrapped(prose('lease', 60).toLowerCase().replace(/[.,]/g, ''), 70).slice(0, 3);
    const first = at(700, [...lines, lines[0]]) + at(736, ['inter-'], { left: 370 }) + line(370, 733, 393);
    const second = at(100, ['national waters.']) + line(50, 97, 85);
    expect(await markdownOf([first, second])).toMatch(/^[^~]+~~international~~ waters\.$/);
  });

  test('of many equal words, those are struck that have a line', async () => {
    for (let seed = 1; seed <= 10; seed++) {
      const isStruck = (n) => (n * n * seed + seed) % 7 < 2;
      const numbers = Array.from({ length: 30 }, (_, n) => String(10 + ((n * seed) % 2)));
      const lines = [0, 10, 20].map((n) => numbers.slice(n, n + 10).join(' '));
      const left = (n) => 50 + (n % 10) * 2.5 * DIGIT;
      const strikes = numbers.map((_, n) =>
        isStruck(n) ? line(left(n), 97 + 12 * Math.floor(n / 10), left(n) + 11) : '',
      );
      const { text } = await documentOf([at(100, lines) + strikes.join('')]);
      const found = text.split('~~').flatMap((part, n) => (part.match(/\d+/g) ?? []).map(() => n % 2 === 1));
      expect(found).toEqual(numbers.map((_, n) => isStruck(n)));
    }
  });
});

describe('checkboxes', () => {
  const labels = at(100, ['Insured:']) + at(100, ['Yes'], { left: 113 }) + at(100, ['No'], { left: 153 });
  const both = labels + square(100, 100) + square(140, 100);

  test.each([
    ['a cross', cross(140, 100)],
    ['a tick', '141 703 m 144 700 l 150 710 l S'],
    ['a letter', at(99.5, ['X'], { left: 141.5, size: 9 })],
    ['a smaller square', '142 701 5 5 re f'],
  ])('%s ticks one', async (_, tick) => {
    expect(await markdownOf([both + tick])).toBe('Insured: ☐ Yes ☒ No');
  });

  test('so does ink', async () => {
    const ink = annotated(`/Subtype /Ink ${rect(139, 100, 151)} /InkList [[141 703 144 700 150 710]]`);
    expect(await markdownOf([both], ink)).toBe('Insured: ☐ Yes ☒ No');
  });

  test('a frame may be white on black', async () => {
    const frame = (x) => `0 g ${square(x, 100, 'f')} 1 g ${square(x + 1, 99, 'f', 7)}`;
    expect(await markdownOf([labels + frame(100) + frame(140) + cross(140, 100)])).toBe('Insured: ☐ Yes ☒ No');
  });

  test('a frame may be four rules', async () => {
    const frame = (x) => [`${x} 708 9 .4`, `${x} 699 .4 9`, `${x + 8.6} 699 .4 9`, `${x} 699 9 .4`, ''].join(' re f ');
    expect(await markdownOf([labels + frame(100) + frame(140) + cross(100, 100)])).toBe('Insured: ☒ Yes ☐ No');
  });

  test.each([
    ['bullets', square(104, 98, 'S', 4) + square(144, 98, 'S', 4)],
    ['the keys of a chart', `1 g ${square(100, 100, 'B')} 1 0 0 rg ${square(140, 100, 'B')}`],
    ['markers on lines', square(100, 100) + line(92, 96.5, 112) + square(140, 100) + line(133, 96.5, 152)],
    ['the cells of a comb', square(91, 100) + square(100, 100)],
  ])('%s are none', async (_, drawing) => {
    expect(await markdownOf([labels + drawing])).not.toMatch(/[☐☒]/);
  });

  test('a form field is not doubled by the frame under it', async () => {
    const field = `/Subtype /Widget /FT /Btn /T (no) /V /On /AS /On /Rect [140 699 149 708] /AP << /N << /On null >> >>`;
    expect((await markdownOf([both], annotated(field))).match(/[☐☒]/g)).toHaveLength(2);
  });
});

test.each([
  ['/V /Yes /AS /Yes', '☒'],
  ['/V /Yes', '☒'],
  ['/V /Yes /AS /Off', '☐'],
])('a checkbox with %s, whose drawing has another name, is %s', async (state, sign) => {
  const field = `/Subtype /Widget /FT /Btn /T (a) ${state} /Rect [300 699 309 708] /AP << /N << /on 3 0 R /Off 3 0 R >> >>`;
  expect((await markdownOf([CLAUSE], annotated(field))).match(/[☐☒]/g)).toEqual([sign]);
});

describe('links, bold type and notes', () => {
  test.each([
    ['www.example.com', 'http://www.example.com/'],
    ['example.co.uk/a', 'http://example.co.uk/a'],
    ['ann@example.org', 'mailto:ann@example.org'],
    ['notes.md', expect.not.stringContaining('//notes.md')],
  ])('a link to %s, without a scheme', async (address, href) => {
    const markdown = await markdownOf([CLAUSE], annotated(link(rect(99, 100, 115), address)));
    expect(/\]\((.*?)\)/.exec(markdown)?.[1] ?? '').toEqual(href);
  });

  test('a link has its address, and one to a script or a page of the file only its words', async () => {
    const place = rect(99, 100, 115);
    expect(await documentOf([CLAUSE], annotated(link(place, 'https://a.example/?b=1&c="2"')))).toMatchObject({
      markdown: 'You may [not](https://a.example/?b=1&c=%222%22) sublet, and not sell.',
      text: 'You may not sublet, and not sell.',
    });
    for (const other of [link(place, 'javascript:go'), `/Subtype /Link ${place} /Dest [0 /Fit]`])
      expect(await markdownOf([CLAUSE], annotated(other))).toBe('You may not sublet, and not sell.');
  });

  test('bold words are marked without the signs that touch them, and headings are not', async () => {
    const heading = at(60, ['Terms'], { size: 18, font: 'F6' });
    const page = heading + mixed(100, 'Pay by ', 'R&D day', ', or pay \\(', 'twice', '\\) by the next day <at noon>.');
    expect(await markdownOf([page])).toBe(
      '# Terms\n\nPay by **R&D day**, or pay (**twice**) by the next day \\<at noon>.',
    );
  });

  test('a bold running head does not pass its weight to the same words in the text', async () => {
    const pages = [1, 2, 3, 4].map(
      (n) => at(30, ['Harbour rules'], { font: 'F6' }) + at(200, wrapped(`${prose(n, 40)} Harbour rules apply.`, 80)),
    );
    expect(await markdownOf(pages)).not.toContain('**');
  });

  test('a note follows the paragraph that it is beside, whole, unless it is hidden', async () => {
    const long = 'Too <b>dear</b>. '.repeat(400).trim();
    const notes = annotated(
      `/Subtype /Text ${rect(500, 100, 520)} /T (Ann) /Contents (${long})`,
      `/Subtype /Text ${rect(500, 100, 520)} /F 2 /Contents (Hidden)`,
      `/Subtype /Highlight ${rect(50, 200, 80)} /Contents (Agreed)`,
      `/Subtype /FreeText ${rect(50, 300, 200)} /DA (/Helv 10 Tf) /Contents (Signed by Bo.)`,
    );
    expect(await markdownOf([at(100, ['The fee is due.']) + at(200, ['The term is a year.'])], notes)).toBe(
      `The fee is due.\n\n> Ann: ${long.replaceAll('<', '\\<')}\n\nThe term is a year.\n\n> Agreed\n\nSigned by Bo.`,
    );
  });
});

test('all of them hold in the cells of a table', async () => {
  const rows = [['Berth', 'Fee', 'Paid'], ...['North', 'South', 'West'].map((name) => [name, '500', ''])];
  const boxes = [234, 254, 274].map((baseline) => square(290, baseline)).join('') + cross(290, 274);
  const page = grid(rows).replace('/F1 10 Tf 55 526', '/F6 10 Tf 55 526') + line(155, 251, 172) + boxes;
  const options = annotated(
    link(rect(54, 234, 82), 'https://a.example/north'),
    `/Subtype /Text ${rect(180, 254, 200)} /Contents (Waived)`,
  );
  const { document } = await extract('pdf', pdf([page], options));
  expect(rowsOf(document.markdown).slice(2)).toEqual([
    '| [North](https://a.example/north) | 500 | ☐ |',
    '| South | ~~500~~ | ☐ |',
    '| **West** | 500 | ☒ |',
    '',
    '> Waived',
  ]);
});

test('in a table that goes on over a page, the right one of equal cells is struck', async () => {
  const rows = (name, count) => [['Berth', 'Fee'], ...Array.from({ length: count }, (_, n) => [`${name} ${n}`, '500'])];
  const markdown = await markdownOf([grid(rows('North', 24)), grid(rows('South', 3)) + line(155, 251, 172)]);
  expect(markdown.match(/Berth/g)).toHaveLength(1);
  expect(rowsOf(markdown).filter((row) => row.includes('~~'))).toEqual(['| South 1 | ~~500~~ |']);
});

test('each of the shaded areas of one path has its own edges', async () => {
  const file = await open(pdf(['0.8 g 50 700 200 20 re 50 660 200 20 re f']));
  expect((await file.sheet(1)).shading.across.map((edge) => edge.at)).toEqual([80, 100, 120, 140]);
  await file.close();
});
