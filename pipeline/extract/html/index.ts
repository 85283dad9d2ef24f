import { isCanonical } from '../../corpus/parsing/canonical.ts';
import { detectWall } from '../../corpus/parsing/walls/index.ts';
import type { Content } from '../../corpus/records/content.ts';
import { readMetadata } from '../metadata/index.ts';
import { type ChainOptions, extractHtml } from './chain.ts';
import { notFoundNotice } from './soft-404.ts';
import { textOf } from './tree.ts';

export async function htmlContent(html: string, url: string, options: ChainOptions): Promise<Content> {
  const { tree, text, markdown, extractor, needsJavaScript, signposts } = await extractHtml(html, url, options);
  const metadata = readMetadata(tree, url);
  const titleParts = tree.title?.split(/ [-–—|·»] /, 4) ?? [];
  const headings = tree.elements.filter(({ name }) => name === 'h1').slice(0, 2);
  const notice = notFoundNotice(url, [metadata.title, ...titleParts, ...headings.map(textOf)], text);
  const notFound = notice ? ({ reason: 'soft-404', detail: `the page says "${notice}"` } as const) : null;
  const rejection = detectWall(html)?.failure ?? notFound;
  const canonicalLinks = tree.links.flatMap(({ attributes }) => (isCanonical(attributes.rel) && attributes.href) || []);
  const baseHref = tree.baseHref ?? undefined;
  return { text, markdown, extractor, needsJavaScript, signposts, rejection, canonicalLinks, baseHref, ...metadata };
}
