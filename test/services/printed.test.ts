// PDFs as Chromium prints them.
import { chromium } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { findBrowser } from '../../pipeline/web/browser/find.ts';
import { extract } from '../extract/pages.ts';
import { prose } from '../support/text.ts';

const browser = await chromium.launch({ executablePath: findBrowser(null) });
afterAll(() => browser.close());

async function printed(html, tagged = false) {
  const page = await browser.newPage();
  await page.setContent(`<body style="font: 10pt DejaVu Sans">${html}`);
  const margin = { top: '2cm', bottom: '2cm', left: '2cm', right: '2cm' };
  return (await extract('pdf', await page.pdf({ tagged, margin, printBackground: true }))).document;
}

test.each([
  [
    'rtl',
    'يفتح المكتب قبل الرحلة الأولى، ولا يغلق إلا في المساء (بعد وصول 350 قاربا) بسعر 3.5 لكل Harbour Office في الأسبوع.',
  ],
  ['rtl', 'המשרד נפתח שעה לפני המעבורת (הראשונה) בשנת 2024, ונסגר בערב.'],
  ['ltr', 'भारत एक विशाल देश है। हिन्दी की लिपि देवनागरी है।'],
  ['ltr', 'ประชากรประมาณ 70 ล้านคน น้ำที่นี่ดื่มได้ ผู้ใหญ่ทำงาน'],
  ['ltr', 'The words سلام عليكم are a greeting.'],
])('text that runs %s is in reading order: %#', async (direction, text) => {
  expect((await printed(`<p dir="${direction}">${text}`)).text).toBe(text);
});

test('tags give headings and tables that nothing else shows, and drawn bullets make a list', async () => {
  const html = `<style>h1, h2, th { font: inherit; text-align: left } td { padding-right: 2em }</style>
    <h1>Tides</h1><p>${prose('tides', 40)}<h2>Words</h2>
    <table><tr><th>Term<th>Meaning<tr><td>Neap<td>A tide of the least range<tr><td>Slack<td>The time when the stream turns</table>
    <ul><li>Ebb<ul><li>Low water</ul><li style="text-shadow: 1px 1px gray">Flood at 10<sup>2</sup> cm</ul>`;
  expect((await printed(html, true)).markdown.split('\n\n')).toEqual([
    '# Tides',
    prose('tides', 40),
    '## Words',
    '| Term | Meaning |\n| --- | --- |\n| Neap | A tide of the least range |\n| Slack | The time when the stream turns |',
    '- Ebb\n  - Low water\n- Flood at 10² cm',
  ]);
});

test.each([
  'td, th { border: 1px solid }',
  'td, th { border-bottom: 1px solid }',
  'tr:nth-child(even) { background: #dde }',
  '',
])('a table of three pages is one, in the style %j', async (style) => {
  const rows = Array.from({ length: 90 }, (_, n) => [
    `Day ${n + 1}`,
    `${n % 24}:${10 + (n % 47)}`,
    n % 7 === 3 ? '' : `3.${n % 10}`,
  ]);
  const html = `<style>table { border-collapse: collapse; font: inherit } td, th { padding: 3pt 12pt } ${style}</style>
      <table><thead><tr><th>Day<th>Time<th>Height</thead>${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`;
  expect((await printed(html)).text).toBe(
    [['Day', 'Time', 'Height'], ...rows].map((row) => row.join('\t').trimEnd()).join('\n'),
  );
});
