import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { looksCompressed } from '../../pipeline/corpus/files/compressed.ts';
import { pageRecord, pageRecordSync } from '../../pipeline/corpus/warc/write.ts';
import { prose } from '../support/text.ts';

const noise = (outputLength) => createHash('shake256', { outputLength }).update('seed').digest();
const text = (length) => Buffer.alloc(length, prose('tide'));
const chinese = Array.from(new Uint16Array(Uint8Array.from(noise(60_000)).buffer), (code) =>
  String.fromCharCode(0x4e00 + (code % 20_000)),
).join('');

test.each([
  ['random bytes', noise(100_000), true],
  ['random bytes after a little text', Buffer.concat([text(10_000), noise(90_000)]), true],
  ['as much text as random bytes', Buffer.concat([noise(50_000), text(50_000)]), false],
  ['prose', text(100_000), false],
  ['Chinese in UTF-8', Buffer.from(chinese), false],
  ['base 64', Buffer.from(noise(100_000).toString('base64')), false],
  ['a few random bytes', noise(1000), false],
])('whether %s look compressed', (_, bytes, expected) => {
  expect(looksCompressed(bytes)).toBe(expected);
});

test('a body that is compressed already is stored as it is, in a sound gzip member', async () => {
  const body = Buffer.concat([text(20_000), noise(300_000)]);
  const page = { url: 'https://site.test/', recordId: '<urn:x>', fetchedAt: '2030-01-01T00:00:00Z', kind: 'pdf' };
  for (const seal of [pageRecord, pageRecordSync]) {
    const member = await seal({ ...page, headers: {}, body }, 200);
    expect(member.includes(text(20_000))).toBe(true);
    expect(gunzipSync(member).includes(body)).toBe(true);
  }
});
