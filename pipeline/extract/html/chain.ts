import type { Check } from '../../corpus/records/coverage.ts';
import type { Signpost } from '../../corpus/records/signpost.ts';
import type { ExtractorName } from '../../options/declarations.ts';
import { type Resolver, resolverFor } from './addresses.ts';
import type { Block } from './block.ts';
import type { Extractor } from './extractors/extractor.ts';
import { EXTRACTORS } from './extractors/index.ts';
import { isListing } from './listing.ts';
import { lengthOf, type PageBlocks, pageBlocks, substanceOf } from './page-blocks.ts';
import { parseHtml } from './parse.ts';
import { type Rendering, render, type Start } from './render.ts';
import { segmentElements } from './segment.ts';
import type { Selectors } from './selectors.ts';
import { signpostsOf } from './signposts.ts';
import type { Tree } from './tree.ts';

export interface ChainOptions extends Partial<Selectors> {
  extractors: readonly ExtractorName[];
  minLength: number;
  /** By default, `keep`. */
  links?: 'keep' | 'text';
}

export interface HtmlContent extends Rendering {
  tree: Tree;
  /** The extractor whose text this is. */
  extractor: string;
  signposts?: Signpost[];
  isListing: boolean;
  check: Check;
}

async function tryExtractor(extractor: Extractor, page: PageBlocks, resolve: Resolver | null, minLength: number) {
  const chosen = await extractor.choose(page);
  const substance = substanceOf(chosen, page);
  // Menus may come along with enough other text, but never make up the length.
  const blocks = lengthOf(substance) > minLength ? chosen : substance;
  const { text, ...rendering } = render(blocks, resolve);
  return {
    text: extractor.text ? await extractor.text(blocks) : text,
    ...rendering,
    extractor: extractor.name,
    blocks,
  };
}

/** The first text longer than `minLength`, or else the longest. Throws only if every extractor that ran did. */
export async function runChain(
  page: PageBlocks,
  url: string,
  chain: readonly Extractor[],
  minLength: number,
  links?: ChainOptions['links'],
) {
  const resolve = resolverFor(url, page.tree.baseHref, links);
  let best: (Rendering & { extractor: string; blocks: Block[]; starts: Start[] }) | null = null;
  let failure: unknown = new Error('The chain of extractors is empty.');
  for (const extractor of chain) {
    if (best && lengthOf(substanceOf(page.blocks, page)) <= minLength) break;
    try {
      const result = await tryExtractor(extractor, page, resolve, minLength);
      if (!best || result.text.length > best.text.length) best = result;
      if (result.text.length > minLength) break;
    } catch (error) {
      failure = error;
    }
  }
  if (!best) throw failure;
  return best;
}

/** Parses a page, applies the selectors, and runs the chain if they chose nothing. */
export async function chooseContent(
  html: string,
  url: string,
  { extractors, minLength, links, select = [], remove = [] }: ChainOptions,
) {
  const tree = parseHtml(html);
  const hasSelectors = select.length + remove.length > 0;
  const selected = hasSelectors ? (await import('./selectors.ts')).applySelectors(tree, { select, remove }) : [];
  const page = pageBlocks(tree);
  const blocks = segmentElements(selected);
  const chain = extractors.flatMap((name) => EXTRACTORS.filter((extractor) => extractor.name === name));
  const chosen =
    lengthOf(blocks) > 0
      ? { ...render(blocks, resolverFor(url, tree.baseHref, links)), extractor: 'select', blocks }
      : await runChain(page, url, chain, minLength, links);
  return { page, chosen };
}

/** The main content of a page, from the first of the extractors that finds enough of it. */
export async function extractHtml(html: string, url: string, options: ChainOptions): Promise<HtmlContent> {
  const { page, chosen } = await chooseContent(html, url, options);
  const { text, markdown, extractor } = chosen;
  const signposts = signpostsOf(page.tree, chosen.starts);
  // What a selector leaves out, the user has chosen to leave out.
  const check =
    extractor === 'select' ? { coverage: 1 } : (await import('../check/index.ts')).checkExtraction(page, chosen.blocks);
  return {
    tree: page.tree,
    text,
    markdown,
    extractor,
    signposts,
    check,
    isListing: isListing(page, chosen.blocks, url),
  };
}
