import { expect, test } from 'vitest';
import { ENGLISH, extract } from './pages.ts';

const GERMAN =
  'Die Flut steigt zweimal am Tag, weil der Mond das Wasser anzieht. Wer eine flache Stelle überqueren muss, liest ' +
  'die Tabellen sorgfältig und verlässt den Hafen eine Stunde vor dem Hochwasser. ';
const INDONESIAN =
  'Air laut pasang dua kali sehari karena bulan menarik air yang paling dekat dengannya. Para pelaut membaca tabel ' +
  'dengan teliti dan meninggalkan pelabuhan satu jam sebelum air pasang.';

async function languageOf(text, declared?) {
  const headers = declared ? { 'content-language': declared } : {};
  return (await extract('text', text, { headers })).document.language;
}

test.each([
  ['en', ENGLISH],
  ['de', GERMAN],
  ['nl', 'Het water is twee keer per dag hoog, of de zeelieden dat nu willen of niet, want de maan trekt eraan.'],
  ['fr', 'La marée monte deux fois par jour parce que la lune attire les eaux qui sont les plus proches.'],
  ['ru', 'Прилив бывает два раза в сутки, потому что луна притягивает ближайшую к ней воду.'],
  ['zh', '潮水每天上涨两次，因为月球吸引着离它最近的海水。水手们会仔细阅读潮汐表。'],
  ['ja', '月が近くの海水を引き寄せるので、潮は一日に二回満ちてきます。'],
  ['id', INDONESIAN],
  ['ms', INDONESIAN.replace('karena', 'kerana')],
  [null, '12 345 678'],
])('%s is detected', async (language, text) => {
  expect(await languageOf(text)).toBe(language);
});

test('an opening in another language does not decide', async () => {
  expect(await languageOf(`${ENGLISH}\n${GERMAN.repeat(10)}`)).toBe('de');
});

test('code does not decide', async () => {
  const code = 'for (const line of this.lines) if (line is that) return the value from it\n'.repeat(30);
  expect(await languageOf(`${GERMAN}\n\`\`\`\n${code}\`\`\``)).toBe('de');
});

test('a declared language settles doubt, and nothing else', async () => {
  expect(await languageOf(GERMAN, 'en-US')).toBe('de');
  expect(await languageOf(INDONESIAN, 'ms')).toBe('ms');
  expect(await languageOf('OK', 'sv-SE')).toBe('sv');
  expect(await languageOf('OK', 'zz')).toBeNull();
});
