// reStructuredText, with what Sphinx adds to it: https://docutils.sourceforge.io/docs/ref/rst/restructuredtext.html

import { findDate } from '../../../corpus/parsing/calendar.ts';
import { normalizeText } from '../../../corpus/parsing/text.ts';
import type { Content } from '../../../corpus/records/content.ts';
import { INCLUDES, markupContent } from '../html.ts';
import { Blocks } from './blocks.ts';
import { Inline } from './inline.ts';
import { linesOf } from './lines.ts';

const MAX_GROWTH = 100;

export function rstContent(source: string, url: string, links?: string): Content {
  const blocks = new Blocks();
  blocks.write(linesOf(normalizeText(source)));
  const { page } = blocks;
  const inline = new Inline(page, MAX_GROWTH * source.length);
  const html = page.parts.map((part) => (typeof part === 'string' ? part : inline.html(part.text))).join('');
  return {
    ...markupContent(html, url, links),
    author: page.fields.get('author') ?? page.fields.get('authors'),
    published: findDate(page.fields.get('date') ?? '', null),
    description: page.fields.get('description'),
    ...(page.isPartial && INCLUDES),
  };
}
