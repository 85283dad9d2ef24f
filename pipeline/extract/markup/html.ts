// What the readers of markup languages share: they write HTML, and the one renderer makes text and Markdown of it.

import { escapeUTF8 } from 'entities/escape';
import type { Content } from '../../corpus/records/content.ts';
import { headlineOf } from '../converted-html.ts';
import { resolverFor } from '../html/addresses.ts';
import { parseHtml } from '../html/parse.ts';
import { render } from '../html/render.ts';
import { segment } from '../html/segment.ts';
import { signpostsOf } from '../html/signposts.ts';

export const escaped = escapeUTF8;
export const code = (text: string): string => `<code>${escaped(text)}</code>`;
export const link = (href: string, html: string): string => `<a href="${escaped(href)}">${html}</a>`;

export function listing(source: string, language = ''): string {
  return `<pre><code class="language-${escaped(language)}">${escaped(source)}</code></pre>`;
}

/** What a file says of itself if it takes text from another. */
export const INCLUDES: Pick<Content, 'flags' | 'shortfall'> = { flags: ['partial'], shortfall: { cause: 'include' } };

/** All of the HTML is content, and its ids are the anchors that chunks cite. */
export function markupContent(html: string, url: string, links?: string): Content {
  const tree = parseHtml(html);
  const { starts, ...rendering } = render(segment(tree), resolverFor(url, null, links));
  return { ...rendering, signposts: signpostsOf(tree, starts), title: headlineOf(tree) };
}
