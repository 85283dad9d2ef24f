import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Matcher } from '../../pipeline/dedup/contamination/matcher.ts';
import { workspace } from '../support/corpus.ts';
import { corpusOf, jsonl } from '../support/rows.ts';
import { prose } from '../support/text.ts';

const ITEM =
  "A ferry's e-mail list has 1,200 names, and each spring a third of the Straße's café owners leave it. How many stay?";
const SHORT = 'Who built the old tide mill?';
const STOCK = 'Answer the following question as well as you can, and show every step of your reasoning.';

const around = (name, inner) => `${prose(`${name} 1`, 60)} ${inner} ${prose(`${name} 2`, 60)}`;
const wordsOf = (text, start, end) => text.split(' ').slice(start, end).join(' ');

/** The names of the texts that are dropped, each with its detail. */
async function dropped(inners, benchmark, name = 'bench.jsonl', options = {}) {
  const space = await corpusOf(
    Object.fromEntries(Object.entries(inners).map(([key, inner]) => [key, around(key, inner)])),
  );
  const path = space.write(name, Array.isArray(benchmark) ? jsonl(benchmark) : benchmark);
  const { notices } = await space.run('replay', { decontaminate: path, ...options });
  const drops = space.drops().filter(({ reason }) => reason === 'contaminated');
  return { details: Object.fromEntries(drops.map(({ url, detail }) => [url.split('/').at(-1), detail])), notices };
}

test('an item is found whatever its case, spacing or punctuation, and is named', async () => {
  const { details, notices } = await dropped(
    {
      same: ITEM,
      upper: ITEM.toUpperCase().replaceAll(' ', '\n '),
      bare: ITEM.replace(/[^\p{L}\d ]/gu, '').replace('é', 'e'),
      spaced: ITEM.replace(/[^\p{L}\d ]/gu, ' $& ').replace('third', 'th\u00adird'),
      thirteen: wordsOf(ITEM, 5, 18),
      twelve: wordsOf(ITEM, 5, 17),
      short: 'WHO built the old *tide-mill*',
      most: 'Who built the old tide millstones?',
      chinese: '问：潮汐磨坊是谁在哪一年建造的',
      label: 'True.',
    },
    [{ id: 'q7', text: ITEM }, { text: SHORT }, { text: '潮汐磨坊是谁，在哪一年建造的？' }, { text: 'True' }],
  );
  const whole = 'holds item q7 in line 1 of bench.jsonl';
  expect(details).toEqual({
    ...{ same: whole, upper: whole, bare: whole, spaced: whole },
    thirteen: 'holds 13 words in a row of item q7 in line 1 of bench.jsonl',
    short: 'holds the item in line 2 of bench.jsonl',
    chinese: 'holds the item in line 3 of bench.jsonl',
  });
  expect(notices).toContainEqual(expect.stringMatching(/leaves out 1 question of under 4 words.* line 4/));
});

test.each([
  ['bench.jsonl', [{ subject: 'the history of tide mills', question: SHORT, answer: { long: ITEM } }], {}],
  ['bench.csv', `Quiz\nsubject,question,answer\nthe history of tide mills,${SHORT},"${ITEM}"\n`, {}],
  ['bench.csv', `${SHORT},the history of tide mills,Ann,A\nWhat comes first?,Input,Bo,A\n"${ITEM}",1,2,B\n`, {}],
  ['bench.json', JSON.stringify({ data: [{ context: ITEM, qas: [{ id: 'q1', question: SHORT }] }] }), {}],
  ['bench.json', JSON.stringify({ data: [{ question: SHORT }, { question: ITEM }] }), { column: 'text=data.question' }],
  [
    'bench.jsonl',
    [{ question: { stem: SHORT, choices: [{ text: 'the history of tide mills' }, { text: ITEM }] } }],
    {},
  ],
  ['bench.txt', `${SHORT}\r\n\r\n${ITEM}\r\n`, {}],
  ['bench.json', JSON.stringify([{ q: SHORT, a: ITEM, note: STOCK }]), { column: 'text=q,a' }],
])('%s needs no text column (%#)', async (name, benchmark, options) => {
  const { details } = await dropped(
    { a: SHORT, b: ITEM, c: 'the history of tide mills', d: STOCK },
    benchmark,
    name,
    options,
  );
  expect(Object.keys(details)).toEqual(['a', 'b']);
});

const crowd = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const namesDropped = async (inners, texts) =>
  Object.keys(
    (
      await dropped(
        inners,
        texts.map((question) => ({ question })),
      )
    ).details,
  ).sort();

test('an item is found however often it has leaked', async () => {
  const leaks = crowd(60, (n) => [`n${n}`, [ITEM, ITEM.replace('stay', 'remain'), SHORT][n % 3]]);
  expect(await namesDropped({ ...Object.fromEntries(leaks), clean: '' }, [ITEM, SHORT])).toEqual(
    leaks.map(([name]) => name).sort(),
  );
});

test('an item is found with a word changed, or without its first line, unless too little is left', async () => {
  const fifteen = 'Which river did the salt traders follow when they carried their goods over the pass?';
  const chinese = '住在河口的磨坊主人每天早晨要把多少袋面粉运到对岸的集市上去';
  const { details } = await dropped(
    {
      changed: fifteen.replace('when', 'whenever'),
      twice: fifteen.replace('when', 'as').replace('salt', 'wool'),
      chinese: chinese.replace('早晨', '傍晚'),
      headless: 'Why does the wheel stand still at neap tide?',
      ending: 'How many are left?',
      other: SHORT.replace('tide', 'paper'),
    },
    [
      fifteen,
      chinese,
      'A mill lies in a creek.\nWhy does the wheel stand still at neap tide?',
      'Nine of twelve sacks are sold.\nHow many are left?',
      SHORT,
    ].map((question) => ({ question })),
  );
  expect(details).toEqual({
    changed: 'holds all but a word of the item in line 1 of bench.jsonl',
    chinese: 'holds all but a word of the item in line 2 of bench.jsonl',
    headless: 'holds the main part of the item in line 3 of bench.jsonl',
  });
});

test.each([3, 40])('an instruction that %i items share is stock, and hides none of them', async (count) => {
  const items = [SHORT, ...crowd(count - 1, (n) => prose(`item ${n}`, 11))].map((own) => `${STOCK} ${own}`);
  const inners = {
    stock: STOCK,
    chance: `${STOCK} Who built it?`,
    whole: items[0],
    bare: SHORT,
    changed: items[0].replace('old', 'new'),
  };
  expect(await namesDropped(inners, items)).toEqual(['bare', 'changed', 'whole']);
});

test('items that differ only in their numbers are found, and their instruction is stock', async () => {
  const task = (sacks, days) => `A miller grinds ${sacks} sacks a day. He works for ${days} days. How many is that?`;
  const inners = {
    stock: STOCK,
    same: task(7, 3),
    changed: task(7, 3).replace('works', 'toils'),
    end: 'How many is that?',
  };
  const items = crowd(144, (n) => `${STOCK}\n  ${task(n % 12, Math.floor(n / 12))}`);
  expect(await namesDropped(inners, items)).toEqual(['changed', 'same']);
});

test('a passage with many questions is not stock, nor is a question with many answers', async () => {
  const passage = prose('passage', 96);
  const rows = [
    ...crowd(12, (n) => ({ question: `${STOCK}\n${passage}\n${prose(`on it ${n}`, 8)}` })),
    ...crowd(12, (n) => ({ question: ITEM, answer: prose(`answer ${n}`, 20) })),
    ...crowd(12, (n) => ({ id: `copy-${n}`, question: SHORT })),
    ...crowd(12, (n) => ({ instruction: STOCK, input: prose(`input ${n}`, 8) })),
    ...crowd(12, (n) => ({ question: 'Which of these is true?', choices: [prose(`choice ${n}`, 5)] })),
  ];
  const inners = {
    passage: wordsOf(passage, 30, 50),
    item: ITEM,
    short: SHORT,
    stock: STOCK,
    which: 'Which of these is true?',
  };
  expect(Object.keys((await dropped(inners, rows)).details).sort()).toEqual(['item', 'passage', 'short']);
});

test('the card names every exemption as text, and a replay gives the same card', async () => {
  const phrase = `Put <b>your</b> \`answer\` | in\n# a [box](x), ${'and take great care '.repeat(11)}please.`;
  const rows = [...crowd(12, (n) => `${phrase} ${prose(n, 9)}`), ...crowd(30, (n) => `Why ${n}?`)];
  const decontaminate = workspace().write('bench.jsonl', jsonl(rows.map((question) => ({ question }))));
  const space = await corpusOf({ page: prose('page') }, { decontaminate });
  const card = () => readFileSync(join(space.corpus, 'export/README.md'), 'utf8');
  const first = card();
  expect(first).toContain(
    `bench.jsonl\`: the stock phrase \`Put <b>your</b> answer in # a [box](x), ${'and take great care '.repeat(11)}please.\`\n`,
  );
  expect(first).toContain(`in ${crowd(30, (n) => `\`line ${n + 13}\``).join(', ')}\n`);
  await space.run('replay', {});
  expect(card()).toBe(first);
  rmSync(join(space.corpus, 'cache/benchmarks'), { recursive: true });
  await space.run('replay', {});
  expect(card()).toBe(first);
});

test('mirrors of a page do not make its item stock, and a clean near-copy stays in its place', async () => {
  const mirrors = Object.fromEntries(
    Array.from({ length: 14 }, (_, n) => [`m${n}`, `${prose(0, 600)} ${ITEM} Mirror ${n}.`]),
  );
  const decontaminate = workspace().write('bench.txt', ITEM);
  const space = await corpusOf({ ...mirrors, 'without-it': prose(0, 600) }, { decontaminate });
  expect([space.kept(), space.result.dropped]).toEqual([['without-it'], { contaminated: 14 }]);
});

const matcherOf = (words) => new Matcher([[{ text: words.join(' '), isStock: false }]]);

test('a long item is found just where a document shares a run with it', () => {
  const words = (least) => fc.array(fc.constantFrom('ab', 'cde'), { minLength: least, maxLength: 60, size: 'max' });
  const runsOf = (list) => list.slice(12).map((_, at) => list.slice(at, at + 13).join(''));
  const property = fc.property(words(27), words(0), words(0), fc.nat(40), (item, before, after, start) => {
    const document = [...before, ...item.slice(start, start + 12), ...after];
    const shares = runsOf(document).some((run) => runsOf(item).includes(run));
    expect(matcherOf(item).search(document.join(', ').toUpperCase()) !== undefined).toBe(shares);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('no one word that is replaced, added or taken out hides an item of ten words or more', () => {
  const word = fc.constantFrom('of', 'mill', "don't", 'e-mail', '1,200', 'harbourmaster');
  const item = fc.array(word, { minLength: 10, maxLength: 40, size: 'max' });
  const added = fc.constantFrom([], ['zz'], ["o'clock"]);
  const property = fc.property(item, fc.nat(), fc.nat(1), added, (words, at, taken, others) => {
    const changed = words.toSpliced(at % words.length, taken, ...others);
    expect(matcherOf(words).search(`Before it, ${changed.join(' ')} and after.`)?.text).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a mask hides no item, and a mistyped column is refused', async () => {
  const item = 'Which subnet does the host 172.217.14.206 belong to?';
  expect(Object.keys((await dropped({ a: item }, [{ q: item }], 'b.jsonl', { mask: 'ip' })).details)).toEqual(['a']);
  await expect(dropped({ a: item }, [{ q: item, a: ITEM }], 'b.jsonl', { column: 'text=x,a' })).rejects.toThrow(
    'no "x" column',
  );
});
