import { cpSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sketchOf } from '../../pipeline/visit/lines/sketch.ts';
import { readJsonl, workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const LINE = 'Subscribe to our newsletter for more stories like this one.';
const urlOf = (name) => `https://${name}.example.com/`;
const sharing = (names) => Object.fromEntries([...names].map((name) => [name, `${prose(name, 80)}\n\n${LINE}`]));
function night(space, texts, options = {}) {
  const rows = Object.entries(texts).map(([name, text]) => `${JSON.stringify({ url: urlOf(name), text })}\n`);
  return space.ingest(space.write('rows.jsonl', rows.join('')), { dropLines: 3, format: 'jsonl', ...options });
}
const holders = (space, form = 'text') =>
  space
    .documents()
    .flatMap((document) => (document[form].includes(LINE) ? document.url[8] : []))
    .sort()
    .join('');
const learntPath = (space) => join(space.corpus, 'raw/lines.jsonl.gz');

async function expectReplay(space, options) {
  const copy = workspace();
  for (const name of ['raw', 'corpus.json'])
    cpSync(join(space.corpus, name), join(copy.corpus, name), { recursive: true });
  await copy.run('replay', options);
  expect(copy.documents()).toEqual(space.documents());
  expect(copy.drops()).toEqual(space.drops());
}

test('a line goes once over N share it, stays gone, and is handed on when its holder goes', async () => {
  const space = workspace();
  await night(space, sharing('bcd'));
  expect(holders(space)).toBe('bcd');
  await night(space, sharing('abcd'));
  expect([holders(space), holders(space, 'markdown')]).toEqual(['b', 'b']);
  expect(space.documents().find(({ url }) => url === urlOf('a')).text).toBe(prose('a', 80));
  const before = readFileSync(learntPath(space));
  expect((await night(space, sharing('abcde'))).changes).toMatchObject({ upserts: 1, deletes: 0 });
  expect(readFileSync(learntPath(space))).toEqual(before);
  await night(space, sharing('acd'));
  expect(holders(space)).toBe('c');
  await expectReplay(space);
  await night(space, { ...sharing('acd'), c: `${prose('other', 80)}\n\n${LINE}` });
  expect(holders(space)).toBe('c');
  await space.run('replay', { exclude: [`${urlOf('c')}**`] });
  expect(holders(space)).toBe('d');
  await expectReplay(space);

  truncateSync(learntPath(space), 100);
  await space.run('replay');
  expect(holders(space)).toBe('d');
  await space.run('replay', {}, { unset: ['drop-lines'] });
  expect([holders(space), existsSync(learntPath(space))]).toEqual(['ad', false]);
});

test('copies and earlier versions count once, and dedup still finds the copies', async () => {
  const article = (stamp) => `${[1, 2, 3, 4].map((at) => prose(at, 60)).join('\n\n')}\n\n${LINE}\n\nSeen ${stamp}`;
  const space = workspace();
  const copies = Object.fromEntries([...'abcde'].map((name) => [name, article(name)]));
  await night(space, copies, { dedup: 'off' });
  expect(
    space
      .documents()
      .map(({ text }) => text)
      .sort(),
  ).toEqual(Object.values(copies));
  for (const seed of 'wxyz') await night(space, { ...copies, f: sharing(seed)[seed] });
  expect(holders(space)).toBe('abcdef');
  await night(space, { ...copies, ...sharing('fgh') }, { dedup: 'near' });
  expect(holders(space)).toBe('a');
  expect(space.drops().map(({ reason }) => reason)).toEqual(Array(4).fill('near-duplicate'));
  await expectReplay(space);
});

test('code, tables, headings and parts of sentences stay', async () => {
  const space = workspace();
  const fixed = [
    '## A heading that all of them have',
    '```\nThe same words stand in this listing.\n```',
    '| The same cell in every table |\n| --- |\n| And another one below it |',
  ];
  const code = 'import numpy as np\nResult = compute(everything)';
  for (const name of 'abcde') {
    space.write(`in/${name}.md`, [prose(name, 120), LINE, ...fixed].join('\n\n'));
    space.write(
      `in/${name}.txt`,
      `${prose(name + name, 120)}\n\n${code}\n\nWe all begin in the same way and\nthen say ${name}.`,
    );
  }
  await space.ingest(join(space.folder, 'in'), { dropLines: 2, format: 'jsonl' });
  expect(holders(space)).toHaveLength(1);
  expect(space.documents()).toHaveLength(10);
  for (const { url, text, markdown } of space.documents()) {
    if (url.endsWith('.md')) expect(markdown).toContain(fixed.join('\n\n'));
    else expect(text).toContain(`${code}\n\nWe all begin`);
  }
});

test('a line whose holder is dropped by dedup goes to the next, and forget erases a holder', async () => {
  const space = workspace();
  const texts = sharing('bcdef');
  await night(space, { a: prose('b', 80), ...texts }, { dedup: 'near' });
  expect(holders(space)).toBe('c');
  expect(JSON.stringify(readJsonl(learntPath(space)))).toContain(sketchOf(texts.c));
  expect((await space.cli(['forget', urlOf('c')])).status).toBe(0);
  expect(holders(space)).toBe('d');
  expect(JSON.stringify(readJsonl(learntPath(space)))).not.toContain(sketchOf(texts.c));
  await expectReplay(space);
});

test('a line that no exported document can keep is told of', async () => {
  const space = workspace();
  await night(space, sharing('abcde'));
  const plugin = space.write(
    'p.mjs',
    "export default { name: 'p', filters: [{ name: 'f', judge: ({ text }) => ({ drop: text.includes('Subscribe to') }) }] };",
  );
  const { notices, exported } = await space.run('replay', { plugin });
  expect([exported, notices]).toEqual([
    4,
    expect.arrayContaining([expect.stringContaining('No exported document keeps 1 line')]),
  ]);
  await expectReplay(space, { plugin });
});
