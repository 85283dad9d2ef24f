// pdf-inspector: a second reading of the text.

import { extractTextWithPositions } from '@firecrawl/pdf-inspector';
import type { Run } from '../sheet.ts';
import { offTheLine } from '../spelling.ts';

/** The runs of some pages. `heights` has each page's, by its number. */
export function readRuns(bytes: Buffer, heights: Map<number, number>): Map<number, Run[]> {
  const runs = new Map([...heights.keys()].map((page): [number, Run[]] => [page, []]));
  for (const item of extractTextWithPositions(bytes, [...heights.keys()], { frame: 'display' })) {
    const { itemType, text, page, x, y, width, fontSize, baselineShift } = item;
    if (itemType !== 'Text') continue;
    runs.get(page)?.push({
      text: baselineShift === 0 ? text : offTheLine(text, baselineShift > 0),
      left: x,
      right: x + width,
      baseline: (heights.get(page) as number) - y + baselineShift,
      size: fontSize,
      angle: Math.round(item.rotation),
      monospace: item.fixedPitch === true,
      font: item.font,
    });
  }
  return runs;
}
