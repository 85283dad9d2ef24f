import { expect, test } from 'vitest';
import { workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { extract } from './pages.ts';

const FONTS = `<< /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
  /F2 << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [
    << /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3
      /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
      /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 >> >> ] >> >>`;

/** A PDF with one content stream a page. */
function pdf(pages, { info = '', trailer = '', xmp = '' } = {}) {
  const kids = pages.map((_, n) => `${4 + 2 * n} 0 R`).join(' ');
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R ${xmp && `/Metadata ${4 + 2 * pages.length} 0 R`} >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] >>`,
    `<< ${info} >>`,
    ...pages.flatMap((content, n) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font ${FONTS} >> /Contents ${5 + 2 * n} 0 R >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ]),
    `<< /Type /Metadata /Subtype /XML /Length ${xmp.length} >>\nstream\n${xmp}\nendstream`,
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

const TDM = 'xmlns:tdm="http://www.w3.org/ns/tdmrep/"';
const withXmp = (attributes, elements = '', line = 'High water is at noon.') =>
  pdf([at(100, [line])], {
    xmp: `<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
      <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description rdf:about="" ${attributes}>${elements}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>`,
  });

test.each([
  [TDM, '<tdm:reservation>\n 1 </tdm:reservation>', true],
  [`tdm:reservation='1' ${TDM}`, '', true],
  ['xmlns:ns1="http://www.w3.org/ns/tdmrep#"', '<ns1:reservation>1</ns1:reservation>', true],
  ['', '<reservation xmlns="http://www.w3.org/ns/tdmrep/">1</reservation>', true],
  ['', '<tdm:reservation>1</tdm:reservation>', true],
  [TDM, '<tdm:reservation>0</tdm:reservation>', false],
  [TDM, '<!-- <tdm:reservation>1</tdm:reservation> --><tdm:policy>1</tdm:policy>', false],
  ['xmlns:tdm="https://hotel.example/ns/" tdm:reservation="1"', '', false],
])('XMP with the attributes %j and the elements %j reserves mining: %s', async (attributes, elements, isReserved) => {
  const { document } = await extract('pdf', withXmp(attributes, elements));
  expect([document.text, document.opt_outs]).toEqual(['High water is at noon.', isReserved ? ['tdm-reservation'] : []]);
});

test('--purpose train drops a PDF that its XMP reserves, crawled or ingested', async () => {
  const reserved = withXmp(`${TDM} tdm:reservation="1"`);
  const site = await serveSite({ '/a.pdf': { headers: { 'content-type': 'application/pdf' }, body: reserved } });
  const space = workspace();
  space.write('files/reserved.pdf', reserved);
  space.write('files/open.pdf', withXmp(`${TDM} tdm:reservation="0"`, '', 'Boats may land at any time.'));
  await space.ingest(`${space.folder}/files`, { purpose: 'train', minLength: 0 });
  await space.crawl(site.url('/a.pdf'));
  expect(space.documents().map(({ url }) => url)).toEqual(['file:files/open.pdf']);
  expect(Object.fromEntries(space.drops().map(({ url, reason }) => [url, reason]))).toEqual({
    'file:files/reserved.pdf': 'opt-out',
    [site.url('/a.pdf')]: 'opt-out',
  });
});
