import CFB from 'cfb';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../../support/property.ts';
import { extract } from '../pages.ts';
import { docx, epub, fixture, markdownOf, read, zip } from './support.ts';

const named = (name, body) => extract('office', body, { url: `file:${name}`, headers: { 'content-type': '' } });

const PROPERTIES = { title: 'Berth fees in Zürich', author: 'Harbour Office', published: '2024-03-05' };

test.each(['docx', 'doc', 'odt', 'rtf'])(
  'a text keeps its structure, and not what was deleted from it: %s',
  async (type) => {
    const { document } = await read(fixture(`rules.${type}`));
    const blocks = [
      '# Harbour rules',
      'Boats may land at any time.[^1]',
      '\\# 1 is \\*not\\* a \\<b>heading\\</b>, only a berth.',
      type === 'doc' ? 'The basin holds 10⁶ litres of H₂O.' : 'The basin holds 10^6 litres of H_2O.',
      '## Arrival',
      '1. Call the keeper.\n   - a. By radio.\n2. Read the [tide table](https://example.com/tides).',
      '| Berth | Day | Week |\n| --- | --- | --- |\n| North |  | 120 |\n| South | 18 | 95 |',
      ...(type === 'rtf'
        ? ['Fees are due on arrival.[^2]', '[^1]: Except in a gale.', '[^2]: Comment: Or by invoice?']
        : ['Fees are due on arrival.', '> Clerk: Or by invoice?', '[^1]: Except in a gale.']),
    ];
    expect(document).toMatchObject({ ...PROPERTIES, extractor: type, markdown: blocks.join('\n\n') });
  },
);

test.each(['pptx', 'ppt', 'odp'])('slides keep their titles and the notes of the speaker: %s', async (type) => {
  const { document } = await read(fixture(`talk.${type}`));
  expect(document).toMatchObject({ ...PROPERTIES, extractor: type });
  expect(document.markdown).toMatch(
    /^## Dredging\n\n- Six weeks of work\n- About 10.* tonnes of silt\n\n> Mention the weather\.\n\n.*Costs\n\n- The council pays\.$/,
  );
  expect(document.markdown).toContain(type === 'ppt' ? '10⁴' : '10^4');
});

const run = (text) => `<m:r><m:t>${text}</m:t></m:r>`;

test.each([
  [`<m:f><m:num>${run('1')}</m:num><m:den>${run('2')}</m:den></m:f>`, '\\frac{1}{2}'],
  [`<m:sSup><m:e>${run('10')}</m:e><m:sup>${run('-3')}</m:sup></m:sSup>`, '{10}^{-3}'],
  [`<m:rad><m:deg>${run('3')}</m:deg><m:e>${run('x')}</m:e></m:rad>`, '\\sqrt[3]{x}'],
  [
    `<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>${run('i')}</m:sub><m:sup/><m:e><m:d><m:e>${run('a')}</m:e></m:d></m:e></m:nary>`,
    '\\sum_i (a)',
  ],
])('a formula of Word is TeX: %#', async (omml, tex) => {
  expect(
    await markdownOf(docx(`<w:p><w:r><w:t xml:space="preserve">Take </w:t></w:r><m:oMath>${omml}</m:oMath></w:p>`)),
  ).toBe(`Take $${tex}$`);
});

test('hidden text stays hidden', async () => {
  const body = '<w:p><w:r><w:t>Shown.</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden.</w:t></w:r></w:p>';
  expect(await markdownOf(docx(body))).toBe('Shown.');
  expect(await markdownOf(Buffer.from('{\\rtf1 Shown.{\\v Hidden.}\\par}'))).toBe('Shown.');
});

test('a book is read in the order of its spine, with notes from another chapter', async () => {
  const chapters = [
    '<h1>Tides<a id="top"/></h1><p>About 10<span class="up">6</span> litres.<a epub:type="noteref" href="part%201.xhtml#top">1</a> See <a href="part%201.xhtml">the notes</a>.</p>',
    '<p>The end.</p><aside id="top"><p>At springs.</p></aside>',
  ];
  const metadata =
    '<dc:title>Tides</dc:title><dc:creator>Harbour Office</dc:creator><dc:date>2024-03-05</dc:date><meta property="tdm:reservation">1</meta>';
  expect(
    (await read(await epub(chapters, { metadata, files: { 'book/a.css': '.up { vertical-align: super }' } }))).document,
  ).toMatchObject({
    ...PROPERTIES,
    title: 'Tides',
    content_type: 'application/epub+zip',
    opt_outs: ['tdm-reservation'],
    markdown: '# Tides\n\nAbout 10^6 litres.[^1] See the notes.\n\nThe end.\n\n[^1]: At springs.',
  });
});

function encryptedPackage() {
  const compound = CFB.utils.cfb_new();
  CFB.utils.cfb_add(compound, '/EncryptedPackage', Buffer.alloc(5000, 7));
  return CFB.write(compound, { type: 'buffer' });
}

test.each([
  ['a.docx', 'encrypted', encryptedPackage],
  ['a.odt', 'encrypted', () => zip({ 'content.xml': 'x', 'META-INF/manifest.xml': '<manifest:encryption-data/>' })],
  [
    'a.epub',
    'DRM',
    () => epub(['x'], { files: { 'META-INF/encryption.xml': '<CipherReference URI="book/part%200.xhtml"/>' } }),
  ],
  ['a.docx', 'broken', () => fixture('rules.docx').subarray(0, 3000)],
  ['a.xls', 'broken', () => fixture('fees.xls').subarray(0, 3000)],
  ['a.pptx', 'broken', () => zip({ 'notes.txt': 'No slides.' })],
])('%s is unreadable, and %s', async (name, cause, make) => {
  expect((await named(name, await make())).rejection).toEqual({
    reason: 'unreadable',
    detail: expect.stringContaining(cause),
  });
});

test('an archive that inflates past the limit is refused, whether or not it says so', async () => {
  const honest = await docx(' '.repeat(2 ** 20));
  const sizeAt = honest.lastIndexOf('word/document.xml') - 46 + 24;
  const stating = (size) =>
    Buffer.concat([honest.subarray(0, sizeAt), Buffer.from(Uint32Array.of(size).buffer), honest.subarray(sizeAt + 4)]);
  expect((await read(stating(2 ** 31))).rejection).toEqual({
    reason: 'too-large',
    detail: expect.stringContaining('256 MiB'),
  });
  expect((await read(stating(1000))).rejection).toEqual({
    reason: 'unreadable',
    detail: expect.stringContaining('too many bytes'),
  });
});

test('a damaged file gives text or a reason', () =>
  check(
    fc.asyncProperty(
      fc.constantFrom('rules.doc', 'powers.doc', 'review.ppt', 'rules.rtf', 'fees.xls', 'fees.xlsx'),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 20, size: 'max' }),
      async (name, changes) => {
        const body = fixture(name);
        // Past the header and the table of sectors, in which a loop would need the converter's limits.
        for (const [at, byte] of changes) body[2048 + (at % (body.length - 4096))] = byte;
        const { rejection, document } = await named(name, body);
        expect(rejection?.reason ?? document.extractor).toMatch(
          new RegExp(`^(unreadable|too-large|${name.split('.')[1]})$`),
        );
      },
    ),
    100,
  ));

const t = (text) => `<w:t xml:space="preserve">${text}</w:t>`;
const RAISED = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>';

test.each([
  [`${t('7')}<w:br w:type="page"/>${t('8')}`, '7  \n8'],
  [`${t('pages 10')}<w:noBreakHyphen/>${t('12')}`, 'pages 10-12'],
  [`${t('5 ')}<w:sym w:font="Symbol" w:char="F06D"/>${t('g')}`, '5 μg'],
  [`${t('5 ')}</w:r><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr>${t('m')}</w:r><w:r>${t('g')}`, '5 μg'],
  [`${t('10')}</w:r><w:r>${RAISED}${t('-')}</w:r><w:r>${RAISED}${t('3')}`, '10^-3'],
  [`${t('10')}</w:r><w:r><w:rPr><w:rPrChange w:id="1">${RAISED}</w:rPrChange></w:rPr>${t('5')}`, '105'],
  [`<w:ruby><w:rt><w:r>${t('かん')}</w:r></w:rt><w:rubyBase><w:r>${t('漢')}</w:r></w:rubyBase></w:ruby>`, '漢'],
  [
    `<w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar>
     <w:fldChar w:fldCharType="end"/>${t(' Yes')}`,
    '☒ Yes',
  ],
])('a run of Word reads as it is shown: %#', async (content, markdown) => {
  expect(await markdownOf(docx(`<w:p><w:r>${content}</w:r></w:p>`))).toBe(markdown);
});

test.each([
  ['{\\fonttbl{\\f1\\ftech Symbol;}}5 {\\f1 m}g', '5 μg'],
  ['10{\\up6 3} {\\dn4 and so on}', '10^3 and so on'],
])('a run of RTF reads as it is shown: %s', async (content, markdown) => {
  expect(await markdownOf(Buffer.from(`{\\rtf1 ${content}\\par}`))).toBe(markdown);
});

test('a file of which only a part could be read is refused', async () => {
  const withChunk = await docx(`<w:p><w:r>${t('Preface')}</w:r></w:p><w:altChunk id="1"/>`);
  expect((await read(withChunk)).rejection.detail).toContain('only Word unpacks');
  expect((await read(Buffer.from('{\\rtf1 The fee is 12'))).rejection.detail).toContain('cut off');
});

test('a book loses its page numbers, and a link about a note is no mark', async () => {
  const body =
    '<p id="n">12<span epub:type="pagebreak">7</span> boats, <a class="footnote" href="#n">as noted here</a></p>';
  expect(await markdownOf(epub([body]))).toBe('12 boats, as noted here');
});

test("a chapter's own styles hold for that chapter alone", async () => {
  const chapter = (align) => `<style>.k { vertical-align: ${align} }</style><p>x<span class="k">2</span></p>`;
  const { document } = await read(await epub(['super', 'sub', 'baseline'].map(chapter)));
  expect(document.text).toBe('x^2\n\nx_2\n\nx2');
});
