// The anchors of a Markdown file's headings: those that it states, and else those that its viewers make.

import Slugger from 'github-slugger';
import MarkdownIt, { type Token } from 'markdown-it';
import { HEADING_ID } from '../../../corpus/parsing/markdown-links.ts';
import type { Signpost } from '../../../corpus/records/signpost.ts';

/** The id or name of an element, by the line at which it stood. */
export type Targets = Map<number, string>;
type Naming = () => (title: string) => string;

const likeGitHub: Naming = () => {
  const slugger = new Slugger();
  return (title) => slugger.slug(title);
};
const likeJupyter: Naming = () => (title) => title.replaceAll(' ', '-');

/** By the content type of a Document. */
export const NAMINGS = new Map<string, Naming>([
  ['text/markdown', likeGitHub],
  ['text/mdx', likeGitHub],
  ['application/x-ipynb+json', likeJupyter],
]);

const parser = new MarkdownIt({ html: true });

function titleOf(source: string): string {
  const tokens = parser.parseInline(source, {})[0]?.children ?? [];
  return tokens.map(({ type, content }) => (type === 'text' || type === 'code_inline' ? content : '')).join('');
}

/** Also takes each `{#id}` off its heading in `lines`. */
export function headingAnchors(lines: string[], targets: Targets, naming: Naming): Signpost[] {
  const tokens: Token[] = [];
  parser.block.parse(lines.join('\n'), parser, {}, tokens);
  const nameOf = naming();
  return tokens.flatMap(({ type, map }, at): Signpost | [] => {
    if (type !== 'heading_open' || !map) return [];
    const [line] = map;
    const { content } = tokens[at + 1];
    let stated = HEADING_ID.exec(content)?.[1];
    if (stated) lines[line] = lines[line].replace(HEADING_ID, '');
    stated ??= targets.get(line);
    for (let above = line - 1; !stated && lines[above]?.trim() === ''; above--) stated = targets.get(above);
    const title = titleOf(content.replace(HEADING_ID, ''));
    const made = nameOf(title);
    // The viewer sees the heading without its mask.
    const anchor = stated ?? (title.includes('_REDACTED') ? '' : made);
    return { line, anchor: encodeURI(anchor.toWellFormed()).replaceAll('#', '%23') || null };
  });
}
