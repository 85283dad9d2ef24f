// What speaks for text having been lost: the blocks that an extractor left out, though the block model had doubts.

import type { Block } from '../html/block.ts';
import { APART, COMMENTS, HIDDEN } from '../html/blocks/landmarks.ts';
import type { Scored } from '../html/blocks/select.ts';

export interface Evidence {
  /** For each block, 1 if it was chosen. */
  kept: Uint8Array;
  /** For each block, the chance that it is content that the Document lacks. */
  missed: Float32Array;
  /** The size of the blocks, each times that chance, as a multiple of what was chosen. */
  missing: number;
  /** The part of `missing` that lies between chosen blocks. */
  holes: number;
  /** The input of the model in `index.ts`. A change to it needs `npm run train:coverage`. */
  features: number[];
}

/** The block model is too sure of its low chances. This power raises them. */
const DOUBT = 0.8;
/** The least chances of a listing of code, and of a paragraph between chosen blocks. */
const OF_CODE = 0.5;
const OF_HOLE = 0.3;
const PARAGRAPH = 80;

const logOf = (share: number): number => Math.log(0.003 + Math.min(share, 3));

/** `chosen` is in the order of the page. */
export function evidenceOf({ page, blocks, chances, description }: Scored, chosen: readonly Block[]): Evidence {
  const { count, size, original, regions, outline } = description;
  const kept = new Uint8Array(count);
  const isTold = new Uint8Array(count);
  const withText = chosen.filter(({ text }) => text !== '');
  let next = 0;
  let [keptSize, sureSize] = [1, 0];
  for (let at = 0; at < count; at++) {
    if (blocks[at] !== withText[next]) continue;
    next++;
    kept[at] = isTold[original[at]] = 1;
    keptSize += size[at];
    sureSize += size[at] * chances[at];
  }
  // Those that are no blocks of the page came from JSON-LD.
  for (const { text } of withText.slice(next)) {
    keptSize += text.length;
    sureSize += text.length;
  }

  const [first, last] = [kept.indexOf(1), kept.lastIndexOf(1)];
  const missed = new Float32Array(count);
  let [missing, holes, short, between] = [0, 0, 0, 0];
  for (let at = 0; at < count; at++) {
    const block = blocks[at];
    const region = regions[outline.nodeOf[at]];
    if (kept[at] || region & COMMENTS || page.furniture.has(block)) continue;
    const isBetween = first < at && at < last;
    const isHole = isBetween && size[at] > PARAGRAPH && block.linkLength < 0.2 * size[at] && !(region & APART);
    const chance = Math.max(chances[at] ** DOUBT, block.code && !(region & HIDDEN) ? OF_CODE : isHole ? OF_HOLE : 0);
    const share = (chance * size[at]) / keptSize;
    if (size[at] < PARAGRAPH) short += share;
    if (isBetween) between += share;
    // A repeat is a sign of a page that is hard to extract, but its text is not missing twice.
    if (isTold[original[at]]) continue;
    isTold[original[at]] = 1;
    missed[at] = chance;
    missing += share;
    if (isBetween) holes += share;
  }
  const features = [1, logOf(missing), logOf(short), logOf(between), sureSize / keptSize, Math.log(keptSize)];
  return { kept, missed, missing, holes, features };
}
