// Templates, files with macros and decks with videos, under `ingest` and `read`.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, pptx, read, shape } from '../extract/office/support.ts';
import { workspace } from '../support/corpus.ts';

const VARIANTS = {
  'rules.docx': ['docm', 'dotx', 'dotm'],
  'rules.doc': ['dot'],
  'rules.odt': ['ott'],
  'talk.pptx': ['pptm', 'ppsx', 'ppsm', 'potx', 'potm'],
  'talk.ppt': ['pps', 'pot'],
  'talk.odp': ['otp'],
  'fees.xlsx': ['xlsm', 'xltx', 'xltm'],
  'fees.xls': ['xlt'],
  'fees.ods': ['ots'],
};

test('ingest reads each variant as its kind, and takes no graph or catalogue for a broken template', async () => {
  const space = workspace();
  const kinds = Object.entries(VARIANTS).flatMap(([name, endings]) =>
    endings.map((ending) => {
      space.write(`files/a.${ending}`, fixture(name));
      return [ending, name.split('.')[1]];
    }),
  );
  space.write('files/graph.dot', 'digraph { a -> b }');
  space.write('files/messages.pot', 'msgid "Berth"\nmsgstr ""');
  const { problems } = await space.ingest(join(space.folder, 'files'), { minLength: 0, dedup: 'off' });
  expect(
    space
      .documents()
      .map(({ url, extractor }) => [url.split('.').at(-1), extractor])
      .sort(),
  ).toEqual(kinds.sort());
  expect(space.drops().map(({ reason }) => reason)).toEqual(['unsupported-type', 'unsupported-type']);
  expect(problems).toEqual([]);
});

const deck = (files) => pptx(shape('The launch, on film'), {}, files);

test('a local deck is not refused for its video, but for its text', async () => {
  const space = workspace();
  const film = space.write('files/film.pptx', await deck({ 'ppt/media/media1.vid': randomBytes(200_000) }));
  space.write('files/long.pptx', await deck({ 'ppt/other.xml': randomBytes(200_000) }));
  await space.ingest(join(space.folder, 'files'), { minLength: 0, maxBytes: 100_000 });
  expect(space.documents()).toMatchObject([{ text: 'The launch, on film', extractor: 'pptx' }]);
  expect(space.drops()).toMatchObject([{ reason: 'too-large', url: expect.stringContaining('long.pptx') }]);
  expect(await space.cli(['read', film, '--max-bytes', '100000'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('The launch, on film'),
  });
});

test('a video does not count towards the limit on an archive', async () => {
  const body = await deck({ 'ppt/media/media1.mp4': 'film' });
  body.writeUInt32LE(2 ** 30, body.lastIndexOf('ppt/media/media1.mp4') - 46 + 24);
  expect((await read(body)).document.text).toBe('The launch, on film');
});
