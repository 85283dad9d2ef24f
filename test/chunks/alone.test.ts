// What a chunk needs to be understood and cited without its neighbours.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import CFB from 'cfb';
import { expect, test } from 'vitest';
import { Package } from '../../pipeline/extract/office/package.ts';
import { extract } from '../../pipeline/index.ts';
import { ROOT } from '../support/corpus.ts';
import { prose } from '../support/text.ts';
import { cut, cutPage, PAGE } from './support.ts';

const texts = (chunks) => chunks.map(({ text }) => text);
const cited = (chunks) => chunks.map(({ url, headings }) => [url.replace(PAGE, ''), ...headings].join(' | '));
const times = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const shown = (markdown) => texts(cut(markdown, 512, { type: 'text/markdown' })).join('\n\n');

test('small sections with anchors are cited each by its own', async () => {
  const sections = ['port', 'host', 'user'].map((id) => `<h2 id="${id}">${id}</h2><p>Sets the ${id}.</p>`);
  const chunks = await cutPage(`<h1 id="top">Top</h1><p>${prose(1, 120)}</p>${sections.join('')}`, 256);
  expect(cited(chunks)).toEqual(['#top | Top', '#port | Top | port', '#host | Top | host', '#user | Top | user']);
});

test('tiny definitions share a chunk under their heading, and a longer one keeps its anchor', async () => {
  const terms = ['A', 'B', 'C'].map(
    (id) => `<dt id="${id}">${id}</dt><dd>${id === 'C' ? prose(2, 48) : 'A flag.'}</dd>`,
  );
  const chunks = await cutPage(`<h2 id="flags">Flags</h2><p>${prose(1, 120)}</p><dl>${terms.join('')}</dl>`, 256);
  expect(cited(chunks)).toEqual(['#flags | Flags', '#flags | Flags', '#C | Flags']);
});

test.each([
  [
    'English',
    (n) => `In May Capt. Reed of Oar Corp. Europe drew Fig. ${n}, i.e. Plan C, approx. 5 m from the U.K. Navy yard.`,
  ],
  ['sentences that end like one', (n) => `The map by Prof. A. Moss is No. ${n} in Annex D.`],
  [
    'German',
    (n) => `Am 3. Oktober zeigte Hr. Vogt bzw. Frau Dipl. Ing. Roth die Abb. ${n}, z. B. Mühlen und Schleusen.`,
  ],
  ['Russian', (n) => `Это показал проф. Иванов на рис. ${n} в г. Москве, т.е. Академии художеств.`],
  ['wrapped lines', (n) => `The wheel that Gen.\nMoss built is in Fig.\n${n} of the catalogue.`],
])('no chunk ends with an abbreviation: %s', (_, sentence) => {
  const parts = texts(cut(times(40, sentence).join(' '), 100));
  expect(parts.length).toBeGreaterThan(5);
  for (const part of parts) expect(part.slice(-8)).toBe(sentence(0).slice(-8));
});

const TOWNS = times(30, (n) => [n < 15 ? 'Upland' : 'Coast', `Town ${n}`, n]);
const HTML_TABLE = `<table><caption>Rain, as measured.</caption>
  <tr><th rowspan="2">Region<th colspan="2">Gauge
  <tr><th>Town<th>Level
  ${TOWNS.map(([region, town, n]) => `<tr>${n % 15 ? '' : `<td rowspan="15">${region}`}<td>${town}<td>${n}`).join('\n')}
</table>`;

function expectTowns(chunks, head) {
  expect(chunks.length).toBeGreaterThan(2);
  const rows = texts(chunks).flatMap((text) => {
    expect(text).toContain(head);
    return text.split(head)[1].split('\n');
  });
  expect(rows).toEqual(TOWNS.map((cells) => `| ${cells.join(' | ')} |`));
}
const HEAD = '| Region | Gauge | Gauge |\n| --- | --- | --- |\n| Region | Town | Level |\n';

test('each part of a table has its caption and all its header, and each row its merged cells', async () => {
  expectTowns(await cutPage(HTML_TABLE, 128), `Rain, as measured.\n\n${HEAD}`);
  expectTowns(
    cut(HTML_TABLE.replace('measured.', 'measured').replace('<tr><th>Town', '\n<tr><th>Town'), 128),
    `Rain, as measured\n\n${HEAD}`,
  );
});

const SHEET = [
  ['Rain, as measured.'],
  ['Region', 'Gauge'],
  ['', 'Town', 'Level'],
  ...TOWNS.map(([region, town, n]) => [n % 15 ? '' : region, town, `${n}`]),
];
/** Top, bottom, left and right. */
const MERGES = [
  [1, 2, 0, 0],
  [1, 1, 1, 2],
  [3, 17, 0, 0],
  [18, 32, 0, 0],
];

async function rewritten(name, part, change) {
  const file = await Package.open(readFileSync(join(ROOT, 'fixtures/office', name)));
  file.rewrite(part, change);
  return file.zipped();
}

async function zipped(parts) {
  const file = CFB.utils.cfb_new();
  for (const [name, text] of Object.entries(parts)) CFB.utils.cfb_add(file, name, Buffer.from(text));
  return Buffer.from(CFB.write(file, { type: 'buffer', fileType: 'zip' }));
}

const WORKBOOKS = {
  xlsx() {
    const rows = SHEET.map(
      (row) => `<row>${row.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join('')}</row>`,
    );
    const merges = MERGES.map(
      ([top, bottom, left, right]) => `<mergeCell ref="${'ABC'[left]}${top + 1}:${'ABC'[right]}${bottom + 1}"/>`,
    );
    const related = (type, target) =>
      `<Relationships><Relationship Id="a" Type="x/${type}" Target="${target}"/></Relationships>`;
    return zipped({
      '[Content_Types].xml': '<Types/>',
      '_rels/.rels': related('officeDocument', 'xl/workbook.xml'),
      'xl/_rels/workbook.xml.rels': related('worksheet', 'sheet.xml'),
      'xl/workbook.xml': '<workbook><sheets><sheet name="Rain" r:id="a"/></sheets></workbook>',
      'xl/sheet.xml': `<worksheet><sheetData>${rows.join('')}</sheetData><mergeCells>${merges.join('')}</mergeCells></worksheet>`,
    });
  },
  ods() {
    const cell = (text, y, x) => {
      const [, bottom = y, , right = x] = MERGES.find(([top, , left]) => top === y && left === x) ?? [];
      const spans = `table:number-rows-spanned="${bottom - y + 1}" table:number-columns-spanned="${right - x + 1}"`;
      return `<table:table-cell ${spans}><text:p>${text}</text:p></table:table-cell>`;
    };
    const rows = SHEET.map(
      (row, y) => `<table:table-row>${row.map((text, x) => cell(text, y, x)).join('')}</table:table-row>`,
    );
    return zipped({
      mimetype: 'application/vnd.oasis.opendocument.spreadsheet',
      'content.xml': `<office:body><office:spreadsheet><table:table table:name="Rain">${rows.join('')}</table:table></office:spreadsheet></office:body>`,
    });
  },
  xls() {
    const words = (...numbers) => Buffer.from(Uint16Array.from(numbers).buffer);
    const record = (type, ...parts) => Buffer.concat([words(type, Buffer.concat(parts).length), ...parts]);
    const [start, end] = [record(0x809, words(0x600, 0)), record(0x0a)];
    const book = (offset) => Buffer.concat([start, record(0x85, words(offset, 0, 0, 4), Buffer.from('Rain')), end]);
    const cells = SHEET.flatMap((row, y) =>
      row.map((text, x) => record(0x204, words(y, x, 0, text.length), Buffer.from(`\0${text}`))),
    );
    const file = CFB.utils.cfb_new();
    const merges = record(0xe5, words(MERGES.length, ...MERGES.flat()));
    CFB.utils.cfb_add(file, 'Workbook', Buffer.concat([book(book(0).length), start, ...cells, merges, end]));
    return CFB.write(file, { type: 'buffer' });
  },
};

test.each(Object.keys(WORKBOOKS))('so it is in a sheet of %s, whose Document has a merged cell once', async (type) => {
  const { chunks, markdown } = await extract(await WORKBOOKS[type](), { url: `${PAGE}.${type}`, chunk: 128 });
  expectTowns(chunks, `Rain, as measured.\n\n${HEAD}`);
  expect(markdown.match(/Upland/g)).toHaveLength(1);
});

test('a merged cell of a slide is in each of its rows', async () => {
  const cell = (text, marks = '') =>
    `<a:tc ${marks}><a:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></a:txBody></a:tc>`;
  const rows = [cell('Coast', 'rowSpan="2"') + cell('Hythe'), cell('', 'vMerge="1"') + cell('Rye')];
  const table = `<a:tbl><a:tblGrid><a:gridCol w="1"/><a:gridCol w="1"/></a:tblGrid><a:tr>${rows.join('</a:tr><a:tr>')}</a:tr></a:tbl>`;
  const frame = `<p:graphicFrame><a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table">${table}</a:graphicData></a:graphic></p:graphicFrame>`;
  const bytes = await rewritten('talk.pptx', 'ppt/slides/slide2.xml', (xml) =>
    xml.replace('</p:spTree>', `${frame}$&`),
  );
  const { chunks } = await extract(bytes, { url: `${PAGE}.pptx`, chunk: 512 });
  expect(texts(chunks).join('\n')).toContain('| Coast | Hythe |\n| Coast | Rye |');
});

test('each part of a table has the row that names its group, and a header that is not marked as one', async () => {
  const rows = TOWNS.map(
    ([region, town, n]) => `${n % 15 ? '' : `<tr><td colspan="2">${region}`}<tr><td>${town}<td>${n}`,
  );
  const parts = texts(
    await cutPage(`<table><tr><td>Place<td>Level${rows.join('')}<tr><td colspan="2">Unchecked</table>`, 96),
  );
  for (const [region, town] of TOWNS) {
    const [above] = parts.find((part) => part.includes(`| ${town} |`)).split(`| ${town} |`);
    expect([above.includes('| Place | Level |'), above.match(/Upland|Coast/g).at(-1)]).toEqual([true, region]);
  }
  expect(parts.at(-1)).toContain('Unchecked');
});

test('a row of data under a wide heading is not taken for a header', async () => {
  const rows = times(30, (n) => `<tr><td>${n === 0 ? 'First' : 'Later'}<td>${prose(n, 6)}`);
  const parts = texts(await cutPage(`<table><tr><th colspan="2">Notes${rows.join('')}</table>`, 96));
  expect([parts.length > 2, parts.filter((part) => part.includes('First')).length]).toEqual([true, 1]);
});

const DATA = `data:image/png;base64,${'iVBORw0KGgo+/AAA'.repeat(500)}==`;

test.each([
  ['an embedded image', `A ![weir](${DATA} "Title") here.`, 'A weir here.'],
  ['one by reference', `A ![weir][1] and ![][1].\n\n[1]: <${DATA}>`, 'A weir and .'],
  ['one in HTML', `<p align="center">\n  <img alt="A weir" src="${DATA}">\n</p>`, 'A weir'],
  ['one in a link', `[![weir](${DATA})](/weir)`, '[weir](/weir)'],
  ['what is never shown', '<style>\np { color: red }\n</style>\n\nA<!-- b --> c.\n\n<script>go()</script>', 'A c.'],
  ['a drawing', '<svg viewBox="0 0 9 9">\n<path d="M0 0L9 9"/><text>Flow</text>\n</svg>', 'Flow'],
  [
    'inline HTML',
    'Press <kbd>Q</kbd>, <span style="color: red">see</span> <a class="x" href="/a">this</a>.',
    'Press `Q`, see [this](/a).',
  ],
  ['what unfolds', '<details>\n<summary><b>Why?</b></summary>\n\nIt *turns*.\n\n</details>', '**Why?**\n\nIt *turns*.'],
  ['a heading and a list', '<div><h2>Mill</h2>\n<ol><li><p>Grind</p></li></ol></div>', '## Mill\n\n1. Grind'],
  ['a listing in HTML', '<pre><code>if (a &lt; b)\n  go()</code></pre>', '```\nif (a < b)\n  go()\n```'],
  ['HTML in an item', '- One\n\n  <p>Two</p>\n- <p>Three</p>', /^- One\n\n {2}Two\n+- Three$/],
])('a Markdown file is cut by what it shows: %s', (_, source, expected) => {
  if (expected instanceof RegExp) expect(shown(source)).toMatch(expected);
  else expect(shown(source)).toBe(expected);
});

test('code, escapes and placeholders in a Markdown file stay as they are', () => {
  const code = '<div>![a](data:image/png;base64,AAAA)<!-- b -->';
  const source = `Use \`${code}\`, \\<b> or <host> for $x<a \\land y>b$ in H<sub>2</sub>O.\n\n\`\`\`html\n${code}\n\`\`\``;
  expect(shown(source)).toBe(source);
});

test.each(['<!-- a ', '<svg> a ', '<a href="b">c ', '<table><tr><td>a', '<p a="', '![a](data:a,', '<b>a '])(
  'a Markdown file full of unclosed %j is cut, and does not stall',
  (start) => expect(cut(`Text.\n\n${start.repeat(20_000)}`, 512).length).toBeGreaterThan(0),
);
