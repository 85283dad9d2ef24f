import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readDocuments } from '../../pipeline/index.ts';
import { parseBudget } from '../../pipeline/options/training.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const HALVES = { split: ['test=50%'], format: ['none'] };
const jsonl = (texts) =>
  Object.entries(texts)
    .map(([name, text]) => `${JSON.stringify({ url: `https://example.com/${name}`, text })}\n`)
    .join('');
const many = (count, prefix = 'page') =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${prefix}${at}`, prose(`${prefix}${at}`, 60)]));

async function exported({ corpus }) {
  const all = [];
  for await (const document of readDocuments(corpus)) all.push(document);
  return all;
}

const splitsOf = async (space) =>
  Object.fromEntries((await exported(space)).map(({ url, split }) => [url.split('/').at(-1), split]));
const night = (space, texts, options = {}) => space.ingest(space.write('rows.jsonl', jsonl(texts)), options);

/** Each link is near the next, and the ends are far apart. */
function chain(seed, links) {
  const words = prose(seed, 600).split(' ');
  return Array.from({ length: links }, (_, at) => words.slice(at * 15, at * 15 + 300).join(' '));
}

async function expectReplay(space) {
  const copy = workspace();
  for (const name of ['raw', 'corpus.json'])
    cpSync(join(space.corpus, name), join(copy.corpus, name), { recursive: true });
  await copy.run('replay');
  expect(await exported(copy)).toEqual(await exported(space));
  expect(copy.drops()).toEqual(space.drops());
}

test.each(['near', 'off'])('under --dedup %s no family crosses a split, and the shares hold', async (dedup) => {
  const texts = many(600);
  for (let family = 0; family < 12; family++)
    for (const [at, text] of chain(family, 8).entries()) texts[`family${family}-${(at * 3) % 8}`] = text;
  const space = workspace();
  await night(space, texts, { ...HALVES, dedup });
  const splits = Object.entries(await splitsOf(space));
  for (let family = 0; family < 12; family++) {
    const own = splits.filter(([name]) => name.startsWith(`family${family}-`)).map(([, split]) => split);
    expect(own.length).toBeGreaterThan(1);
    expect(new Set(own).size).toBe(1);
  }
  const singles = splits.filter(([name]) => name.startsWith('page'));
  expect(singles.filter(([, split]) => split === 'test').length / 600).toBeCloseTo(0.5, 1);
  expect(space.drops().map(({ reason }) => reason)).not.toContain('bridges-splits');
});

test('documents keep their splits, a copy follows its original, and a bridge is dropped', async () => {
  const space = workspace();
  const chains = Array.from({ length: 10 }, (_, at) => chain(at, 3));
  const texts = {};
  for (const [at, links] of chains.entries()) Object.assign(texts, { [`a${at}`]: links[0], [`c${at}`]: links[2] });
  await night(space, texts, { ...HALVES, dedup: 'off', threshold: 0.85 });
  const first = await splitsOf(space);
  const apart = [...chains.keys()].filter((at) => first[`a${at}`] !== first[`c${at}`]);
  expect(apart.length).toBeGreaterThan(1);

  for (const [at, links] of chains.entries()) texts[`b${at}`] = links[1];
  await night(space, texts);
  const together = [...chains.keys()].filter((at) => !apart.includes(at));
  const second = { ...first, ...Object.fromEntries(together.map((at) => [`b${at}`, first[`a${at}`]])) };
  expect(await splitsOf(space)).toEqual(second);
  expect(space.drops().map(({ reason }) => reason)).toEqual(apart.map(() => 'bridges-splits'));
  await expectReplay(space);

  // One is edited into a copy of a page of the other split, one into a new text, and one lives on at another URL.
  const [x, y] = apart;
  Object.assign(texts, { [`a${x}`]: texts[`c${x}`], [`a${y}`]: prose('new'), moved: texts[`c${y}`] });
  delete texts[`c${y}`];
  await night(space, texts);
  const third = await splitsOf(space);
  expect([third[`a${x}`], third[`c${x}`], third[`a${y}`], third.moved]).toEqual([
    undefined,
    first[`c${x}`],
    first[`a${y}`],
    first[`c${y}`],
  ]);
  await expectReplay(space);

  const file = join(space.corpus, 'raw/splits.jsonl.gz');
  writeFileSync(file, readFileSync(file).subarray(0, -40));
  await space.run('replay');
  expect(await splitsOf(space)).toEqual(third);
  await expectReplay(space);
});

test('files have the same splits wherever they and the corpus lie', async () => {
  const [one, other] = [workspace(), workspace()];
  for (const [name, text] of Object.entries(many(30))) {
    one.write(`in/${name}.txt`, text);
    other.write(`deep/down/${name}.txt`, text);
  }
  await one.ingest(join(one.folder, 'in'), HALVES);
  await other.ingest(join(other.folder, 'deep'), HALVES);
  const first = await splitsOf(one);
  expect(await splitsOf(other)).toEqual(first);
  for (const name of Object.keys(many(30))) one.write(`in/${name}.txt`, prose(`${name} edited`, 60));
  await one.ingest(join(one.folder, 'in'));
  renameSync(join(one.folder, 'in'), join(one.folder, 'out'));
  await one.ingest(join(one.folder, 'out'));
  expect(await splitsOf(one)).toEqual(first);
});

test('a new split or source is announced, and a lost catalog announces nothing', async () => {
  const space = workspace();
  await night(space, many(5), { format: ['none'] });
  expect((await space.run('replay', HALVES)).changes.upserts).toBe(5);
  rmSync(join(space.corpus, 'catalog.db'));
  expect((await space.run('replay')).changes.upserts).toBe(0);
  expect((await night(space, many(5), { source: 'web' })).changes.upserts).toBe(5);
  expect((await space.run('replay', { split: ['test=0.2'] })).notices.join()).toContain('dealt anew');
  await space.run('replay', {}, { unset: ['split'] });
  expect((await exported(space)).map(({ source, split }) => [source, split])).toEqual(Array(5).fill(['web', null]));
});

test.each(['test=1', 'test=0', 'a=0.6,b=0.5', 'tokens=0.1', '../x=0.1', 'test', 'a=0.1,a=0.2', 'train=0.5,a=0.1'])(
  '--split %s is refused',
  async (split) => {
    await expect(night(workspace(), many(1), { split })).rejects.toThrow('validation=0.01');
  },
);

test('a budget is filled, holds only for its source, and moves few documents in a night', async () => {
  const space = workspace();
  await space.ingest(space.write('other.jsonl', jsonl(many(20, 'other'))), { format: ['none'] });
  const web = async () => (await exported(space)).filter(({ source }) => source === 'web');
  const tokens = async () => (await web()).reduce((total, { token_count }) => total + token_count, 0);
  await night(space, { ...many(300), copy: prose('page1', 60) }, { source: 'web', budget: ['web=10k'] });
  const before = new Set((await web()).map(({ url }) => url));
  expect(await exported(space)).toHaveLength(before.size + 20);
  expect(space.drops().filter(({ reason }) => reason === 'over-budget')).toHaveLength(300 - before.size);

  await night(space, many(306));
  expect(await tokens()).toBeGreaterThan(9800);
  expect(await tokens()).toBeLessThanOrEqual(10_000);
  expect((await web()).filter(({ url }) => !before.has(url)).length).toBeLessThan(8);
  await expectReplay(space);

  const { notices } = await space.run('replay', { budget: { wbe: '1M' } });
  expect(notices.join()).toContain('There are: other.jsonl, web');
  expect(await exported(space)).toHaveLength(326);
});

test.each([
  ['a=b=1.5B', ['a=b', 1.5e9]],
  ['web=200_000', ['web', 200_000]],
  ['web=1,000,000', ['web', 1e6]],
  ['web=2e6', ['web', 2e6]],
  ['web=1.000', null],
  ['web=1,5M', null],
  ['web', null],
])('the budget %s', (typed, expected) => expect(parseBudget(typed)).toEqual(expected));
