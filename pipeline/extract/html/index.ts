import { isCanonical } from '../../corpus/parsing/canonical.ts';
import { renderingOf } from '../../corpus/parsing/rendered.ts';
import { detectWall } from '../../corpus/parsing/walls/index.ts';
import type { Content } from '../../corpus/records/content.ts';
import type { Shortfall } from '../../corpus/records/coverage.ts';
import type { QualityFlag } from '../../corpus/records/quality-flags.ts';
import { routeOf } from '../../corpus/urls/routes.ts';
import { readMetadata } from '../metadata/index.ts';
import { type ChainOptions, extractHtml } from './chain.ts';
import { hasRoutes, scriptSignOf } from './script-signs.ts';
import { notFoundNotice } from './soft-404.ts';
import { textOf } from './tree.ts';

export async function htmlContent(html: string, url: string, options: ChainOptions): Promise<Content> {
  const { tree, text, markdown, extractor, signposts: own, check, isListing } = await extractHtml(html, url, options);
  const rendering = renderingOf(html);
  const sign = rendering ? undefined : scriptSignOf(tree, html, text.length)?.kind;
  const needsJavaScript = sign === 'shell' || sign === 'gap' ? sign : false;
  const shortfall: Shortfall | undefined = needsJavaScript
    ? { cause: 'scripts' }
    : (check.shortfall ?? (rendering === 'partial' ? { cause: 'rendering' } : undefined));
  const flags: QualityFlag[] = shortfall ? ['partial'] : [];
  if (isListing) flags.push('listing');
  // Where the fragment chooses the view, an anchor would lead to none.
  const isRouted = routeOf(url) !== '' || (rendering !== null && hasRoutes(tree, html));
  const signposts = isRouted
    ? own?.map((signpost) => (signpost.anchor ? { ...signpost, anchor: null } : signpost))
    : own;
  const metadata = readMetadata(tree, url);
  const titleParts = tree.title?.split(/ [-–—|·»] /, 4) ?? [];
  const headings = tree.elements.filter(({ name }) => name === 'h1').slice(0, 2);
  const notice = notFoundNotice(url, [metadata.title, ...titleParts, ...headings.map(textOf)], text);
  const notFound = notice ? ({ reason: 'soft-404', detail: `the page says "${notice}"` } as const) : null;
  const rejection = detectWall(html)?.failure ?? notFound;
  const canonicalLinks = tree.links.flatMap(({ attributes }) => (isCanonical(attributes.rel) && attributes.href) || []);
  const baseHref = tree.baseHref ?? undefined;
  return {
    text,
    markdown,
    extractor,
    needsJavaScript,
    flags,
    coverage: check.coverage,
    shortfall,
    signposts,
    rejection,
    canonicalLinks,
    baseHref,
    ...metadata,
  };
}
