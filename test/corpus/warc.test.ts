import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gzipMembers } from '../../pipeline/corpus/warc/gzip-members.ts';
import { parseResponse, readWarc } from '../../pipeline/corpus/warc/read.ts';
import { pageRecord } from '../../pipeline/corpus/warc/write.ts';
import { check, soup } from '../support/property.ts';

const PIECES = ['WARC/', 'WARC/1.1\r\n', '\r\n', '\n', '\r', 'Content-Length: ', '3', '0', ':', ' ', 'é', '\0', 'x'];
const body = fc.oneof(soup(PIECES), fc.uint8Array({ maxLength: 300, size: 'max' })).map((bytes) => Buffer.from(bytes));
const bodies = fc.array(body, { minLength: 1, maxLength: 5 });
const chunkSize = fc.integer({ min: 1, max: 400 });

function membersOf(all) {
  const page = { recordId: '<urn:x>', fetchedAt: '2030-01-01T00:00:00Z', kind: 'html', headers: { etag: '"é"' } };
  return Promise.all(all.map((body, n) => pageRecord({ ...page, url: `https://site.test/${n}`, body }, 200)));
}

async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

test('what is written is read, however the stream is cut into chunks', async () => {
  const property = fc.asyncProperty(bodies, chunkSize, async (written, size) => {
    const records = await collect(readWarc(inChunks(gunzipSync(Buffer.concat(await membersOf(written))), size)));
    expect(records.map(({ block }) => parseResponse(block))).toMatchObject(
      written.map((body) => ({ status: 200, headers: { etag: '"é"' }, body })),
    );
  });
  await check(property);
});

test('a file that ends inside a record gives the records before it, and damage', async () => {
  const property = fc.asyncProperty(bodies, chunkSize, fc.nat(), async (written, size, at) => {
    const plain = (await membersOf(written)).map((member) => gunzipSync(member));
    const last = plain.pop();
    const stream = Buffer.concat([...plain, last.subarray(0, 1 + (at % (last.length - 5)))]);
    const records = await collect(readWarc(inChunks(stream, size)));
    expect(records.slice(0, plain.length + 1).map((record) => 'damage' in record)).toEqual([
      ...plain.map(() => false),
      true,
    ]);
  });
  await check(property);
});

test('any bytes are read to their end, and the same in any chunks', async () => {
  const property = fc.asyncProperty(soup(PIECES, 60), chunkSize, async (text, size) => {
    const read = (chunk) => collect(readWarc(inChunks(Buffer.from(text), chunk)));
    expect(await read(size % 9 || 1)).toEqual(await read(1000));
  });
  await check(property, 500);
});

test('a changed byte costs only its own gzip member', async () => {
  const property = fc.asyncProperty(bodies, chunkSize, fc.nat(), fc.nat(), async (written, size, which, at) => {
    const members = await membersOf(written);
    const spoiled = members[which % members.length];
    const others = members.filter((member) => member !== spoiled).map((member) => gunzipSync(member));
    // Without its first three bytes, it would be the broken end of the member before it.
    spoiled[3 + (at % (spoiled.length - 3))] ^= 0xff;
    const found = await collect(gzipMembers(inChunks(Buffer.concat(members), size), 1 << 16));
    expect(found.map(({ inflated }) => inflated)).toEqual(expect.arrayContaining(others));
    expect(found.length).toBeGreaterThanOrEqual(members.length);
  });
  await check(property);
});
