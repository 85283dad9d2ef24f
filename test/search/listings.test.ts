import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ENGLISH } from '../extract/pages.ts';
import { nights } from '../nightly/support.ts';
import { searchOf } from './support.ts';

const page = (kind, title, text) =>
  `<title>${title}</title><body class="${kind}"><main><h1>${title}</h1><p>${text}</p></main>`;
const OPTIONS = { purpose: 'rag', format: 'jsonl' };

test('a post outranks its archives, however many they are, and they are still found', async () => {
  const space = nights();
  space.write('in/post.html', page('single', 'A week of repairs', `We mended the sluice gate. ${ENGLISH}`));
  for (let n = 0; n < 60; n++)
    space.write(`in/tag${n}.html`, page('archive', `Archive ${n}`, `We mended the sluice gate. Sluice gate ${n}.`));
  await space.ingest(join(space.folder, 'in'), OPTIONS);
  const names = await searchOf(space).names('sluice gate', { limit: 3 });
  expect(names).toEqual(['post', expect.stringMatching(/^tag/), expect.stringMatching(/^tag/)]);
});

test('an index follows a page that becomes a listing with the same text', async () => {
  const space = nights();
  const write = (kind) => space.write('in/a.html', page(kind, 'Notes', `The sluice gate, the sluice. ${ENGLISH}`));
  write('single');
  space.write('in/b.html', page('single', 'Notes', `The sluice gate is shut. ${ENGLISH}`));
  await space.ingest(join(space.folder, 'in'), OPTIONS);
  const { names } = searchOf(space);
  expect(await names('sluice')).toEqual(['a', 'b']);
  write('archive category');
  await space.ingest(join(space.folder, 'in'), OPTIONS);
  expect(await names('sluice')).toEqual(['b', 'a']);
});
