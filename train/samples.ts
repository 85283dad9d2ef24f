import { createHash } from 'node:crypto';
import { type Description, describe } from '../pipeline/extract/html/blocks/describe.ts';
import { pageBlocks } from '../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../pipeline/extract/html/parse.ts';
import { type Labels, labelBlocks } from './labels.ts';
import type { LabelledPage } from './sets.ts';

export interface Sample extends Labels {
  site: string;
  kind: string;
  page: Description;
}

/** Extra weight for the news set (the one scored by shingles), which is small but has the most exact labels. */
const SHINGLES_WEIGHT = 4;

/**
 * The labels of a long thread often stop after a few posts. So that the model does not learn to stop too, unlabelled
 * blocks with the same tag and class path as a labelled post get no weight.
 */
function ignoreUnlabelledPosts({ family, size }: Description, { targets, weights }: Labels): void {
  const posts = new Set(family.filter((_, at) => targets[at] > 0.5 && size[at] > 100));
  for (let at = 0; at < weights.length; at++)
    if (targets[at] < 0.5 && posts.has(family[at]) && size[at] > 40) weights[at] = 0;
}

export function sampleOf({ site, truth, html }: LabelledPage): Sample {
  const page = pageBlocks(parseHtml(html()));
  const blocks = page.blocks.filter(({ text }) => text !== '');
  const { targets, weights } = labelBlocks(blocks, truth);
  const description = describe(page, blocks);
  if (truth.type === 'forum') ignoreUnlabelledPosts(description, { targets, weights });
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
