import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { qualityFlags } from '../../pipeline/extract/quality/index.ts';
import { qualityMeasures } from '../../pipeline/extract/quality/measures.ts';
import { phraseShares } from '../../pipeline/extract/quality/phrases.ts';
import { proseOf } from '../../pipeline/extract/quality/prose.ts';
import { scanWords } from '../../pipeline/extract/quality/words.ts';
import { ENGLISH, extract } from './pages.ts';

const flagsOf = (text, language = 'en') => qualityFlags(qualityMeasures(proseOf(text, text), language, text));
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
/** Different words of five letters, so that no rule fires but the one under test. */
const word = (n) => `w${n.toString(36).padStart(4, '0')}`;
const words = (count, from = 0) => times(count, (n) => word(from + n)).join(' ');
/** A hundred different sentences, the first `count` of them changed. */
const lines = (count, change) =>
  times(100, (n) => (n < count ? change : (same) => same)(`${words(10, n * 10)}.`, n)).join('\n');

test.each([
  ['few-words', words(49), words(50)],
  ['many-words', words(100_001), words(100_000)],
  ['word-length', 'ab abc '.repeat(30), 'abc '.repeat(60)],
  ['word-length', 'abcdefghijk '.repeat(60), 'abcdefghij '.repeat(60)],
  ['symbols', words(100) + ' #'.repeat(11), words(100) + ' #'.repeat(10) + ' ...'.repeat(10)],
  ['symbols', words(100) + ' …'.repeat(11), words(100) + ' …'.repeat(10)],
  ['non-alphabetic', words(79) + ' 12'.repeat(21), words(80) + ' 12'.repeat(20)],
  ['no-stop-words', `the the ${words(60)}`, `The with, ${words(60)}`],
  ['bullet-lines', lines(91, (line) => `• ${line}`), lines(90, (line) => `• ${line}`)],
  ['ellipsis-lines', lines(31, (line) => `${line}..`), lines(30, (line) => `${line}..`)],
  ['short-lines', lines(67, (line) => line.slice(0, 29)), lines(66, (line) => line.slice(0, 29))],
  ['unpunctuated-lines', lines(88, (line) => line.slice(0, -1)), lines(87, (line) => line.slice(0, -1))],
  ['repeated-lines', lines(32, () => 'Yes.'), lines(31, () => 'Yes.')],
  ['repeated-lines', lines(11, () => `${words(10, 5000)}.`), lines(10, () => `${words(10, 5000)}.`)],
  [
    'few-sentences',
    'The tide is in. It is late.\nNo stop here\nToo short.',
    'The tide is in. It is late.\nWe row home at once.',
  ],
  ['curly-brackets', `${ENGLISH} Dear {name}, welcome.`, `${ENGLISH}\nif (late) {\n}`],
  ['placeholder', `Lorem ipsum ${ENGLISH}`, `Ipsum ${ENGLISH}`],
])('%s (case %#)', (flag, raised, clear) => {
  expect(flagsOf(raised)).toContain(flag);
  expect(flagsOf(clear)).not.toContain(flag);
});

// Each is the most copies of an n-word phrase that a text of 1,200 words may hold.
test.each([
  [2, 120],
  [3, 72],
  [4, 48],
  [5, 37],
  [6, 29],
  [7, 23],
  [8, 19],
  [9, 15],
  [10, 13],
])('repeated-phrases: %i words, %i times', (n, most) => {
  const text = (copies) =>
    `${times(copies, (copy) => `${words(n, 9000)} ${word(copy)}`).join(' ')} ${words(1200 - copies * (n + 1), 2000)}`;
  expect(flagsOf(text(most + 1))).toContain('repeated-phrases');
  expect(flagsOf(text(most))).not.toContain('repeated-phrases');
});

test('repeated phrases are counted as a plain count of every n-gram counts them', () => {
  const plainly = (all) =>
    times(9, (place) => {
      const n = place + 2;
      const grams = times(Math.max(0, all.length - n + 1), (at) => all.slice(at, at + n).join());
      const top = Math.max(0, ...grams.map((gram) => grams.filter((other) => other === gram).length));
      const covered = new Set(grams.flatMap((gram, at) => (grams.indexOf(gram) < at ? times(n, (k) => at + k) : [])));
      return Math.min(1, (n <= 4 ? (top > 1 ? top * n : 0) : covered.size) / (all.length || 1));
    });
  const property = fc.property(fc.array(fc.nat(3).map(word), { maxLength: 120, size: 'max' }), (all) => {
    expect(phraseShares(scanWords(all.join(' '))).slice(2)).toEqual(plainly(all));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("rules for English, or for a script's habits, leave other languages alone", () => {
  const long = `${times(60, (n) => `Donaudampfer${n}`).join(' ')}.`;
  expect([flagsOf(long, 'en'), flagsOf(long, 'de')]).toEqual([['word-length', 'no-stop-words', 'few-sentences'], []]);
  expect([flagsOf(words(60), 'de'), flagsOf(`${words(60)} น้ำขึ้น`, 'th')]).toEqual([['unpunctuated-lines'], []]);
  const chinese = times(20, (line) => `${times(12, (n) => String.fromCharCode(0x4e00 + line * 12 + n)).join('')}。`);
  expect(flagsOf(chinese.join('\n'), 'zh')).toEqual([]);
});

test('code and tables are not noise, though the same lines as paragraphs are', async () => {
  const flagsOfPage = async (html) =>
    (await extract('html', `<article><p>${ENGLISH}</p>${html}</article>`)).document.quality_flags;
  const rows = times(8, () => '<tr><td>10</td><td>20</td><td>30</td></tr>').join('');
  expect(await flagsOfPage(`<pre><code>${'# 1 2\n'.repeat(20)}</code></pre>`)).toEqual([]);
  expect(await flagsOfPage(`<table><tr><th>a</th><th>b</th><th>c</th></tr>${rows}</table>`)).toEqual([]);
  expect(flagsOf(`${ENGLISH}\n${'# 1 2\n'.repeat(20)}`)).toEqual(expect.arrayContaining(['symbols', 'repeated-lines']));
});

const misread = (text) => new TextDecoder('windows-1252').decode(Buffer.from(text));

test.each([
  ['replacement characters', 'Die F\ufffdhre f\ufffdhrt t\ufffdglich.'],
  ['German that was misread', misread('Die Fähre fährt täglich.')],
  ['Russian that was misread', misread('Паром ходит каждый день.')],
  ['Japanese that was misread', misread('フェリーは毎日運航しています。')],
])('%s make a text garbled', (_, text) => {
  expect(flagsOf(`${ENGLISH} ${text}`)).toContain('garbled');
});

test('one replacement character, or sound Portuguese, is not garbled', () => {
  expect(flagsOf(`${ENGLISH} The sign \ufffd stands for a lost byte.`)).not.toContain('garbled');
  expect(flagsOf('SÃO JOÃO NÃO É CAPITÃO. À manhã, a maré sobe.', 'pt')).not.toContain('garbled');
});

test('a page in windows-1252 that does not say so is garbled, unless it is read rightly', async () => {
  const body = Buffer.from(`<p>${'Größere Schiffe müssen früh über die Barre fahren. '.repeat(6)}`, 'latin1');
  const flagsWith = async (type) =>
    (await extract('html', body, { headers: { 'content-type': type } })).document.quality_flags;
  expect(await flagsWith('text/html')).toContain('garbled');
  expect(await flagsWith('text/html; charset=windows-1252')).not.toContain('garbled');
});

test.each([
  [
    'source code',
    'en',
    (n) => `def level_${n}(rows):\n    # Feet\n    total = sum(rows[${n}:])\n    return total / ${n}\n`,
  ],
  ['arithmetic', 'en', (n) => `${n} + ${n * 7} = ${n * 8}\nSo ${n * 8} in all`],
  ['Hindi', 'hi', (n) => `${words(10, n * 10)} ज्वार आता है।`],
  ['Amharic', 'am', (n) => `${words(10, n * 10)} ማዕበል ይመጣል።`],
  ['Urdu', 'ur', (n) => `${words(10, n * 10)} لہر آتی ہے۔`],
])('prose flags leave %s alone', (_, language, line) => {
  expect(flagsOf(times(40, line).join('\n'), language)).toEqual([]);
});

const repeated = (count, line) => times(count, typeof line === 'string' ? () => line : line).join('\n');
const SPAM = 'cheap boats for sale '.repeat(90);

test.each([
  ['lines with bars', 'repeated-lines', repeated(30, 'Cheap boats | best boats | boats online')],
  ['lines with a tab', 'repeated-lines', repeated(30, 'Act now\tand win a boat today.')],
  [
    'numbered lines with bars',
    'repeated-phrases',
    repeated(60, (n) => `Cheap boats for sale | best boats online | boats near you | ${n}`),
  ],
  ['a loop of errors', 'repeated-lines', repeated(30, 'Notice: include(tide.inc): no such file on line 4')],
  ['bare numbers', 'non-alphabetic', repeated(30, (n) => times(6, (k) => n * 977 + k * 31).join('\t'))],
  ['bare numbers after a word', 'non-alphabetic', `Data\n${repeated(30, (n) => `${n}\t${n * 7}\t${n * 13}`)}`],
  [
    'one rule of CSS over and over',
    'repeated-phrases',
    repeated(60, (n) => `.k${n} { border: none; display: block; width: auto; }`),
  ],
  ['web addresses', 'unpunctuated-lines', repeated(60, (n) => `https://shop.example/go?item=${n}&from=mail`)],
  ['spam and one assignment', 'repeated-phrases', `${SPAM}\ncost = small`],
  ['spam in a fence', 'repeated-phrases', `\`\`\`\n${SPAM}\n\`\`\``],
  [
    'sentences with a sign each',
    'unpunctuated-lines',
    repeated(30, (n) => `${times(9, (k) => `boat${'s'.repeat(k)}`).join(' ')} a=${n}`),
  ],
])('%s get the flag %s', (_, flag, text) => {
  expect(flagsOf(text)).toContain(flag);
});

test('a sign, a tab, a bar or an open fence takes no flag away, wherever it stands', () => {
  const letters = (n) => word(n).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
  const run = (count, from) => times(count, (n) => letters(from + n)).join(' ');
  const texts = [run(120, 0), `${run(60, 0)}...\n${run(60, 60)}...`, repeated(30, (n) => run(9, n * 9))];
  const marks = ['\t', ' | ', '=', ' = ', '}', '{', ');', '(', '\n```\n', '\nx = 1\n'];
  const property = fc.property(
    fc.constantFrom(...texts),
    fc.constantFrom(...marks),
    fc.nat(100),
    (text, mark, share) => {
      const at = Math.round((text.length * share) / 100);
      expect(flagsOf(text.slice(0, at) + mark + text.slice(at))).toContain('no-stop-words');
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['numbers under headings', `Day\tHigh\tLow\n${repeated(60, (n) => `${n}\t${n * 7}\t${n * 3}`)}`],
  [
    'a column that says the same',
    `Berth | Terms\n${repeated(60, (n) => `${n} | Open all year to boats of any length and draught`)}`,
  ],
  ['a price list without headings', repeated(40, (n) => `${words(2, n * 2)}\t${n}.50`)],
  ['a table of numbers in Markdown', `| 1 | 2 |\n| --- | --- |\n${repeated(40, (n) => `| ${n} | ${n * 2} |`)}`],
  ["the project's own code", readFileSync(new URL('../../pipeline/extract/quality/words.ts', import.meta.url), 'utf8')],
])('%s is no bad prose', (_, text) => {
  expect(flagsOf(text)).toEqual([]);
});
