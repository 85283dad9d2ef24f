import { createHash } from 'node:crypto';
import { type Description, describe } from '../pipeline/extract/html/blocks/describe.ts';
import { pageBlocks } from '../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../pipeline/extract/html/tree.ts';
import { type Labels, labelBlocks } from './labels.ts';
import type { LabelledPage } from './sets.ts';

export interface Sample extends Labels {
  site: string;
  kind: string;
  page: Description;
}

/** The news set is small, and its labels are the most exact. */
const SHINGLES_WEIGHT = 4;

/** The labels of a long thread often stop after some posts. The model must not learn to do the same. */
function forgiveLaterPosts({ family, size }: Description, { targets, weights }: Labels): void {
  const posts = new Set(family.filter((_, at) => targets[at] > 0.5 && size[at] > 100));
  for (let at = 0; at < weights.length; at++)
    if (targets[at] < 0.5 && posts.has(family[at]) && size[at] > 40) weights[at] = 0;
}

export function sampleOf({ site, truth, html }: LabelledPage): Sample {
  const page = pageBlocks(parseHtml(html()));
  const blocks = page.blocks.filter(({ text }) => text !== '');
  const { targets, weights } = labelBlocks(blocks, truth);
  const description = describe(page, blocks);
  if (truth.type === 'forum') forgiveLaterPosts(description, { targets, weights });
  return {
    site,
    kind: truth.type === 'collection' ? 'listing' : truth.type,
    page: description,
    targets,
    weights: truth.metric === 'shingles' ? weights.map((weight) => weight * SHINGLES_WEIGHT) : weights,
  };
}

/** All pages of a site fall in one fold. Another `purpose` gives an unrelated split. */
export function foldOf(site: string, folds: number, purpose: string): number {
  return createHash('sha256').update(`${purpose} ${site}`).digest().readUInt32LE() % folds;
}
