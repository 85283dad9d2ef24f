import fc from 'fast-check';
import { expect, test } from 'vitest';
import { snippetOf } from '../../pipeline/search/snippet.ts';
import { prose } from '../support/text.ts';
import { corpusOf, searchOf } from './support.ts';

const FILLER = Object.fromEntries(
  ['a', 'b', 'c', 'd'].map((name) => [name, `The mill is quiet today. ${prose(name, 30)}`]),
);

// biome-ignore format: a table
const LANGUAGES = {
  en: ['The millers were opening the sluices before the water rose above the stones.', 'sluice opened'],
  de: ['Die Müller öffneten die alten Schleusen, bevor das Wasser über die Steine stieg.', 'Schleuse'],
  es: ['Los molineros abrieron las compuertas antes de que el agua subiera sobre las piedras.', 'compuerta del molinero'],
  ro: ['Morarii au deschis porțile înainte ca apa să se ridice deasupra pietrelor din oraș.', 'morarul oraşului'],
  ru: ['Мельники открыли старые шлюзы, прежде чем вода поднялась над камнями.', 'шлюзами'],
  el: ['Οι μυλωνάδες άνοιξαν τις πύλες πριν ανέβει το νερό πάνω από τις πέτρες.', 'ΠΕΤΡΑ'],
  tr: ['İstanbul değirmencileri, su taşların üzerine çıkmadan önce kapakları açtılar.', 'istanbulda değirmenci'],
  pl: ['Młynarze otworzyli śluzy, zanim woda podniosła się ponad kamienie przy młynie.', 'mlynarzami'],
  ar: ['فتح الطحانون البوابات قبل أن ترتفع المياه فوق الحجارة في القرية القديمة.', 'بوابة'],
  hi: ['पानी पत्थरों के ऊपर चढ़ने से पहले चक्की वालों ने पुराने फाटक खोल दिए थे।', 'पत्थर'],
  vi: ['Những người thợ xay đã mở cửa cống trước khi nước dâng lên trên các tảng đá.', 'cua cong'],
  zh: ['磨坊主在河水漫过石头之前打开了水闸，村里的人都来帮忙。', '怎样打开水闸？'],
  ja: ['粉屋たちは、水が石を越える前にバルブを開けました。', 'ﾊﾞﾙﾌﾞ'],
  ko: ['방앗간 주인들은 물이 돌 위로 올라오기 전에 수문을 열었습니다.', '수문이'],
  th: ['เจ้าของโรงสีเปิดประตูน้ำก่อนที่น้ำจะท่วมก้อนหินในหมู่บ้าน', 'ประตูน้ำอยู่ไหน'],
};

test('a word is found in another form, in each language of a mixed corpus', async () => {
  const texts = Object.entries(LANGUAGES).map(([code, [text]]) => [code, `${text} ${text}`]);
  const { hits } = searchOf(await corpusOf(Object.fromEntries(texts)));
  for (const [code, [, query]] of Object.entries(LANGUAGES)) expect((await hits(query))[0]?.language, query).toBe(code);
});

test('an identifier is found whole before its words, and by its parts', async () => {
  const { names } = searchOf(
    await corpusOf({
      ...FILLER,
      setting: 'Raise `max_wal_size` if checkpoints come often.',
      words: 'The size of the WAL is at its max when we read the chunks.',
      call: 'Call corpus.readChunks to get them all.',
      old: 'Release 1.15 is for C++ alone.',
      new: 'Release 11.5 is for C alone.',
    }),
  );
  expect(await names('max_wal_size')).toEqual(['setting', 'words']);
  expect(await names('wal')).toContain('setting');
  expect(await names('readChunks')).toEqual(['call', 'words']);
  expect([await names('readchunks'), await names('c++')]).toEqual([['call'], ['old']]);
  expect([(await names('1.15'))[0], (await names('11.5'))[0]]).toEqual(['old', 'new']);
});

test('nearness, headings and the whole document each decide between equals', async () => {
  const [gap, other] = [prose('gap', 60), prose('other', 200)];
  const { names } = searchOf(
    await corpusOf(
      {
        ...FILLER,
        far: `Grease it. ${gap} Wheel.`,
        nearby: `Grease it. Wheel. ${gap}`,
        hopper: `# Notes\n\nHopper. ${gap}`,
        headed: `# Hopper\n\nNotes. ${gap}`,
        lone: `# One\n\nThe weir is low.\n\n${prose('x', 40)}\n\n# Two\n\n${other}`,
        whole: `# One\n\nThe weir is low.\n\n${prose('y', 40)}\n\n# Two\n\n${other} Salmon.`,
      },
      { chunk: 200 },
    ),
  );
  expect(await names('grease wheel')).toEqual(['nearby', 'far']);
  expect(await names('hopper')).toEqual(['headed', 'hopper']);
  expect((await names('low weir salmon'))[0]).toBe('whole');
});

test('quotes ask for a phrase, and only a query with more words goes without it', async () => {
  const { names, notices } = searchOf(
    await corpusOf({
      ...FILLER,
      right: 'Open the\nSluice gate.',
      wrong: 'The sluice is open.',
      longer: 'Open the sluices.',
    }),
  );
  expect([await names('"open the sluice"'), await names('gate “open the sluice”')]).toEqual([['right'], ['right']]);
  expect([await names('"gate sluice"'), notices.includes('phrase-missing')]).toEqual([[], false]);
  expect([(await names('open "gate sluice"'))[0], notices.at(-1)]).toEqual(['right', 'phrase-missing']);
});

test('a passage that pages share is one hit, whatever its links lead to', async () => {
  const shared = (version) =>
    `## Safety\n\nKeep clear of the [wheel](https://example.com/${version}/wheel). ${prose('safety', 80)}`;
  const pages = Array.from({ length: 70 }, (_, at) => [`page${at}`, `# Mill\n\n${prose(at, 80)}\n\n${shared(at)}`]);
  const space = await corpusOf(
    { ...Object.fromEntries(pages), other: `A wheel. ${prose('long', 100)}` },
    { chunk: 300 },
  );
  const { names } = searchOf(space);
  expect(await names('clear of the wheel')).toEqual([expect.stringMatching(/^page/), 'other']);
  expect(await names('wheel', { url: 'page69.md' })).toEqual(['page69']);
});

test('words that say little find nothing alone beside one that is nowhere', async () => {
  const { names } = searchOf(
    await corpusOf({ ...FILLER, gate: 'Das Schleusentor ist aus altem Holz und steht am Fluss.' }),
  );
  expect(await names('Where is the zeppelin?')).toEqual([]);
  expect([(await names('the')).length > 0, await names('Schleuse')]).toEqual([true, ['gate']]);
});

test('any query is text, and never syntax', async () => {
  const { names } = searchOf(await corpusOf({ ...FILLER, near: 'NEAR the terms: a wheel AND NOT a stone.' }));
  for (const query of ['NEAR(wheel stone)', 'terms: wheel', 'wheel NOT stone', '-wheel^ *', '"wheel', "wheel'; --"])
    expect((await names(query))[0], query).toBe('near');
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(...'" “ ” * ( ) \\ + # . _ - : \0 \ud800 ่ 水 wheel'.split(' ')),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const query = `wheel ${pieces.join('')}`;
      const found = await names(query);
      if (!/["“„«「]/.test(query)) expect(found).toContain('near');
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a word is found as it is typed without accents, and in a page that is only partly in its language', async () => {
  const { names } = searchOf(
    await corpusOf({
      es: 'La distribución del agua depende de la compuerta, que los molineros abren por la mañana.',
      de: 'Die Größe des Rades hängt davon ab, wie viel Wasser der Bach im Sommer führt.',
      mixed: `${prose('english', 200)} Η εγκατάσταση. Работа с пакетами.`,
      ru: 'Мельники открыли старые шлюзы, прежде чем вода поднялась над камнями, и запустили свои turbines.',
    }),
  );
  const queries = ['distribucion', 'GROESSE', 'grosse', 'εγκαταστάσεις', 'ПАКЕТОВ', 'turbine'];
  expect((await Promise.all(queries.map((query) => names(query)))).join()).toBe('es,de,de,mixed,mixed,ru');
});

test('a single letter of an identifier or of a run finds nothing, and is not marked', async () => {
  const { searcher, names } = searchOf(
    await corpusOf({ ...FILLER, c: 'Call g_free on a GList.', ja: 'パッケージをインストールできるからです。' }),
  );
  const snippet = async (query) => {
    const found = await searcher.search({ query });
    return snippetOf(found.hits[0], found.query);
  };
  expect([await names('g_zzzqqq'), await names('ルーター')]).toEqual([[], []]);
  expect([await snippet('g_free'), await snippet('パッケージする')]).toEqual([
    'Call **g_free** on a GList.',
    '**パッケージ**をインストールできるからです。',
  ]);
});
