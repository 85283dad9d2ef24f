// A chunk's Markdown as a reader sees it, closely enough for matching and for snippets.

/** In `a[i](x)`, which is code, nothing looks like an address. */
const LINK =
  /!?\[((?:\\.|[^[\]\\]){0,500})\]\((?=[^()\s]{0,100}[#/.:])(?:\\.|\([^()\s]{0,200}\)|[^()\s\\]){1,2000}(?: "[^"\n]{0,300}")?\)/g;
const MARKS =
  /\\([!-/:-@[-`{-~])|^[ >]*(?:#{1,6} |(?:```|~~~).*$|\|[ :|-]+$)|\*\*(?=\S)([^*\n]{1,500})\*\*|[`\u00ad]|<\/?(?:br|su[bp])>/gm;

export interface Plain {
  text: string;
  /** How much of it is the text of links, from 0 to 1. */
  linked: number;
}

export function plainOf(markdown: string): Plain {
  let linked = 0;
  const unlinked = markdown.replace(LINK, (_, label: string) => {
    linked += label.length;
    return label;
  });
  const text = unlinked.replace(
    MARKS,
    (mark, escaped?: string, bold?: string) =>
      escaped ?? bold?.replace(/\\(?=\W|_)|`/g, '') ?? (mark.startsWith('<') ? ' ' : ''),
  );
  return { text, linked: linked / Math.max(1, unlinked.length) };
}
