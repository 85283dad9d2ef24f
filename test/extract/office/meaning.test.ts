// What position, links, strikes and checkboxes say in office files.
import CFB from 'cfb';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressIn } from '../../../pipeline/extract/office/sheets/xls-links.ts';
import { stringReader } from '../../../pipeline/extract/office/sheets/xls-records.ts';
import { inReadingOrder } from '../../../pipeline/extract/office/slides/order.ts';
import { outlineOf } from '../../../pipeline/extract/office/smart-art.ts';
import { fixture, markdownOf, odt, pptx, read, shape, xlsx, zip } from './support.ts';

const LINKS = 'See [the tides](https://example.com/tides?port=4#may) or [write](mailto:office@example.com).';
const STRUCK = 'Boats may ~~not~~ moor for ~~nine~~ ten days.';
const SEEDED = { seed: 7, numRuns: 200 };

async function whole(body) {
  const { document } = await read(await body);
  expect(document.quality_flags).not.toContain('partial');
  return document.markdown;
}

test.each([
  ['docx', ['Insured: ☐Yes ☒No', 'Wanted: ☒ Water ☐ Power', '> Ada: Ask the warden first.', 'Keep the slipway clear.']],
  ['odt', ['Insured: ☐Yes ☒No', 'Wanted: ☒ Water ☐ Power', '> Ada: Ask the warden first.', 'Keep the slipway clear.']],
  ['doc', ['Insured: ☐Yes ☒No', '> Ada: Ask the warden first.', 'Keep the slipway clear.']],
  ['rtf', ['Wanted: ☒ ☐']],
])('a text keeps its boxes, links, strikes and checkboxes: %s', async (type, own) => {
  const paragraphs = (await whole(fixture(`lease.${type}`))).split('\n\n');
  const box = ['Never exceed 4 knots.', 'Read [the limits](https://example.com/speed).'];
  expect(paragraphs).toEqual(expect.arrayContaining([STRUCK, '~~Dogs pay half.~~', LINKS, ...box, ...own]));
  expect(paragraphs.indexOf(box[1])).toBeLessThan(paragraphs.indexOf('Between the boxes.'));
});

test.each(['pptx', 'odp', 'ppt'])('each point of a slide is under its heading: %s', async (type) => {
  expect((await whole(fixture(`plan.${type}`))).replaceAll('## ', '').split('\n\n')).toEqual([
    ...['Dredging', 'Approved', 'Deepen the basin', 'Rejected', 'Sell the crane'],
    ...['Deepening', 'For', 'Takes larger boats', 'Against', 'Costs a season'],
    // The format has no strike-through.
    type === 'ppt' ? STRUCK.replaceAll('~~', '') : STRUCK,
    LINKS,
  ]);
});

test.each(['pptx', 'odp', 'ppt'])('comments follow their slide: %s', async (type) => {
  expect((await whole(fixture(`review.${type}`))).replaceAll('## ', '').split('\n\n')).toEqual([
    ...['Fees', 'A berth costs 40 euros.', '> Ada: It is 45 < 50 now. Ask the warden.', '> Jürgen: Agreed.'],
    ...['Hours', 'We open at six.'],
    ...['Dogs', 'Dogs pay half.', '> Ada: And cats?'],
  ]);
});

test.each([
  ['doc', ['10⁶', '10⁴', '101₂', '10³', '105']],
  ['docx', ['10^6', '10^4', '101_2', '10^3', '105']],
  ['odt', ['10^6', '10^4', '101_2', '10^3', '105']],
  // LibreOffice has written the last digit as raised.
  ['rtf', ['10^6', '10^4', '101_2', '10^3', '10^5']],
])('a digit that a style, its parent or a position moves stays off the line: %s', async (type, numbers) => {
  expect((await read(fixture(`powers.${type}`))).document.text.match(/10\S+/g)).toEqual(numbers);
});

test('a span is raised with the span around it, and a note in one is not', async () => {
  const body = `<text:p>Holds 10<text:span text:style-name="up"><text:bookmark text:name="a>"/><text:span text:style-name="b">6</text:span><text:note><text:note-body><text:p>Or 9.</text:p></text:note-body></text:note></text:span> litres.</text:p>`;
  const styles =
    '<style:style style:name="up" style:family="text"><style:text-properties style:text-position="super"/></style:style>';
  expect(await markdownOf(odt(body, 'text', styles))).toBe('Holds 10^(6)[^1] litres.\n\n[^1]: Or 9.');
});

test.each(['xlsx', 'xls', 'ods'])('a sheet keeps its links, strikes, checkboxes and comments: %s', async (type) => {
  expect(await whole(fixture(`berths.${type}`))).toBe(`## Fees

| Berth | Terms |
| --- | --- |
| North | [Map](https://example.com/north?a=1#map) |
| South | Dogs ~~not~~ allowed |
| ~~East~~ | ~~40~~ |
| West | [Plan](https://example.com/west) |
| Quay | ☒ Water |
| Pier | ☐ Power |
| Mole | Free |

> Closed in winter.`);
});

test('a link of a sheet to a script stays text, and one that was never worked out has its label', async () => {
  const cell = (address) => `<row><c><f>HYPERLINK("${address}","Plan")</f></c></row>`;
  expect(await markdownOf(xlsx(cell('javascript:go()') + cell('plans/a.pdf')))).toBe(
    '## Fees\n\nPlan\n\n[Plan](https://example.com/notes/plans/a.pdf)',
  );
});

const box = (text, x, y, width = 90, height = 10) => ({
  text,
  isTitle: false,
  place: { x: [x, x + width], y: [y, y + height] },
});
const LONG = ' is a much longer text than its label';

test.each([
  ['labels beside their texts', [0, 20, 40].flatMap((y) => [box(`L${y}`, 0, y, 20), box(`${y}${LONG}`, 30, y)])],
  ['a timeline', [0, 100, 200].flatMap((x) => [box(`${2000 + x}`, x, 0), box(`${x}${LONG}`, x, 30, 90, 40)])],
  ['a drawn table', [0, 10, 20].flatMap((y) => [0, 90, 180].map((x) => box(`${100 + x + y}`, x, y)))],
  [
    'columns of unequal length',
    [box('A', 0, 0), box(`a${LONG}`, 0, 12), box(`b${LONG}`, 0, 24), box('B', 100, 0), box(`c${LONG}`, 100, 12)],
  ],
  ['boxes on a card', [box('Card', 0, 0, 200, 100), box('One', 10, 30), box('Two', 10, 60)]],
  ['Hebrew columns', [box('בעד', 100, 0), box('נגד', 0, 0)]],
])('%s are read in one order, however they are stacked', (_, boxes) => {
  fc.assert(
    fc.property(fc.shuffledSubarray(boxes, { minLength: boxes.length }), (stacked) => {
      expect(inReadingOrder(stacked)).toEqual(boxes);
    }),
    { ...SEEDED, numRuns: 20 },
  );
});

test('no box is lost or doubled', () => {
  const length = fc.oneof(fc.integer({ min: -50, max: 300 }), fc.constant(Number.NaN));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.string(), length, length, length, length)), (values) => {
      const boxes = values.map((own) => box(...own));
      const ordered = inReadingOrder(boxes);
      expect([ordered.length, new Set(ordered).size]).toEqual([boxes.length, boxes.length]);
    }),
    SEEDED,
  );
});

test('a placeholder stands where its layout has it, and a link on a shape is one on its text', async () => {
  const holder = '<p:ph idx="1"/>';
  const link = '<a:hlinkClick r:id="hyperlink"/>';
  const deck = pptx(shape('Below', { y: 900 }) + shape('Between', { holder }) + shape('Above', { y: 100, link }), {
    slideLayout: `<p:sldLayout>${shape('', { holder, y: 500 })}</p:sldLayout>`,
  });
  expect(await whole(deck)).toBe('[Above](https://example.com/more)\n\nBetween\n\nBelow');
});

const diagram = (texts, links) =>
  `<dgm:dataModel><dgm:ptLst>${texts.map((text, id) => `<dgm:pt modelId="${id}"><dgm:t><a:p><a:r><a:t>${text}</a:t></a:r></a:p></dgm:t></dgm:pt>`).join('')}</dgm:ptLst>
  <dgm:cxnLst>${links.map(([from, to, order]) => `<dgm:cxn srcId="${from}" destId="${to}" srcOrd="${order}"/>`).join('')}</dgm:cxnLst></dgm:dataModel>`;

test('SmartArt is nested, in the order of its links', async () => {
  const frame = `<p:graphicFrame><a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/diagram">
    <dgm:relIds xmlns:dgm="http://schemas.openxmlformats.org/drawingml/2006/diagram" r:dm="diagramData"/></a:graphicData></a:graphic></p:graphicFrame>`;
  const links = [
    [0, 1, 1],
    [0, 2, 0],
    [2, 4, 1],
    [2, 3, 0],
    [3, 5, 0],
  ];
  const diagramData = diagram(['', 'Purser', 'Master', 'Mate', 'Cook', 'Deck hands'], links);
  expect(await whole(pptx(frame, { diagramData }))).toBe('- Master\n  - Mate\n    - Deck hands\n  - Cook\n- Purser');
});

test('a diagram gives each point once, whatever its links', () => {
  const texts = [...'abcdef'];
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(7), fc.nat(7), fc.nat(3))), (links) => {
      expect(
        outlineOf(diagram(texts, links))
          .map(({ text }) => text)
          .sort(),
      ).toEqual(texts);
    }),
    SEEDED,
  );
});

test('a frame on a page is read, as is a comment on a slide', async () => {
  const frame =
    '<draw:frame text:anchor-type="page"><draw:text-box><text:p>Urgent notice</text:p></draw:text-box></draw:frame>';
  expect(await whole(odt(`${frame}<text:p>Body</text:p>`))).toBe('Urgent notice\n\nBody');
  const comment = '<officeooo:annotation><dc:creator>Ada</dc:creator><text:p>Too dear</text:p></officeooo:annotation>';
  expect(await whole(odt(`<draw:page draw:name="a">${frame}${comment}</draw:page>`, 'presentation'))).toBe(
    'Urgent notice\n\n> Ada: Too dear',
  );
});

test('the paths in a workbook may be in any case, with either slash', async () => {
  const related = (type, target) =>
    `<Relationships><Relationship Id="a" Type="x/${type}" Target="${target}"/></Relationships>`;
  const archive = await zip({
    '[content_types].xml': '<Types/>',
    '_rels/.rels': related('officeDocument', '/xl/Workbook.xml'),
    'xl/workbook.xml': '<workbook><sheets><sheet name="Fees" r:id="a"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': related('worksheet', 'Sheet.xml'),
    'xl/sheet.xml': '<worksheet><row><c><v>12</v></c></row></worksheet>',
  });
  const withBackslashes = archive.toString('latin1').replace(/xl\/(?=workbook|sheet|_rels)/g, 'xl\\');
  expect(await whole(Buffer.from(withBackslashes, 'latin1'))).toBe('## Fees\n\n12');
});

/** fees.xls, with the data of the first record of a type changed. */
function withRecord(type, change) {
  const file = CFB.parse(fixture('fees.xls'));
  const stream = Buffer.from(CFB.find(file, '/Workbook').content);
  let at = 0;
  while (stream.readUInt16LE(at) !== type) at += 4 + stream.readUInt16LE(at + 2);
  change(stream.subarray(at + 4));
  CFB.utils.cfb_add(file, '/Workbook', stream);
  return CFB.write(file, { type: 'buffer' });
}

test('a wrong length or count in an xls costs no sheet, and a lost string is flagged', async () => {
  const right = await markdownOf(fixture('fees.xls'));
  expect(await whole(withRecord(0x41e, (format) => format.writeUInt32LE(0x3a_0000, 2)))).toBe(right);
  expect(await whole(withRecord(0xfc, (strings) => strings.writeUInt32LE(9999, 4)))).toBe(right);
  const { document, shortfall } = await read(withRecord(0xfc, (strings) => strings.writeUInt16LE(9999, 8)));
  expect(document.markdown).toContain('12.5%');
  expect(shortfall).toEqual({ cause: 'file' });
});

test('any bytes give a string or an address no longer than they are', () => {
  const bytes = fc.uint8Array({ maxLength: 80, size: 'max' }).map((own) => Buffer.from(own));
  fc.assert(
    fc.property(fc.array(bytes, { maxLength: 3 }), (parts) => {
      const all = Buffer.concat(parts);
      expect(stringReader(parts, 0)().text.length).toBeLessThanOrEqual(all.length);
      expect(addressIn(all).length).toBeLessThanOrEqual(all.length);
    }),
    SEEDED,
  );
});
