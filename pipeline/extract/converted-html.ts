import type { Content, PageStart } from '../corpus/records/content.ts';
import { resolverFor } from './html/addresses.ts';
import { parseHtml } from './html/parse.ts';
import { render } from './html/render.ts';
import { segment } from './html/segment.ts';
import { type Tree, textOf } from './html/tree.ts';
import { withoutNuls } from './plain.ts';

export function headlineOf({ elements }: Tree): string | undefined {
  const heading = elements.find(({ name }) => name === 'h1') ?? elements.find(({ name }) => name === 'h2');
  return heading && textOf(heading);
}

/** HTML that a format has made of a document. Unlike a web page it has no menus, so all of it is content. */
export function convertedHtmlContent(html: string, url: string): Content {
  const tree = parseHtml(withoutNuls(html));
  const pages: PageStart[] = [];
  const rendering = render(segment(tree), resolverFor(url, tree.baseHref), (line, { attributes }) => {
    const page = Number(attributes.other('data-page'));
    if (page > 0 && page !== pages.at(-1)?.page) pages.push({ line, page });
  });
  return { ...rendering, pages, title: tree.title ?? headlineOf(tree) };
}
