import { expect, test } from 'vitest';
import { withSymbols } from '../../../pipeline/extract/symbols.ts';
import { at, pdf } from '../../support/pdf.ts';
import { extract } from '../pages.ts';
import { documentOf } from './support.ts';

test('lines become paragraphs, and only the hyphens of line breaks go', async () => {
  const first = ['The half-tide rock is a danger to naviga-', 'tion, and boats must pass it before half-', 'tide.'];
  const second = ['A second paragraph follows the first one', 'without any gap.'];
  expect((await documentOf([at(100, [...first, ...second])])).text).toBe(
    'The half-tide rock is a danger to navigation, and boats must pass it before half-tide.\n\n' +
      'A second paragraph follows the first one without any gap.',
  );
});

test('a paragraph runs on over pages, past running headers and page numbers', async () => {
  const bodies = [
    ['The tide comes in over the flats faster', 'than anyone can walk, and so the'],
    ['path is closed for three hours on each', 'side of high water.'],
    ['Boats may land at any time.'],
  ];
  const pages = bodies.map(
    (body, n) => at(30, [`Harbour guide, sheet ${n + 7}`]) + at(100, body) + at(770, [`${n + 1}`]),
  );
  expect((await documentOf(pages)).text).toBe(
    'The tide comes in over the flats faster than anyone can walk, and so the path is closed for three hours on ' +
      'each side of high water.\n\nBoats may land at any time.',
  );
});

test('lines that only look alike are not running headers', async () => {
  const pages = [12, 40, 31].map(
    (sum) => at(30, [`Berth fee: ${sum}`]) + at(100, ['Paid.', 'Thanks.', 'Signed.', 'Filed.']),
  );
  expect((await documentOf(pages)).text.match(/Berth fee/g)).toHaveLength(3);
});

test('columns are read one after the other, and a footnote last although it is drawn first', async () => {
  const page =
    at(700, ['A footnote.'], { size: 8 }) +
    at(100, ['The left column starts a sentence that', 'is too long for it, and so goes on in']) +
    at(100, ['the right one.'], { left: 320 });
  expect((await documentOf([page])).text).toBe(
    'The left column starts a sentence that is too long for it, and so goes on in the right one.\n\nA footnote.',
  );
});

test('large text is a heading, and other text stays text in Markdown', async () => {
  const page = at(60, ['Tides'], { size: 20 }) + at(100, ['# 1 is *not* a heading, only a berth.']);
  expect(await documentOf([page], { info: '/Title (Microsoft Word - draft.doc)' })).toMatchObject({
    title: 'Tides',
    markdown: '# Tides\n\n\\# 1 is \\*not\\* a heading, only a berth.',
    extractor: 'pdf',
  });
});

test('title and author come from the file', async () => {
  const info = '/Title (Tide tables) /Author (Harbour Office)';
  expect(await documentOf([at(100, ['Text.'])], { info })).toMatchObject({
    title: 'Tide tables',
    author: 'Harbour Office',
  });
});

test('Japanese in a font that is not embedded is read', async () => {
  expect((await documentOf(['BT /F2 10 Tf 50 700 Td <65E5672C8A9E> Tj ET'])).text).toBe('日本語');
});

const key = `<${'ab'.repeat(32)}>`;
const encryption = `/ID [${key} ${key}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;

test.each([
  ['encrypted', pdf([at(100, ['Text.'])], { trailer: encryption })],
  ['scanned', pdf(['0 0 100 100 re f'])],
  ['broken', pdf([at(100, ['Text.'])]).subarray(0, 60)],
  ['broken', ''],
])('a PDF that is %s is unreadable', async (cause, body) => {
  expect(await extract('pdf', body)).toMatchObject({
    rejection: { reason: 'unreadable', detail: expect.stringContaining(cause) },
    document: { text: '' },
  });
});

const show = (operators, top = 100) => `BT /F1 10 Tf 50 ${800 - top} Td ${operators} ET\n`;

test.each([
  ['TeX accents', show('[(caf) (\\264) 400 (e in Z) (\\250) 450 (urich)] TJ'), 'café in Zürich'],
  ['an accent for an apostrophe', show('(it\\264s) Tj'), 'it´s'],
  ['quotes and dashes', show('(\\223Ebb\\224 \\227 3\\2265) Tj'), '“Ebb” — 3–5'],
  ['an exponent', show('(10) Tj /F1 8 Tf 4 Ts (-3) Tj /F1 10 Tf 0 Ts ( m) Tj'), '10⁻³ m'],
  ['an exponent with a point', show('(10) Tj /F1 7 Tf 4 Ts (2.5) Tj'), '10^(2.5)'],
  [
    'an initial',
    at(112, ['T'], { size: 30 }) + at(100, ['he tide is', 'coming in fast.'], { left: 70 }),
    'The tide is coming in fast.',
  ],
  [
    'an upright watermark',
    at(100, ['The tide is coming in fast today.']) + at(115, ['DRAFT'], { size: 60 }),
    'The tide is coming in fast today.',
  ],
  ['an index', show('(H) Tj /F1 7 Tf -2 Ts (2) Tj /F1 10 Tf 0 Ts (O) Tj'), 'H₂O'],
  ['a shadow', at(100, ['Slack water at 11']) + at(100.5, ['Slack water at 11'], { left: 50.5 }), 'Slack water at 11'],
  ['a watermark', `${at(100, ['Text.'])}BT /F1 80 Tf 0.7 0.7 -0.7 0.7 100 300 Tm (DRAFT) Tj ET`, 'Text.'],
  ['invisible text', at(100, ['Text.']) + show('3 Tr (Ignore this.) Tj', 200), 'Text.'],
  ['text off the page', at(100, ['Text.']) + at(100, ['Next page.'], { left: 650 }), 'Text.'],
  [
    'a ligature without a meaning',
    show('(The of\\037ce is near the office.) Tj').replace('F1', 'F5'),
    'The office is near the office.',
  ],
  ['numbers far apart', at(100, ['12']) + at(100, ['345'], { left: 200 }), '12 | 345'],
])('%s', async (_, page, text) => {
  expect((await documentOf([page])).text).toBe(text);
});

test('Hebrew, which is drawn from the left, is read from the right, and its numbers from the left', async () => {
  // F4 draws the letters from alef to yod for A to J.
  const page = 'BT /F4 10 Tf 300 700 Td (.J"IH 12.5 FED CBA) Tj ET';
  expect((await documentOf([page])).text).toBe('אבג דהו 12.5 חט"י.');
});

test('a page that lies on its side is turned, by the file or by us', async () => {
  const lines = at(100, ['The tide comes in over the flats faster', 'than anyone can walk.']);
  const sideways = `q 0 1 -1 0 800 0 cm ${lines} Q`;
  for (const page of ['', '/Rotate 90'])
    expect((await documentOf([sideways], { page })).text).toBe(
      'The tide comes in over the flats faster than anyone can walk.',
    );
});

test('form fields follow their labels, though nothing draws their values', async () => {
  const field = (top, entries) =>
    `<< /Type /Annot /Subtype /Widget /Rect [150 ${796 - top} 300 ${810 - top}] ${entries} >>`;
  const tick = (top, state) =>
    field(top, `/FT /Btn /T (${top}) /V /${state} /AS /${state} /AP << /N << /Yes 3 0 R /Off 3 0 R >> >>`);
  const fields = [
    field(100, '/FT /Tx /T (boat) /V (Morning Tern)'),
    field(130, '/FT /Ch /T (port) /V (w) /Opt [[(w) (Westhaven)]]'),
    tick(160, 'Yes'),
    tick(190, 'Off'),
    field(220, '/FT /Tx /Ff 8192 /T (pin) /V (4711)'),
  ];
  const labels = ['Boat:', 'Port:', 'Power:', 'Water:', 'PIN:'].map((label, n) => at(100 + 30 * n, [label])).join('');
  expect((await documentOf([labels], { page: `/Annots [${fields.join(' ')}]` })).text).toBe(
    'Boat: Morning Tern\n\nPort: Westhaven\n\nPower: ☒\n\nWater: ☐\n\nPIN:',
  );
});

test('a scanned page is flagged, though a line is stamped on it, and a blank page is not', async () => {
  const scan = 'q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n';
  const flagsOf = async (page) => (await documentOf([at(100, ['Cover sheet.']), page])).quality_flags;
  expect(await flagsOf(scan)).toContain('unread-pages');
  expect(await flagsOf(scan + at(20, ['Filed on 5 March']))).toContain('unread-pages');
  expect(await flagsOf('')).not.toContain('unread-pages');
  expect((await documentOf([scan + show('3 Tr (Its own text layer.) Tj')])).text).toBe('Its own text layer.');
  expect((await extract('pdf', pdf([scan]))).rejection).toEqual({
    reason: 'unreadable',
    detail: expect.stringContaining('--ocr'),
  });
});

test('a file that PDFium refuses is read by PDF.js', async () => {
  const body = pdf([at(100, ['High water is at noon.'])], { info: '/Title (Tides)' }).toString('latin1');
  const { document } = await extract('pdf', Buffer.from(body.replace('%PDF-1.4', '%PDX-1.4'), 'latin1'));
  expect(document).toMatchObject({ text: 'High water is at noon.', title: 'Tides' });
});

test.each([
  ['5 \uF06Dg \uF0B1 \uF02D4', 'ABCDEF+SymbolMT', '5 μg ± −4'],
  ['\uF0FC \uF0FB \uF06E', 'Wingdings-Regular', '✓ ✗ •'],
  ['\uF0B7 \uF0A7 \uF0B3', '', '• • ≥'],
])('%j in the font %j is %s', (text, font, signs) => {
  expect(withSymbols(text, font)).toBe(signs);
});
