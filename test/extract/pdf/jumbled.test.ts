import { expect, test } from 'vitest';
import { workspace } from '../../support/corpus.ts';
import { at, pdf, wrapped } from '../../support/pdf.ts';
import { prose } from '../../support/text.ts';
import { documentOf } from './support.ts';

const TEXT = at(80, wrapped(prose(1, 120), 90));
/** Each label is `[text, left, top, size]`. */
const placed = (...labels) => labels.map(([text, left, top, size = 10]) => at(top, [text], { left, size })).join('');
const down = (texts, left, step = 30) => placed(...texts.map((text, n) => [text, left, 400 + step * n]));
const turned = (text, n) => `BT /F1 10 Tf 0 1 -1 0 100 ${200 + 50 * n} Tm (${text}) Tj ET\n`;

const FRACTION = placed(['speed =', 200, 400], ['a + b', 245, 393], ['2t', 250, 407]);

test.each([
  ['a fraction', FRACTION],
  ['a sum with its limit', placed(['total = S x(k)', 200, 400], ['k=1', 230, 413, 7])],
  ['a chart with a scale', down(['80', '60', '40', '20', '0'], 100) + placed(['North', 150, 535], ['South', 220, 535])],
  ['a chart with a turned scale', ['.2', '.4', '.6', '.8'].map(turned).join('')],
  ['a pie chart', placed(['12%', 300, 400], ['31%', 200, 430], ['Rye', 260, 445], ['9%', 340, 460], ['48%', 250, 500])],
])('%s flags its document', async (_, figure) => {
  expect((await documentOf([at(80, wrapped(prose(2, 120), 90)), TEXT + figure])).quality_flags).toContain('jumbled');
});

test.each([
  ['a formula of one line', placed(['E = m c + 1', 200, 400], ['(3)', 500, 400])],
  ['a raised number', placed(['The area is a = 10', 50, 400], ['2', 133, 396, 7])],
  ['a column of numbers', down(['17', '230', '4.5', '96', '12'], 100, 12)],
  ['a table that counts down', down(['80', '60', '40', '20', '0'], 100, 14) + down(['3', '9', '4', '7', '1'], 200, 14)],
  ['the size of a sample', placed(['Answers by age', 50, 400], ['n=250', 50, 411, 7])],
  ['a list of years', down(['2020 Flood', '2010 Drought', '2000 Storm', '1990 Frost'], 50, 14)],
  ['a listing', at(400, ['80', '   60', '40', '      20', 'k=1'], { font: 'F3' })],
])('%s does not', async (_, part) => {
  expect((await documentOf([TEXT + part])).quality_flags).not.toContain('jumbled');
});

test('read warns of the flag, and --drop-flags takes it', async () => {
  const space = workspace();
  const file = space.write('speed.pdf', pdf([TEXT + FRACTION]));
  expect((await space.cli(['read', file])).stderr).toContain('came out in fragments');
  await space.ingest(file, { dropFlags: ['jumbled'] });
  expect(space.drops()).toMatchObject([{ detail: expect.stringContaining('jumbled') }]);
});
