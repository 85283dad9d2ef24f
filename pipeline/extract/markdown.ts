import MarkdownIt from 'markdown-it';
import type { Content } from '../corpus/records/content.ts';
import { headlineOf } from './converted-html.ts';
import { parseHtml } from './html/parse.ts';
import { render } from './html/render.ts';
import { segment } from './html/segment.ts';
import { findDate } from './metadata/calendar.ts';
import { normalizeText } from './plain.ts';

const parser = new MarkdownIt({ html: true });

/** Splits off YAML or TOML front matter, and reads those of its top-level values that fit on a line. */
function splitFrontMatter(markdown: string): { fields: Map<string, string>; body: string } {
  const fields = new Map<string, string>();
  const fence = /^(---|\+\+\+)[ \t]*\n\n?(?=[\w-]+ *[:=])/.exec(markdown)?.[1];
  const end = fence ? markdown.search(fence === '---' ? /\n---[ \t]*$/m : /\n\+\+\+[ \t]*$/m) : -1;
  if (end < 0) return { fields, body: markdown };
  for (const [, key, value] of markdown.slice(0, end).matchAll(/^(\w+) *[:=] *([^\s|>[{].*)$/gm)) {
    fields.set(key.toLowerCase(), value.trim().replace(/^(["'])(.*)\1$/, '$2'));
  }
  return { fields, body: markdown.slice(end + 4) };
}

/** The file is its own Markdown. Its text is that of the page it renders to, so both read like any other page's. */
export function markdownContent(source: string): Content {
  const markdown = normalizeText(source);
  const { fields, body } = splitFrontMatter(markdown);
  const tree = parseHtml(parser.render(body));
  return {
    text: render(segment(tree), () => null).text,
    markdown,
    title: fields.get('title') ?? headlineOf(tree),
    author: fields.get('author'),
    published: findDate(fields.get('date') ?? '', null),
    description: fields.get('description'),
    license: fields.get('license'),
    declaredLanguage: fields.get('lang'),
  };
}
