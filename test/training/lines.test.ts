import { cpSync, existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sketchOf } from '../../pipeline/visit/lines/sketch.ts';
import { applied, checksums, copyOf, filesWith, timeless } from '../nightly/support.ts';
import { readJsonl, workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const LINE = 'Subscribe to our newsletter for more stories like this one.';
const OTHER = 'Follow us wherever you like to read your news.';
const urlOf = (name) => `https://${name}.example.com/`;
const sharing = (names, line = LINE) =>
  Object.fromEntries([...names].map((name) => [name, `${prose(name, 80)}\n\n${line}`]));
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

test('forget knows a later copy, whichever lines it has lost', async () => {
  const space = workspace();
  const texts = sharing('abcdef');
  await night(space, texts);
  // One has the line, and one has lost it.
  expect((await space.cli(['forget', urlOf('a'), urlOf('b')])).status).toBe(0);
  await night(space, { ...texts, x: texts.a, y: texts.b });
  expect(space.drops().map(({ reason }) => reason)).toEqual(Array(4).fill('forgotten'));
  await expectReplay(space);
  await space.run('replay', {}, { unset: ['drop-lines'] });
  expect(space.drops().map(({ reason }) => reason)).toEqual(Array(4).fill('forgotten'));
  await space.run('replay', { dropLines: 3 });
  expect((await space.cli(['forget', urlOf('a'), urlOf('b')])).status).toBe(0);
  for (const name of 'ab') expect(filesWith(space.corpus, prose(name, 80))).toEqual([]);
});

test.each(['', 'compact', 'compact, and a deleted change file', 'a night without an export'])(
  'forget erases what another page once announced of the text, with other lines: %s',
  async (history) => {
    const space = workspace();
    const texts = { ...sharing('abcd'), ...sharing('efgh', OTHER) };
    const both = `${prose('both', 160)}\n\n${LINE}\n\n${OTHER}`;
    // One is a part of the text and stays, and one had a line of its own.
    const [part, longer] = [prose('both', 24), `${prose('both', 24)}\n\n${prose('own', 60)}`];
    await night(space, sharing('abcd'), { chunk: 400, minLength: 0 });
    await night(space, { ...sharing('abcd'), x: both, part, longer });
    const later = { ...texts, x: prose('x'), y: both, part, longer: prose('new') };
    await night(space, later, history.includes('without') ? { until: 'dedup' } : {});
    if (history.includes('compact')) expect((await space.cli(['compact'])).status).toBe(0);
    if (history.includes('deleted')) rmSync(join(space.corpus, 'changes/00002.jsonl'));
    expect((await space.cli(['forget', urlOf('y')])).status).toBe(0);
    expect(filesWith(space.corpus, prose('both', 160))).toEqual([]);
    expect(filesWith(space.corpus, prose('own', 60))).toContain('changes/chunks/00002.jsonl');
    if (history.includes('deleted')) return;
    expect(filesWith(space.corpus, prose('own', 60))).toContain('changes/00002.jsonl');
    expect(applied(space)[urlOf('part')].text).toBe(part);
    expect(applied(space)).toEqual(timeless(space.documents()));
  },
);

test('a page that bridges two splits counts each night as it does in a replay', async () => {
  const space = workspace();
  const link = (chain, step) =>
    prose(chain, 600)
      .split(' ')
      .slice(step * 15, step * 15 + 300)
      .join(' ');
  const texts = {};
  for (const at of 'abcdef') Object.assign(texts, { [`${at}0`]: link(at, 0), [`${at}2`]: link(at, 2) });
  await night(space, texts, { split: ['test=50%'], dedup: 'off', threshold: 0.85 });
  for (const at of 'abcdef') texts[`${at}1`] = `${link(at, 1)}\n\n${prose(`line ${at}`, 5)}`;
  await night(space, texts);
  const bridge = space.drops().find(({ reason }) => reason === 'bridges-splits').url[8];
  await night(space, { ...texts, ...sharing('xyz', prose(`line ${bridge}`, 5)) });
  const copy = copyOf(space, ['raw', 'corpus.json']);
  await copy.run('replay');
  expect(checksums(join(copy.corpus, 'export'))).toEqual(checksums(join(space.corpus, 'export')));
});

test('blocked pages teach no line, and hold none', async () => {
  const space = workspace();
  await night(space, sharing('abcde'), { blockDomains: space.write('list.txt', 'd.example.com\ne.example.com') });
  expect(holders(space)).toBe('abc');
  space.write('list.txt', 'e.example.com');
  await space.run('replay');
  expect(holders(space)).toBe('a');
  space.write('list.txt', 'a.example.com');
  await space.run('replay');
  expect(holders(space)).toBe('b');
});

test('a file keeps its place in a shuffle when it loses a line', async () => {
  const space = workspace();
  for (const [name, text] of Object.entries(sharing('abcdefgh'))) space.write(`in/${name}.txt`, text);
  await space.ingest(join(space.folder, 'in'), { shuffle: 1, format: 'jsonl' });
  const before = space.documents().map(({ url }) => url);
  await space.run('replay', { dropLines: 3 });
  expect(holders(space)).toHaveLength(1);
  expect(space.documents().map(({ url }) => url)).toEqual(before);
});

test.each(['as it is unblocked', 'while it is blocked'])('a page is whole if extracted/ is lost %s', async (when) => {
  const space = workspace();
  const lose = () => rmSync(join(space.corpus, 'extracted'), { recursive: true });
  const block = (name) => space.write('list.txt', `${name}.example.com`);
  const isLostFirst = when === 'while it is blocked';
  const texts = { a: prose('a', 240), b: `${prose('a', 240)} Once more.`, c: prose('c') };
  const options = isLostFirst ? { blockDomains: block('none') } : { blockDomains: block('a'), dropLines: undefined };
  await night(space, texts, { dedup: 'near', ...options });
  block('a');
  lose();
  if (isLostFirst) await space.run('replay');
  block('none');
  await space.run('replay');
  expect(space.documents().map(({ text }) => text)).toEqual([texts.a, texts.c]);
});
