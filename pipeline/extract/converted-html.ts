import { withoutNuls } from '../corpus/parsing/text.ts';
import type { Content } from '../corpus/records/content.ts';
import type { Signpost } from '../corpus/records/signpost.ts';
import { resolverFor } from './html/addresses.ts';
import { parseHtml } from './html/parse.ts';
import { render, type Start } from './html/render.ts';
import { segment } from './html/segment.ts';
import { type Tree, textOf } from './html/tree.ts';

export function headlineOf({ elements }: Tree): string | undefined {
  const heading = elements.find(({ name }) => name === 'h1') ?? elements.find(({ name }) => name === 'h2');
  return heading && textOf(heading);
}

/** A PDF's blocks name their page, and an empty element stands where each slide starts. Tables have marks too. */
function signpostsOf({ elements }: Tree, starts: Start[]): Signpost[] {
  const slides = elements.filter(({ attributes }) => attributes.other('data-slide') !== undefined);
  const signposts: Signpost[] = [];
  let [page, slide] = [0, 0];
  for (const { line, element, heading, row } of starts) {
    if (row) signposts.push({ line, row });
    if (element.attributes.other('data-caption') !== undefined) signposts.push({ line, role: 'term' });
    const before = { page, slide };
    page = Number(element.attributes.other('data-page')) || page;
    while (slides[slide]?.index < element.index) slide++;
    if (page !== before.page) signposts.push({ line, anchor: `page=${page}` });
    else if (slide !== before.slide && !heading) signposts.push({ line, slide: `Slide ${slide}` });
    for (const [, next, letters] of (element.attributes.other('data-turns') ?? '').matchAll(/(\d+),(\d+)/g)) {
      page = Number(next);
      signposts.push({ line, after: Number(letters), anchor: `page=${page}` });
    }
  }
  return signposts;
}

/** HTML that a format has made of a document. Unlike a web page it has no menus, so all of it is content. */
export function convertedHtmlContent(html: string, url: string, links?: string): Content {
  const tree = parseHtml(withoutNuls(html));
  const { starts, ...rendering } = render(segment(tree), resolverFor(url, tree.baseHref, links));
  return { ...rendering, signposts: signpostsOf(tree, starts), title: tree.title ?? headlineOf(tree) };
}
