import { expect, test } from 'vitest';
import { fixture, markdownOf, read, xlsx, zip } from './support.ts';

test.each(['xlsx', 'xls', 'ods'])('cells read as they are shown, and a hidden sheet is left out: %s', async (type) => {
  expect((await read(fixture(`fees.${type}`))).document).toMatchObject({
    title: 'Berth fees in Zürich',
    author: 'Harbour Office',
    published: '2024-03-05',
    extractor: type,
    markdown:
      '## Fees\n\n| Day | Tide | Rise | Fee | Berth | Depth |\n| --- | --- | --- | --- | --- | --- |\n| 5 Mar 2024 | 14:30 | 12.5% | €1,234.50 | 00042 | 0.3 |',
  });
});

const textOf = async (cell, options) =>
  (await read(await xlsx(`<row>${cell}</row>`, options))).document.text.replace('Fees\n\n', '');

test.each([
  [45_356, 14, '2024-03-05'],
  [45_356.75, 22, '2024-03-05 18:00'],
  [1.5, 46, '36:00:00'],
  [0.07, 9, '7%'],
  [-1200, 37, '(1,200)'],
  [-12, '0.0;[Red]0.0', '-12.0'],
  [4_006_381_333_931, 0, '4006381333931'],
  [2.5, '0.00 "m"', '2.50 m'],
  [7, '0.0;;;;;', '7'],
])('%d in the format %j shows %s', async (value, format, text) => {
  expect(await textOf(`<c s="0"><v>${value}</v></c>`, { formats: [format] })).toBe(text);
});

test('days may count from 1904', async () => {
  expect(await textOf('<c><v>43894</v></c>', { formats: [14], properties: '<workbookPr date1904="1"/>' })).toBe(
    '2024-03-05',
  );
});

test.each([
  ['<c t="b"><v>1</v></c>', 'TRUE'],
  ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', '#DIV/0!'],
  ['<c t="inlineStr"><is><t>007_x000D_</t></is></c>', '007'],
  ['<c t="s"><v>1</v></c>', '10^3 東京'],
])('%s shows %s', async (cell, text) => {
  const raised = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>';
  expect(
    await textOf(cell, { strings: `<si><t/></si><si>${raised}<r><t> 東京</t></r><rPh><t>トウキョウ</t></rPh></si>` }),
  ).toBe(text);
});

test('a sheet is cut into its titles and tables, and a far cell costs nothing', async () => {
  const cells = {
    B2: 'Fees',
    B4: 'Berth',
    D4: 'Fee',
    B5: 'North',
    D5: '18',
    D7: '22',
    B7: 'South',
    B9: 'Light',
    C9: 'Colour',
    B10: 'Pier',
    C10: 'Red',
    XFD1048576: 'End',
  };
  const rows = Object.entries(cells).map(
    ([at, text]) => `<row r="${at.replace(/\D/g, '')}"><c r="${at}" t="str"><v>${text}</v></c></row>`,
  );
  expect((await markdownOf(xlsx(rows.join('')))).split('\n\n')).toEqual([
    '## Fees',
    'Fees',
    '| Berth | Fee |\n| --- | --- |\n| North | 18 |\n| South | 22 |',
    '| Light | Colour |\n| --- | --- |\n| Pier | Red |',
    'End',
  ]);
});

test('a cell that is repeated without end is refused', async () => {
  const cell = '<table:table-cell table:number-columns-repeated="16384"><text:p>x</text:p></table:table-cell>';
  const content = `<office:body><office:spreadsheet><table:table><table:table-row table:number-rows-repeated="1048576">${cell}</table:table-row></table:table></office:spreadsheet></office:body>`;
  const body = await zip({ mimetype: 'application/vnd.oasis.opendocument.spreadsheet', 'content.xml': content });
  expect((await read(body)).rejection.reason).toBe('too-large');
});

test('the strings of an .xls go on over records, in one byte a character or in two', async () => {
  const { text } = (await read(fixture('strings.xls'))).document;
  const names = Array.from(
    { length: 600 },
    (_, n) => `${n % 3 ? 'Berth at the quay' : 'Причал у набережной'} ${n}\t${n / 4}`,
  );
  expect(text).toBe(`strings\n\n${names.join('\n')}`);
});

test('a formula that was never worked out is shown as one', async () => {
  expect(await textOf('<c><f>SUM(B2:B3)</f></c>')).toBe('=SUM(B2:B3)');
});
