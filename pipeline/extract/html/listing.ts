import { listingOddsOf } from './blocks/page-kinds.ts';
// The flag `listing`: an archive, a tag's page, an index or a shop's shelf, which is there to lead to other pages.

import type { Block } from './block.ts';
import type { PageBlocks } from './page-blocks.ts';
import { HEADING } from './tags.ts';
import type { Tree } from './tree.ts';

const ARCHIVE_CLASS = /^(archive|search-results|(tag|author)-template)$/;
const SINGLE_CLASS = /^(single|singular|post-template.*)$/;
const ARCHIVE_TYPE = /"@type"\s*:\s*(?:\[[^\]]{0,100})?"(?:CollectionPage|SearchResultsPage)"/;
const ARCHIVE_PATH =
  /\/(?:(?:tags?|categor(?:y|ies)|archives?|authors?)(?:\/[^/]+)?|page\/\d+|(?:19|20)\d\d(?:\/\d\d){0,2})\/?$/;
/** How many characters belong to an entry, after a linked heading and after another link. */
const TEASER = { heading: 500, link: 150 };
const MIN_ENTRIES = 3;
/** Any of these makes a listing: the less the model takes the page for one, the more of it must be entries. */
const ENOUGH = [
  { odds: 1, share: 0 },
  { odds: -1.5, share: 0.5 },
  { odds: -3.5, share: 0.7 },
];
/** Stands for the model's opinion where it was not asked. */
const NO_OPINION = -3;

/** Whether the publishing system says so, in the classes of `body` or in JSON-LD. */
function isDeclared({ elements, jsonLd }: Tree): boolean {
  const names = elements.find(({ name }) => name === 'body')?.attributes.class?.split(/\s+/) ?? [];
  if (names.some((name) => SINGLE_CLASS.test(name))) return false;
  // Some sites give all of their blog's pages the class `blog`.
  const isFeed = names.includes('blog') && names.some((name) => /^(home|paged|hfeed)$/.test(name));
  return isFeed || names.some((name) => ARCHIVE_CLASS.test(name)) || jsonLd.some((source) => ARCHIVE_TYPE.test(source));
}

/** Whether a block is a link to another page, and little else. */
function isEntry({ text, linkLength, pieces }: Block): boolean {
  const leadsAway = ({ style: { link } }: Block['pieces'][number]) => link && !link.attributes.href?.startsWith('#');
  return linkLength > 0.8 * text.length && pieces.some(leadsAway);
}

/** How many entries there are, and their share of the text, each with its teaser. */
function entriesIn(blocks: readonly Block[]): { count: number; share: number } {
  let [count, covered, all, left] = [0, 0, 0, 0];
  for (const block of blocks) {
    const { length } = block.text;
    all += length;
    if (isEntry(block)) {
      count++;
      covered += length;
      left = block.owner.traits & HEADING ? TEASER.heading : Math.max(left, TEASER.link);
    } else {
      covered += Math.min(left, length);
      left = Math.max(0, left - length);
    }
  }
  return { count, share: covered / (all || 1) };
}

/** `content` is what was extracted from the page. */
export function isListing({ tree, scored }: PageBlocks, content: readonly Block[], url: string): boolean {
  if (isDeclared(tree)) return true;
  const { count, share } = entriesIn(content);
  if (share > 0.5 && ARCHIVE_PATH.test(url.replace(/(?:index\.html?)?(?:[?#].*)?$/, ''))) return true;
  const listingOdds = scored ? listingOddsOf(scored) : NO_OPINION;
  return ENOUGH.some((least) => listingOdds > least.odds && (count >= MIN_ENTRIES ? share : 0) >= least.share);
}
