import type { ExtractorName } from '../../../options/declarations.ts';
import type { Block } from '../block.ts';
import type { PageBlocks } from '../page-blocks.ts';

/**
 * One way to find a page's main content. It only chooses among the page's blocks, so text, Markdown and `why --blocks`
 * come with it. Every command loads the list of extractors, so one imports what is heavy in `choose`.
 */
export interface Extractor {
  /** For `--extractors`, and a Document's `extractor`. */
  name: ExtractorName;
  /** For the docs. */
  keeps: string;
  choose(page: PageBlocks): Promise<Block[]>;
  /** The plain text of the chosen blocks, if it is not to be laid out in the usual way. */
  text?(blocks: readonly Block[]): Promise<string>;
}
