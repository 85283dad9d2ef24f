import type { Block } from '../block.ts';
import type { PageBlocks } from '../page-blocks.ts';
import type { Extractor } from './extractor.ts';

async function choose({ tree, blocks, furniture }: PageBlocks): Promise<Block[]> {
  const [{ JSDOM, VirtualConsole }, { Readability }, { escapeUTF8 }, { serialize }] = await Promise.all([
    import('jsdom'),
    import('@mozilla/readability'),
    import('entities/escape'),
    import('../serialize.ts'),
  ]);
  const offered = blocks.filter((block) => !furniture.has(block));
  const html = `<!doctype html><title>${escapeUTF8(tree.title ?? '')}</title><body>${serialize(offered)}`;
  // Unless asked to, jsdom runs no script and loads nothing. A console of its own keeps it from printing.
  const { window } = new JSDOM(html, { virtualConsole: new VirtualConsole() });
  try {
    const article = new Readability(window.document, { serializer: (node) => node as HTMLElement }).parse();
    const spans = article?.content?.querySelectorAll('[data-block]') ?? [];
    const kept = new Set(Array.from(spans, (span) => Number(span.getAttribute('data-block'))));
    return offered.filter((_, at) => kept.has(at));
  } finally {
    window.close();
  }
}

export const readability = {
  name: 'readability' as const,
  keeps: "What Mozilla's Readability keeps. jsdom is loaded only when a page gets this far.",
  choose,
} satisfies Extractor;
