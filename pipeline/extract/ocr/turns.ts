// A scan may be upside down or on its side. Tesseract's own test for that needs more data, and fails on short pages.
// So a page that reads badly is turned and read again.

import { legibilityOf } from './hocr.ts';

/** In percent. Upright print gets over 90, and print that is upside down about 40. */
const LEGIBLE = 75;
/** Two readings of one text differ by less. */
const NOISE = 8;

/** The best hOCR of a page, given its first. `read` turns the page clockwise by so many quarters. */
export async function readUpright(first: string, read: (quarters: number) => Promise<string>): Promise<string> {
  const asItIs = legibilityOf(first);
  if (!asItIs || (asItIs.confidence >= LEGIBLE && !asItIs.isSideways)) return first;
  // Tesseract reads the words of lines that run down the page, but does not say where those lines are.
  const turns = !asItIs.isSideways ? [2] : asItIs.confidence >= LEGIBLE ? [3, 1] : [1, 3];
  let best = { hocr: first, confidence: asItIs.confidence + (asItIs.isSideways ? -NOISE : NOISE) };
  for (const quarters of turns) {
    const hocr = await read(quarters);
    const turned = legibilityOf(hocr);
    if (!turned || turned.isSideways || turned.confidence <= best.confidence) continue;
    best = { hocr, confidence: turned.confidence };
    if (turned.confidence >= LEGIBLE) break;
  }
  return best.hocr;
}
