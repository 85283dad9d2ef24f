import MarkdownIt from 'markdown-it';
import { findDate } from '../corpus/parsing/calendar.ts';
import { splitFrontMatter } from '../corpus/parsing/front-matter.ts';
import { HEADING_ID, withoutAddresses, withResolvedLinks } from '../corpus/parsing/markdown-links.ts';
import { normalizeText } from '../corpus/parsing/text.ts';
import type { Content } from '../corpus/records/content.ts';
import { headlineOf } from './converted-html.ts';
import { resolverFor } from './html/addresses.ts';
import { parseHtml } from './html/parse.ts';
import { render } from './html/render.ts';
import { segment } from './html/segment.ts';

const parser = new MarkdownIt({ html: true });
parser.core.ruler.before('inline', 'heading-ids', ({ tokens }) => {
  for (const [at, token] of tokens.entries())
    if (tokens[at - 1]?.type === 'heading_open') token.content = token.content.replace(HEADING_ID, '');
});

/** The file is its own Markdown, with its links resolved. Its text is that of the page it renders to. */
export function markdownContent(source: string, url: string, links = 'keep'): Content {
  const markdown = normalizeText(source);
  const { fields, body } = splitFrontMatter(markdown);
  const tree = parseHtml(parser.render(body));
  const resolve = resolverFor(url, null, links);
  const frontMatter = markdown.slice(0, markdown.length - body.length);
  return {
    text: render(segment(tree), null).text,
    markdown: resolve ? frontMatter + withResolvedLinks(body, resolve) : withoutAddresses(markdown),
    title: fields.get('title') ?? headlineOf(tree),
    author: fields.get('author'),
    published: findDate(fields.get('date') ?? '', null),
    description: fields.get('description'),
    license: fields.get('license'),
    declaredLanguage: fields.get('lang'),
  };
}
