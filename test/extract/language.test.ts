import { expect, test } from 'vitest';
import { ENGLISH, extract } from './pages.ts';

const GERMAN =
  'Die Flut steigt zweimal am Tag, weil der Mond das Wasser anzieht. Wer eine flache Stelle überqueren muss, liest ' +
  'die Tabellen sorgfältig und verlässt den Hafen eine Stunde vor dem Hochwasser. ';
const INDONESIAN =
  'Air laut pasang dua kali sehari karena bulan menarik air yang paling dekat dengannya. Para pelaut membaca tabel ' +
  'dengan teliti dan meninggalkan pelabuhan satu jam sebelum air pasang.';

const HINDI = 'समुद्र में दिन में दो बार ज्वार आता है, क्योंकि चंद्रमा अपने पास के पानी को खींचता है।';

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
  ['hi', HINDI],
  ['sw', 'Maji ya bahari hupanda mara mbili kwa siku kwa sababu mwezi huvuta maji yaliyo karibu nao.'],
  ['cy', "Mae'r llanw yn codi ddwywaith y dydd oherwydd bod y lleuad yn tynnu'r dŵr sydd agosaf ati."],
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
  expect(await languageOf(HINDI, 'en')).toBe('hi');
  expect(await languageOf('12 345 678', 'sv-SE')).toBeNull();
});

test('letters of no language have none, whatever is declared', async () => {
  const { document } = await extract('text', 'qxz vbnm kjhg wrtp zzxq plkj mnbv', {
    headers: { 'content-language': 'fi' },
  });
  expect(document).toMatchObject({ language: null, language_score: null });
});

test('the score is high for clear text, and at most 1', async () => {
  for (const text of [ENGLISH, GERMAN, HINDI]) {
    const score = (await extract('text', text)).document.language_score;
    expect(score).toBeGreaterThan(0.8);
    expect(score).toBeLessThanOrEqual(1);
  }
});

test('text is put into NFC', async () => {
  const { document } = await extract('html', '<title>Cafe\u0301</title><p>Cafe\u0301 in Zu\u0308rich');
  expect(document).toMatchObject({
    title: 'Caf\u00e9',
    text: 'Caf\u00e9 in Z\u00fcrich',
    markdown: 'Caf\u00e9 in Z\u00fcrich',
  });
});
