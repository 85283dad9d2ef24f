import { expect, test } from 'vitest';
import { detectFormat, refuseEarly } from '../../pipeline/formats/detect.ts';
import { FORMATS } from '../../pipeline/formats/index.ts';

const BOOK = '<?xml version="1.0"?><Book>';
const formats = [
  ...FORMATS,
  { name: 'book', mediaTypes: ['application/x-book'], extensions: ['.book'], opening: /<Book>/, isText: true },
  { name: 'binary', mediaTypes: ['application/x-binary'], extensions: ['.bin.gz'] },
];

test("a local file's type is only what its name says, so a format of that name comes first", () => {
  const own = { name: 'own', mediaTypes: [], extensions: ['.html'] };
  expect(detectFormat('file:a.html', 'text/html', Buffer.from('<p>'), [own, ...FORMATS])).toBe(own);
});

test.each([
  ['/a', 'application/x-book; charset=utf-8', BOOK, 'book'],
  ['/a.book', 'text/plain', BOOK, 'book'],
  ['/a.BOOK?page=2', 'application/xml', BOOK, 'book'],
  ['/a', 'application/octet-stream', BOOK, 'book'],
  ['/a.book', 'text/html', '<p>About a book', 'html'],
  ['/a.book', 'application/xml', '<rss>', 'feed'],
  ['/a', 'application/xml', BOOK, 'feed'],
  ['/a.bin.gz', 'application/gzip', '\x1f\x8b\0', 'binary'],
  ['/a.md', 'application/json', '{}', 'unsupported-type'],
  ['/a.md', 'application/octet-stream', 'a\0', 'unsupported-type'],
  ['/a.md', 'application/octet-stream', '<!doctype html>', 'html'],
  ['/a.md?raw=1', 'text/plain', '# A', 'markdown'],
  ['/a.html', 'text/plain', '<p>Source', 'text'],
  ['/a.pdf', 'application/octet-stream', 'No PDF', 'unsupported-type'],
])('%s served as %s, starting %j, is %s', (path, type, start, expected) => {
  const [url, body] = [`https://example.com${path}`, Buffer.from(start, 'latin1')];
  const detected = detectFormat(url, type, body, formats);
  expect(detected.name ?? detected.reason).toBe(expected);
  if (detected.name)
    expect([null, body].map((seen) => refuseEarly(url, type, seen, false, formats))).toEqual([null, null]);
});
