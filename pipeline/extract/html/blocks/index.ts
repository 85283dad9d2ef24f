import type { Block } from '../block.ts';
import { blocksInJsonLd } from '../json-ld.ts';
import { lengthOf, type PageBlocks, substanceOf } from '../page-blocks.ts';
import { contains } from '../tree.ts';
import { describe } from './describe.ts';
import { judge, type Model } from './model.ts';
import { type Scored, select } from './select.ts';
import stored from './weights.json' with { type: 'json' };
import { loadModel } from './weights.ts';

/** A page that shows no more than this may keep its real content in JSON-LD. */
const TEASER_LENGTH = 500;

let shipped: Model | undefined;

function shippedModel(): Model {
  shipped ??= loadModel(stored);
  return shipped;
}

export function scoreBlocks(page: PageBlocks, model = shippedModel()): Scored {
  const blocks = page.blocks.filter(({ text }) => text !== '');
  const description = describe(page, blocks);
  return { page, blocks, description, ...judge(description, model) };
}

/** The blocks of text that are kept, and the images between them or in an element with the last of them. */
function withImages({ page, blocks }: Scored, kept: Uint8Array): Block[] {
  const chosen: Block[] = [];
  let next = 0;
  for (const block of page.blocks) {
    if (block.text !== '') {
      if (kept[next++]) chosen.push(block);
    } else if (!page.furniture.has(block)) {
      const isBeside = (at: number) => kept[at] && contains(blocks[at].owner.parent ?? blocks[at].owner, block.owner);
      const isBesideText = (at: number) => isBeside(at) && blocks[at].owner.parent?.name !== 'body';
      if ((kept[next - 1] && kept[next]) || isBesideText(next - 1) || isBesideText(next)) chosen.push(block);
    }
  }
  return chosen;
}

/** The choice of the `blocks` extractor. */
export function chooseByModel(page: PageBlocks, model = shippedModel()): Block[] {
  const scored = scoreBlocks(page, model);
  page.scored = scored;
  const chosen = withImages(scored, select(scored));
  const shown = lengthOf(substanceOf(chosen, page));
  if (shown > TEASER_LENGTH || page.tree.jsonLd.length === 0) return chosen;
  const embedded = blocksInJsonLd(page.tree);
  return lengthOf(embedded) > 2 * shown ? embedded : chosen;
}
