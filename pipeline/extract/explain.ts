import { requireConfig } from '../corpus/config.ts';
import { type Layout, layoutOf } from '../corpus/files/layout.ts';
import { withoutNuls } from '../corpus/parsing/text.ts';
import { readPageList } from '../corpus/records/page-list.ts';
import { decodeText, type RawPage } from '../corpus/records/raw-page.ts';
import { readSegment } from '../corpus/warc/segments.ts';
import { detectFormat, formatsWith } from '../formats/detect.ts';
import { html as HTML } from '../formats/html.ts';
import { storedSettings } from '../options/settings.ts';
import type { Block } from './html/block.ts';
import { scoreBlocks } from './html/blocks/index.ts';
import { chooseContent } from './html/chain.ts';
import type { Element } from './html/tree.ts';
import { pageOptions } from './page-options.ts';
import { extractionSettings } from './settings.ts';

export interface ExplainedBlock {
  text: string;
  /** Matches the block's element, by way of the nearest id or class. */
  selector: string;
  /** The model's chance, from 0 to 1, that the block is main content. Null for text from JSON-LD. */
  score: number | null;
  /** Whether the Document has it. That also depends on the block's list, table or section. */
  kept: boolean;
}

/** Both are null unless the corpus holds the page as HTML. */
export interface Explanation {
  extractor: string | null;
  blocks: ExplainedBlock[] | null;
}

/** A name that needs no escaping in a selector. */
const PLAIN_NAME = /^[a-z_][\w-]*$/i;

function selectorOf(owner: Element): string {
  const tag = PLAIN_NAME.test(owner.name) ? owner.name : '*';
  for (let element: Element | null = owner; element; element = element.parent) {
    const { id = '', class: names = '' } = element.attributes;
    const first = names.split(/\s+/).find((name) => PLAIN_NAME.test(name));
    const mark = first ? `.${first}` : PLAIN_NAME.test(id) ? `#${id}` : null;
    if (mark) return element === owner ? tag + mark : `${mark} ${tag}`;
    if (element !== owner && /^(main|article|nav|aside|header|footer)$/.test(element.name))
      return `${element.name} ${tag}`;
  }
  return tag;
}

async function findRawPage(layout: Layout, url: string): Promise<RawPage | null> {
  for await (const entries of readPageList(layout)) {
    const entry = entries.find((candidate) => candidate.url === url);
    if (entry?.segment === undefined) continue;
    for await (const page of readSegment(layout, entry.segment)) if (page.recordId === entry.record) return page;
  }
  return null;
}

/** Extracts a stored page again under the corpus's options, and says what became of each block of its text. */
export async function explainPage(corpus: string, url: string): Promise<Explanation> {
  const layout = layoutOf(corpus);
  const settings = storedSettings(requireConfig(layout));
  const raw = await findRawPage(layout, url);
  const isHtml =
    raw?.kind === 'html' &&
    detectFormat(url, raw.headers['content-type'], raw.body, formatsWith(settings.plugins)) === HTML;
  if (!isHtml) return { extractor: null, blocks: null };
  const html = withoutNuls(decodeText(raw.body, raw.headers['content-type']));
  const optionsAt = await pageOptions({ ...extractionSettings(settings), plugins: [] }, {});
  const { page, chosen } = await chooseContent(html, url, optionsAt(url, raw.origin));
  const { blocks, chances } = scoreBlocks(page);
  const explain = (block: Block, score: number | null, kept: boolean) => ({
    text: block.text,
    selector: score === null ? 'script' : selectorOf(block.owner),
    score,
    kept,
  });
  // `select` cuts blocks of its own, even out of a paragraph. They are known by the elements that their text is in.
  const keysOf = (block: Block): object[] =>
    chosen.extractor === 'select' ? [block.holder, ...block.pieces.map(({ element }) => element)] : [block];
  const keptKeys = new Set(chosen.blocks.flatMap(keysOf));
  const isKept = (block: Block) => keysOf(block).some((key) => keptKeys.has(key));
  const embedded = chosen.blocks.filter(({ holder, text }) => text && page.tree.elements[holder.index] !== holder);
  return {
    extractor: chosen.extractor,
    blocks: [
      ...blocks.map((block, at) => explain(block, Number(chances[at].toFixed(3)), isKept(block))),
      ...embedded.map((block) => explain(block, null, true)),
    ],
  };
}
