// A Markdown file is stored as its author typed it. Its chunks are cut from what it shows.

import { withInlineLinks } from '../../../corpus/parsing/markdown-links.ts';
import type { Signpost } from '../../../corpus/records/signpost.ts';
import { headingAnchors, NAMINGS, type Targets } from './anchors.ts';
import { withoutStubs, withStubs } from './embedded.ts';
import { fromHtml, hasHtml, isHtmlBlock } from './html.ts';
import { stretchesOf } from './stretches.ts';

/** The marks of the quotes and lists that a line is in. */
const CONTAINERS = /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])(?=[ \t]))*/;

export interface Shown {
  lines: string[];
  signposts: readonly Signpost[];
}

function withoutHtml(markdown: string, targets: Targets): Shown {
  const lines: string[] = [];
  const signposts: Signpost[] = [];
  for (const { kind, text, html } of stretchesOf(markdown)) {
    if (kind === 'html' && isHtmlBlock(html)) {
      const own = fromHtml(html, true);
      const marks = CONTAINERS.exec(text)?.[0] ?? '';
      // Outside a list, the spaces before a tag are the HTML's own.
      const first = marks.slice(0, marks.length - (html.length - html.trimStart().length));
      const indent = first.replace(/[^>\t]/g, ' ');
      // HTML may follow a paragraph directly, and what it becomes may not.
      if (first === indent && lines.at(-1)?.trim()) lines.push(indent.trimEnd());
      for (const signpost of own.signposts) signposts.push({ ...signpost, line: lines.length + signpost.line });
      for (const [line, id] of own.targets) targets.set(lines.length + Math.min(line, own.lines.length), id);
      for (const [at, line] of own.lines.entries()) lines.push((at === 0 ? first : indent) + line);
      lines.push(indent.trimEnd());
    } else {
      const own = kind !== 'other' && hasHtml(text) ? fromHtml(text, false) : null;
      for (const id of own?.targets.values() ?? []) targets.set(lines.length, id);
      for (const line of own?.lines ?? text.split('\n')) lines.push(line);
    }
  }
  return { lines, signposts };
}

/** The Markdown with each link's address in place, without embedded files, and with its HTML as Markdown. */
export function shownOf(markdown: string, contentType = ''): Shown {
  const text = withoutStubs(withInlineLinks(withStubs(markdown)));
  const targets: Targets = new Map();
  const { lines, signposts } = hasHtml(text) ? withoutHtml(text, targets) : { lines: text.split('\n'), signposts: [] };
  const naming = NAMINGS.get(contentType);
  const anchors = naming ? headingAnchors(lines, targets, naming) : [];
  return { lines, signposts: [...signposts, ...anchors].sort((a, b) => a.line - b.line) };
}
