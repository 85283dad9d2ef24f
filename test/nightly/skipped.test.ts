import { expect, test } from 'vitest';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';
import { capture } from '../support/warc.ts';
import { expectEqualToReplay, filesWith } from './support.ts';

const [KEPT, DRAFT] = ['https://site.test/kept', 'https://site.test/drafts/one'];
const startOf = (name) => prose(name).slice(0, 60);

async function withDraft(draft = 'draft', options = {}) {
  const space = workspace();
  const archive = space.write('a.warc', capture(KEPT, 'kept') + capture(DRAFT, draft));
  await space.ingest(archive, { exclude: ['**/drafts/**'], ...options });
  return space;
}
const extractedWith = ({ corpus }, name) => filesWith(`${corpus}/extracted`, startOf(name));

test('an excluded page is extracted only once an option lets it in', async () => {
  const space = await withDraft();
  expect(space.drops()).toMatchObject([{ url: DRAFT, reason: 'excluded', detail: 'matches --exclude **/drafts/**' }]);
  expect(extractedWith(space, 'kept')).not.toEqual([]);
  expect(extractedWith(space, 'draft')).toEqual([]);
  await space.run('replay', { exclude: ['**/kept'] });
  expect(space.documents()).toMatchObject([{ url: DRAFT, text: expect.stringContaining(startOf('draft')) }]);
  await expectEqualToReplay(space);
  await space.run('replay', {}, { unset: ['exclude'] });
  expect(space.documents()).toHaveLength(2);
});

test('sample shows its text and scores, and stores nothing', async () => {
  const space = await withDraft();
  const { documents } = JSON.parse((await space.cli(['sample', '--json', '--reason', 'excluded'])).stdout);
  expect(documents).toMatchObject([{ url: DRAFT, text: expect.stringContaining(startOf('draft')) }]);
  expect(documents[0].scores['quality.words']).toBeGreaterThan(100);
  expect(extractedWith(space, 'draft')).toEqual([]);
});

test('forget finds a copy among the excluded pages', async () => {
  const space = await withDraft('kept');
  expect((await space.cli(['forget', KEPT])).status).toBe(0);
  expect(filesWith(space.corpus, startOf('kept'))).toEqual([]);
});

test.each([{ stripRepeats: true }, { dropLines: 2 }])('%j reads the excluded pages too', async (options) => {
  const space = await withDraft();
  await space.run('replay', options);
  expect(extractedWith(space, 'draft')).not.toEqual([]);
  await expectEqualToReplay(space);
});
