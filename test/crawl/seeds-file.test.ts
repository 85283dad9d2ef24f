import fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalizeUrl } from '../../pipeline/corpus/urls/normalize.ts';
import { routeOf } from '../../pipeline/corpus/urls/routes.ts';
import { parseSeeds } from '../../pipeline/crawl/seeds/seeds-file.ts';

const A = 'http://example.com/';
const B = 'https://example.org/a,b;c';
const parse = (content) => parseSeeds(Buffer.from(content));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['a clean list', `${A}\n${B}\n`],
  ['a BOM, CRLF, blanks and repeats', `\ufeff# list\r\n\r\n  HTTP://Example.COM \r\n${B}\r\n${A}#top`],
  ['CR and trailing comments', `${A} # home\r${B}\t#other`],
  ['no scheme', `${A}\nexample.org/a,b;c`],
  ['UTF-16LE', utf16(`${A}\r\n${B}`)],
  ['UTF-16BE', utf16(`${A}\r\n${B}`).swap16()],
  ['bullets', `- ${A}\n* ${A}\n• ${A}\n1. <${B}>\n2) [Other](${B})`],
  ['one column', `URL\n${A}\n""\n${B}\n"${B}"`],
  ['CSV', `name,Url,note\nHome,${A},"says ""hi"",\ntwice"\n,,\n\n# a comment\nOther, "${B}" ,5" disk`],
  ['TSV', utf16(`id\turl\tnote\r\n1\t${A}\t\r\n\t${B}\tx`)],
  ['semicolons under a title', `sep=;\nMy URLs;\n;\n"Name, full";"URL"\nHome, sweet;${A}\nOther;"${B}"`],
  ['a numbering column', `#,Page URL\n#1,${A}\n#2,"${B}"`],
  ['url beside lookalikes', `image_url,link,url\nx,y,${A}\nx,y,"${B}"`],
])('reads %s', (_, content) => {
  expect(parse(content)).toEqual({ urls: [A, B], files: [], warnings: [] });
});

test('returns file lines as written, with their line numbers', () => {
  const text = 'file:data/raw_corpus/\n\nFILE:my docs\\é 100%.txt # note\n"file:../up"\nfile:///srv/a%20b\nfile:../up';
  expect(parse(text)).toEqual({
    urls: [],
    files: [
      { path: 'data/raw_corpus/', line: 1 },
      { path: 'my docs/é 100%.txt', line: 3 },
      { path: '../up', line: 4 },
      { path: '/srv/a b', line: 5 },
    ],
    warnings: [],
  });
});

test.each([
  [`# list\nnonsense\n${A}`, /^line 2: "nonsense" is not an http/],
  [`${A}\nftp://example.com`, /^line 2: .*not an http/],
  [`${A}\nfile:`, /^line 2: .*needs a path/],
  [`${A}\nfile:///a%2Fb`, /^line 2: .*not a local file URL/],
  [`${A}\n${B} my favourite`, /^line 2: .*spaces or several columns/],
  [`Home,${B}\n${A}`, /^line 1: .*column named url/],
  [`link,${B}\n${A}`, /^line 1: .*column named url/],
  [`"${B}","Other"\n${A}`, /^line 1: .*several columns/],
  [Buffer.from(`${A}\n${A}café`, 'latin1'), /^line 2: .*save the file as UTF-8/],
  [`url,note\n${A},"two\nlines"\n\n,lost`, /^line 5: the url column is empty/],
  [`url,note\n${B},x\n${A},y`, /^line 2: 3 cells under a header of 2/],
  [`note,url\n# old,"${B}"\nx,${A}`, /^line 2: .*skipped as a comment/],
  [`url,note\n${A},x\n"${B},y\n`, /^line 3: a quote/],
  [`url,note\n${A},"x\n${A}lost,y"`, /^line 2: .*is a quote missing/],
  [`url,URL\n${A},"${B}"`, /^line 1: columns 1 and 2/],
])('warns about %j and reads the rest', (content, warning) => {
  expect(parse(content)).toEqual({ urls: [A], files: [], warnings: [expect.stringMatching(warning)] });
});

test('keeps a URL that may be two whole, and says so', () => {
  expect(parse(`${A},${A}`)).toMatchObject({ urls: [`${A},${A}`], warnings: [expect.stringContaining('one URL')] });
});

test('names a binary file once', () => {
  expect(parse('PK\x03\x04\0\0\na\nb').warnings).toEqual([expect.stringContaining('not a text file')]);
});

test('an empty file has no seeds', () => {
  expect(parse('')).toEqual({ urls: [], files: [], warnings: [] });
});

test('any table gives the URLs of its url column', () => {
  const rows = fc.array(fc.tuple(fc.stringMatching(/^[a-z ,;"\t]*$/), fc.webUrl({ withQueryParameters: true })));
  const property = fc.property(
    rows,
    fc.constantFrom(...',;\t'),
    fc.constantFrom('\n', '\r\n', '\r'),
    (data, d, eol) => {
      const lines = [['name', 'url'], ...data].map((row) => row.map((c) => `"${c.replaceAll('"', '""')}"`).join(d));
      const urls = [...new Set(data.map(([, url]) => normalizeUrl(url)))];
      expect(parse(lines.join(eol))).toEqual({ urls, files: [], warnings: [] });
    },
  );
  fc.assert(property, { seed: 1 });
});

test('any text gives normal URLs and printable warnings', () => {
  const unit = fc.constantFrom(...',;\t\n\r"# \x1b\x9b', 'url', 'sep=', 'file:', '//', A, 'x');
  const property = fc.property(fc.string({ unit, maxLength: 30, size: 'max' }), (text) => {
    const { urls, warnings } = parse(text);
    for (const url of urls) expect(normalizeUrl(url) + routeOf(url)).toBe(url);
    for (const warning of warnings) expect(warning).toMatch(/^line \d+: \P{Cc}+$/u);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
