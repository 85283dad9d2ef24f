import { join } from 'node:path';
import { expect, test } from 'vitest';
import { letters, nights } from '../nightly/support.ts';
import { jsonl, rowUrl } from '../support/rows.ts';
import { page, random } from '../support/text.ts';
import { candidatesOf, expectOracle, MODES } from './oracle.ts';

/** CORPUSMILL_NIGHTS and CORPUSMILL_SEED give a longer or another history. */
const NIGHTS = Number(process.env.CORPUSMILL_NIGHTS ?? 8);
const SEED = process.env.CORPUSMILL_SEED ?? 'incremental';

/** None of them is a fact, so only a number sets two texts apart under `--dedup safe`. */
const NOUNS = `river stone garden window market harbour letter bridge forest signal copper lantern meadow engine valley
  thread orchard kettle ladder canvas compass basket candle hammer pillow saddle`.split(/\s+/);

function words(seed, count) {
  const next = random(seed);
  return Array.from({ length: count }, () => NOUNS[Math.floor(next() * NOUNS.length)]);
}

/** Each link is a near copy of its two neighbours alone. So when the first goes, every fate after it turns over. */
const CHAIN_LINKS = 28;
const link = (at) => words('chain', 200 + 15 * CHAIN_LINKS).slice(15 * at, 15 * at + 200);
/** These share a template, and are just too far apart to be near copies. Their buckets overflow. */
const ofCrowd = (seed) => [...words('template', 174), ...words(seed, 26)];
/** A near copy of the whole crowd, so which of them it goes for depends on what the buckets remember. */
const nearCrowd = (seed) => ofCrowd(seed).slice(0, 180);
/** Near copies that only `--dedup near` drops. Most differ in no band, so all their buckets overflow. */
const numbered = (number) => [...words('numbered', 300), String(number)];

test.each(MODES)('under --dedup %s, each night ends as one walk over everything would', async (dedup) => {
  const next = random(`${SEED} ${dedup}`);
  const below = (limit) => Math.floor(next() * limit);
  const pick = (list) => list[below(list.length)];
  const space = nights();
  const options = { dedup, threshold: 0.8, format: ['jsonl'] };

  const rows = new Map();
  const anyName = () => pick([...rows.keys()].filter((name) => !/^(chain|late)/.test(name)));
  const anyText = () => rows.get(anyName());
  const add = (text) => rows.set(letters(below(26 ** 4)), text);
  const reworded = (text, count) => text.toSpliced(below(text.length - count), count, ...words(next(), count));
  const newText = () =>
    pick([
      anyText,
      anyText,
      () => reworded(anyText(), 1),
      () => reworded(anyText(), 1 + below(20)),
      () => ofCrowd(next()),
      () => numbered(below(60)),
      () => reworded(numbered(below(60)), 1),
      () => words(next(), 100),
    ])();
  /** A page with a row's text, which names that row, another one or none as canonical. */
  const writePage = (number) => {
    const name = anyName();
    const head = next() < 0.8 ? `<link rel="canonical" href="${rowUrl(pick([name, name, anyName()]))}">` : '';
    space.write(`in/${number}.html`, page(number % 2, [], { head, text: rows.get(name).join(' ') }));
  };
  const events = [
    () => add(newText()),
    () => rows.set(anyName(), newText()),
    () => rows.delete(anyName()),
    () => writePage(below(8)),
  ];

  for (let at = 0; at < CHAIN_LINKS; at++) rows.set(`chain${100 + at}`, link(at));
  for (let at = 0; at < 90; at++) add(ofCrowd(at));
  for (let at = 0; at < 45; at++) add(numbered(at));
  for (let at = 0; at < 60; at++) add(newText());
  for (let at = 0; at < 8; at++) writePage(at);

  for (let night = 0; night < NIGHTS; night++) {
    for (let left = pick([1, 3, 12, 24]); left > 0; left--) pick(events)();
    for (let at = 0; night > 0 && at < 3; at++) rows.set(`late${night}${at}`, nearCrowd(next()));
    if (night % 3 === 1) rows.set('chain100', night % 2 ? words(night, 100) : link(0));
    if (night % 6 === 5) options.threshold = options.threshold === 0.8 ? pick([0.6, 0.75, 0.9]) : 0.8;
    // A row without a title may go for one with a title, which it finds only among the first of a bucket.
    const written = [...rows].map(([name, text]) => ({
      url: rowUrl(name),
      title: name.at(-1) < 'n' ? 'Notes' : null,
      text: text.join(' '),
    }));
    space.write('in/rows.jsonl', jsonl(written));
    expect((await space.ingest(join(space.folder, 'in'), options)).problems).toEqual([]);

    const texts = (list) => Object.fromEntries(list.map(({ url, text }) => [url, text]));
    expect(texts(candidatesOf(space).filter(({ url }) => !url.startsWith('file:')))).toEqual(texts(written));
    expectOracle(space, options, `night ${night}`);
    if (night % 5 !== 2) continue;
    await space.compact();
    expectOracle(space, options, `the compaction after night ${night}`);
  }
});
