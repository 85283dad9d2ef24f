import { expect, test } from 'vitest';
import { extract } from './pages.ts';

const FONTS = `<< /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
  /F2 << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [
    << /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3
      /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
      /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 >> >> ] >> >>`;

/** A PDF with one content stream a page. */
function pdf(pages, { info = '', trailer = '' } = {}) {
  const kids = pages.map((_, n) => `${4 + 2 * n} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] >>`,
    `<< ${info} >>`,
    ...pages.flatMap((content, n) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font ${FONTS} >> /Contents ${5 + 2 * n} 0 R >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [n, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${n + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF`;
  return file + table + end;
}

/** Lines of text, from `top` points down the page. */
const at = (top, lines, { left = 50, size = 10 } = {}) =>
  lines.map((line, n) => `BT /F1 ${size} Tf ${left} ${800 - top - n * 1.2 * size} Td (${line}) Tj ET\n`).join('');
const documentOf = async (pages, options?) => (await extract('pdf', pdf(pages, options))).document;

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
    markdown: '## Tides\n\n\\# 1 is \\*not\\* a heading, only a berth.',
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
  ['broken', pdf([at(100, ['Text.'])]).slice(0, 60)],
  ['broken', ''],
])('a PDF that is %s is unreadable', async (cause, body) => {
  expect(await extract('pdf', body)).toMatchObject({
    rejection: { reason: 'unreadable', detail: expect.stringContaining(cause) },
    document: { text: '' },
  });
});
