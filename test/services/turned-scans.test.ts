import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { convert as readImage } from '../../pipeline/extract/ocr/index.ts';
import { convert as readPdf } from '../../pipeline/extract/pdf/index.ts';
import { at, pdf, picture, wrapped } from '../support/pdf.ts';

const FIRST =
  'Boats that stay for more than two weeks need a permit. The harbour master gives them out on weekdays, and each ' +
  'must be shown in a window that faces the path.';
const SECOND = 'The lower gate was drained in winter, and the masons found that the wood had rotted along one side.';
const PAGE = at(100, wrapped(FIRST, 60), { size: 14 }) + at(200, wrapped(SECOND, 60), { size: 14 });

const scanOf = (file, ...flags) =>
  execFileSync('pdftoppm', ['-r', '150', '-gray', ...flags, '-'], { input: file, maxBuffer: 2 ** 25 });
const paragraphsOf = async (convert, bytes) =>
  (await convert({ bytes, ocr: { languages: ['eng'] } }, () => {})).html.split(/<\/?p[^>]*>/).filter(Boolean);

test.each([90, 180, 270])('a scan that is turned by %i degrees is read, as a PDF and as an image', async (angle) => {
  const page = `/Rotate ${angle}`;
  expect(await paragraphsOf(readPdf, pdf([picture(scanOf(pdf([PAGE])))], { page }))).toEqual([FIRST, SECOND]);
  expect(await paragraphsOf(readImage, scanOf(pdf([PAGE], { page }), '-png'))).toEqual([FIRST, SECOND]);
});
