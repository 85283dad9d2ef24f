import { expect, test } from 'vitest';
import { corpusOf, jsonl, rowUrl } from '../support/rows.ts';
import { prose, random } from '../support/text.ts';
import { plantedPairs, trueJaccard, words } from './pairs.ts';

test('cat, dog, cat are two documents', async () => {
  const corpus = await corpusOf({ a: 'cat', b: 'dog', c: 'cat', d: '!!', e: '??' });
  expect(corpus.kept()).toEqual(['a', 'b', 'd', 'e']);
  expect(corpus.drops()).toEqual([
    { url: rowUrl('c'), reason: 'duplicate', detail: 'the same text', duplicate_of: rowUrl('a'), similarity: 1 },
  ]);
});

test('near-identical Chinese and Japanese texts are found', async () => {
  const characters = (seed, first, span) => {
    const next = random(seed);
    return Array.from({ length: 300 }, () => String.fromCharCode(first + Math.floor(next() * span))).join('');
  };
  const [chinese, japanese] = [characters(1, 0x4e00, 2000), characters(2, 0x3042, 80)];
  const edited = (text) => `${text.slice(0, 150)}新${text.slice(151)}`;
  const corpus = await corpusOf({
    a: chinese,
    b: edited(chinese),
    c: japanese,
    d: edited(japanese),
    e: characters(3, 0x4e00, 2000),
  });
  expect(corpus.fates()).toEqual({ b: 'near-duplicate a', d: 'near-duplicate c' });
});

test('a chain of near pairs is not merged, and a copy of a dropped text points to the kept one', async () => {
  const all = words('chain', 260);
  const [a, b, c] = [0, 8, 26].map((start) => all.slice(start, start + 200).join(' '));
  expect([trueJaccard(a, b) > 0.8, trueJaccard(b, c) > 0.8, trueJaccard(a, c) > 0.8]).toEqual([true, true, false]);
  const corpus = await corpusOf({ a, b, c, d: b }, { dedup: 'near' });
  expect(corpus.kept()).toEqual(['a', 'c']);
  expect(corpus.fates()).toEqual({ b: 'near-duplicate a', d: 'near-duplicate a' });
  expect(corpus.drops()[0].similarity).toBeCloseTo(trueJaccard(a, b), 4);
});

test('pages that differ mostly in their numbers are different', async () => {
  const report = (seed) => {
    const next = random(seed);
    return Array.from({ length: 40 }, (_, hour) => `At ${hour} the level was ${Math.floor(next() * 900)} cm.`).join(
      ' ',
    );
  };
  expect((await corpusOf({ a: report(1), b: report(2) })).kept()).toEqual(['a', 'b']);
});

test('a duplicate takes the place of a kept copy that is filtered out or goes away', async () => {
  const text = prose('kept', 100);
  const corpus = await corpusOf({ a: text, b: text, c: `${text} more` });
  await corpus.run('replay', { exclude: ['a'] });
  expect(corpus.fates()).toEqual({ a: 'excluded', c: 'near-duplicate b' });
  await corpus.ingest(corpus.write('rows.jsonl', jsonl([{ url: rowUrl('c'), text: `${text} more` }])));
  expect(corpus.kept()).toEqual(['c']);
});

test('a new page never displaces an indexed one, however short its URL', async () => {
  const corpus = await corpusOf({ 'long-name': 'the same words' });
  await corpus.ingest(corpus.write('more.jsonl', jsonl([{ url: rowUrl('a'), text: 'the same words' }])));
  expect(corpus.fates()).toEqual({ a: 'duplicate long-name' });
});

test('a near pair is found among thousands of pages of one template', async () => {
  const template = words('template', 120).join(' ');
  const filled = (number) => `${template} ${words(number, 30).join(' ')}`;
  const texts = Object.fromEntries(Array.from({ length: 3000 }, (_, number) => [`p${number}`, filled(number)]));
  const corpus = await corpusOf({ ...texts, 'late-copy': `${filled(2999)} end` }, { dedup: 'near' });
  expect(corpus.fates()).toEqual({ 'late-copy': 'near-duplicate p2999' });
});

test.each([0.7, 0.8, 0.9])('at threshold %s, pairs above it are found and none below is dropped', async (threshold) => {
  const pairs = plantedPairs(threshold, 1500);
  const corpus = await corpusOf(
    Object.fromEntries(
      pairs.flatMap(({ a, b }, at) => [
        [`${at}a`, a],
        [`${at}b`, b],
      ]),
    ),
    { threshold, dedup: 'near' },
  );
  const fates = corpus.fates();
  const found = (from, to) => {
    const inRange = pairs.flatMap(({ similarity }, at) =>
      similarity >= from && similarity < to ? [fates[`${at}b`] === `near-duplicate ${at}a`] : [],
    );
    expect(inRange.length).toBeGreaterThan(200);
    return inRange.filter(Boolean).length / inRange.length;
  };
  expect(found(threshold + 0.05, 1)).toBeGreaterThanOrEqual(0.995);
  expect(found(threshold + 0.01, threshold + 0.05)).toBeGreaterThanOrEqual(0.98);
  expect(found(0, threshold)).toBe(0);
  expect(Object.keys(fates).filter((name) => name.endsWith('a'))).toEqual([]);
});
