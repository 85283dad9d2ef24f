import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gzipMembers } from '../../pipeline/corpus/warc/gzip-members.ts';
import { expectEqualToReplay, filesWith, timeless } from '../nightly/support.ts';
import { workspace } from '../support/corpus.ts';
import { check } from '../support/property.ts';
import { prose } from '../support/text.ts';
import { capture } from '../support/warc.ts';

const urlOf = (name) => `https://site.test/${name}`;
const member = (name, settings?, url = urlOf(name)) => gzipSync(capture(url, name, settings));
const segmentOf = ({ corpus }) =>
  join(
    corpus,
    'raw',
    readdirSync(join(corpus, 'raw')).find((name) => name.endsWith('.warc.gz')),
  );
const urlsOf = (space) => space.documents().map(({ url }) => url);

async function ingested(parts, name = 'a.warc.gz') {
  const space = workspace();
  await space.ingest(space.write(name, Buffer.concat(parts)));
  return space;
}

test('members are copied, and give the documents of the same records uncompressed', async () => {
  const members = [member('a'), member('b'), member('c', {}, `<${urlOf('c')}>`)];
  const [copied, plain] = [await ingested(members), await ingested([gunzipSync(Buffer.concat(members))], 'a.warc')];
  for (const own of members) expect(readFileSync(segmentOf(copied)).includes(own)).toBe(true);
  const bare = (space) => timeless(space.documents().map((document) => ({ ...document, source: null })));
  expect(bare(copied)).toEqual(bare(plain));
  const stored = gunzipSync(readFileSync(segmentOf(copied))).toString();
  for (const { warc_record_id } of copied.documents()) expect(stored).toContain(`WARC-Record-ID: ${warc_record_id}`);
  await expectEqualToReplay(copied);
  const again = workspace();
  await again.ingest(segmentOf(copied));
  expect(bare(again)).toEqual(bare(plain));
});

test.each([
  ['a cookie', member('a', { headers: 'Set-Cookie: id=hunter22\r\n' })],
  ["an archive's copy of one", member('a', { headers: 'X-Archive-Orig-Set-Cookie: id=hunter22\r\n' })],
  ['a password', member('a', {}, 'https://me:hunter22@site.test/a')],
  ['an unknown field', member('a', { fields: { 'WARC-Source-URI': 'https://me:hunter22@site.test/' } })],
])('a record with %s is stored without it', async (_, bytes) => {
  const space = await ingested([bytes]);
  expect(urlsOf(space)).toEqual([urlOf('a')]);
  expect(gunzipSync(readFileSync(segmentOf(space))).toString()).not.toContain('hunter22');
});

test('records that share an id stay apart, and one can be forgotten', async () => {
  const space = await ingested(
    ['a', 'b', 'c'].map((name) => member(name, { fields: { 'WARC-Record-ID': '<urn:x>' } })),
  );
  expect(new Set(space.documents().map(({ warc_record_id }) => warc_record_id)).size).toBe(3);
  expect((await space.cli(['forget', urlOf('b')])).status).toBe(0);
  expect(urlsOf(space).sort()).toEqual([urlOf('a'), urlOf('c')]);
  expect(filesWith(space.corpus, prose('b').slice(0, 60))).toEqual([]);
  await expectEqualToReplay(space);
});

test.each([
  ['label', -20],
  ['copy', 40],
])('a damaged %s costs no text, and lends its id to no other page', async (_, distance) => {
  const members = ['a', 'b', 'c'].map((name) => member(name));
  const space = await ingested(members);
  const texts = () => Object.fromEntries(space.documents().map(({ url, text }) => [url, text]));
  const before = texts();
  const bytes = readFileSync(segmentOf(space));
  bytes[bytes.indexOf(members[1]) + distance] ^= 0xff;
  writeFileSync(segmentOf(space), bytes);
  expect((await space.cli(['verify'])).status).not.toBe(0);
  await space.run('replay');
  expect(texts()).toEqual(before);
  await expectEqualToReplay(space);
});

test('members need not be cut where records are', async () => {
  const whole = Buffer.from(['b', 'c', 'd'].map((name) => capture(urlOf(name), name)).join(''));
  const cut = [0, 900, 1800].map((at) => gzipSync(whole.subarray(at, at === 1800 ? undefined : at + 900)));
  const space = await ingested([member('a'), ...cut, member('e'), Buffer.alloc(512)]);
  expect(urlsOf(space).sort()).toEqual(['a', 'b', 'c', 'd', 'e'].map(urlOf));
  expect(space.drops()).toEqual([]);
});

// The zeros begin within a chunk of the file, and just where one ends.
test.each([
  ['warc', 0],
  ['jsonl', 0],
  ['jsonl', 2 ** 18],
])('zeros between the members of a %s file lose nothing, and a hole is reported (%i)', async (kind, firstBytes) => {
  const lineOf = (name) => `${JSON.stringify({ url: urlOf(name), text: prose(name) })}\n`;
  const [a, b, c] = ['a', 'b', 'c'].map((name) => (kind === 'warc' ? member(name) : gzipSync(lineOf(name))));
  const blanks = (bytes) => gzipSync('\n'.repeat(bytes), { level: 0 });
  const room = firstBytes - a.length;
  const filler = firstBytes ? [blanks(2 * room - blanks(room).length)] : [];
  const start = Buffer.concat([a, ...filler]);
  expect(start.length).toBe(firstBytes || a.length);

  const padded = await ingested([start, Buffer.alloc(20), b, Buffer.alloc(300_000), c], `a.${kind}.gz`);
  expect(urlsOf(padded).sort()).toEqual(['a', 'b', 'c'].map(urlOf));
  expect(padded.drops()).toEqual([]);
  const holed = await ingested([start, Buffer.alloc(100), b.subarray(100), c], `a.${kind}.gz`);
  expect(urlsOf(holed).sort()).toEqual((kind === 'warc' ? ['a', 'c'] : ['a']).map(urlOf));
  expect(holed.drops()).toMatchObject([{ reason: 'unreadable' }]);
});

test('members are found wherever the chunks end, also with the start of one inside another', () =>
  check(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.uint8Array({ maxLength: 40 }), fc.boolean()), { maxLength: 6 }),
      fc.integer({ min: 1, max: 50 }),
      async (parts, size) => {
        const contents = parts.map(([bytes, lures]) => Buffer.from([...bytes, ...(lures ? [0x1f, 0x8b, 8] : [])]));
        const file = Buffer.concat(contents.map((content) => gzipSync(content, { level: 0 })));
        const chunks = Array.from({ length: Math.ceil(file.length / size) }, (_, at) =>
          file.subarray(at * size, (at + 1) * size),
        );
        const found = [];
        for await (const { inflated } of gzipMembers(Readable.from(chunks), 1000)) found.push(inflated);
        expect(found).toEqual(contents);
      },
    ),
  ));
