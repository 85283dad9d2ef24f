import { createRequire } from 'node:module';
import type { Block } from '../block.ts';
import type { PageBlocks } from '../page-blocks.ts';
import type { Extractor } from './extractor.ts';

/** The small DOM that comes with Readability, and on which Firefox runs it. It takes only well-formed markup. */
type Parser = new () => { parse(xhtml: string): Document };

async function choose({ tree, blocks, furniture }: PageBlocks): Promise<Block[]> {
  const [{ Readability }, { escapeUTF8 }, { serialize }] = await Promise.all([
    import('@mozilla/readability'),
    import('entities/escape'),
    import('../serialize.ts'),
  ]);
  const Parser: Parser = createRequire(import.meta.url)('@mozilla/readability/JSDOMParser.js');
  const offered = blocks.filter((block) => !furniture.has(block));
  const head = `<head><title>${escapeUTF8(tree.title ?? '')}</title></head>`;
  const document = new Parser().parse(`<html>${head}<body>${serialize(offered)}</body></html>`);
  const article = new Readability(document, { serializer: (node) => node as HTMLElement }).parse();
  const spans = article?.content?.getElementsByTagName('span') ?? [];
  const kept = new Set(Array.from(spans, (span) => Number(span.getAttribute('data-block'))));
  return offered.filter((_, at) => kept.has(at));
}

export const readability = {
  name: 'readability',
  keeps: "What Mozilla's Readability keeps",
  choose,
} satisfies Extractor;
