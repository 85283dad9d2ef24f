import MarkdownIt, { type Env, type Token } from 'markdown-it';

/** `target` is the address in its parentheses. A link by reference has its `reference`, as it was typed after the label. */
type Rewrite = (link: { label: string; isImage: boolean; target: string; reference?: string }) => string;

const parser = new MarkdownIt({ html: true });
const LABEL = String.raw`(?:\\.|\[(?:\\.|[^[\]\\]){0,1000}\]|[^[\]\\]){0,1000}`;
const INLINE = new RegExp(
  [
    /\\.|(?<!`)(?<ticks>`{1,20})(?!`)[\s\S]{1,4000}?(?<!`)\k<ticks>(?!`)/.source,
    String.raw`(?<bang>!?)\[(?<label>${LABEL})\](?:(?<target>\((?:\\.|\([^()]{0,500}\)|[^()\\]){0,4000}\))|\[(?<name>[^[\]]{0,1000})\])?`,
  ].join('|'),
  'g',
);
const DEFINITION = /^[ >]*\[(?!\^)/;
/** An address after the parenthesis of a link, or after the colon of a definition. */
const ADDRESS = /^(\(\s*|[^[]*\[(?:\\.|[^\]\\])+\]:\s*)(<[^<>\n]+>|\S+?)(?=\)$|\s|$)/;
const ABSOLUTE = /^[a-z][\w+.-]*:/i;

/** What a heading ends in if it states its anchor: `{#id}`, or `{: #id .class }`. */
export const HEADING_ID = / ?\\?\{:? ?#([^\s{}\\]{1,200})(?: [^{}\n]{0,200})?\\?\}(?=[ #]{0,20}$)/m;

const percent = (sign: string): string => `%${sign.charCodeAt(0).toString(16)}`;

/** Rewrites the links of Markdown as people type it, and nothing in its code. By default, definitions of links go. */
function rewriteLinks(
  markdown: string,
  rewrite: Rewrite,
  rewriteHtml = (html: string): string => html,
  rewriteDefinition?: (line: string) => string,
): string {
  const tokens: Token[] = [];
  const found: Env = {};
  parser.block.parse(markdown, parser, found, tokens);
  const inInline = (text: string): string =>
    text.replace(INLINE, (source, ...rest) => {
      const { bang, label, target, name } = rest.at(-1);
      if (label === undefined || label.startsWith('^')) return source;
      const href = found.references?.[parser.utils.normalizeReference(name || label)]?.href;
      if (!target && href === undefined)
        return `${bang}[${inInline(label)}]${source.slice(bang.length + label.length + 2)}`;
      return rewrite({
        label: inInline(label),
        isImage: bang !== '',
        reference: target ? undefined : source.slice(bang.length + label.length + 2),
        target: target ?? `(${href?.replace(/[()]/g, '\\$&')})`,
      });
    });

  const lines: (string | null)[] = markdown.split('\n');
  const isInBlock = new Uint8Array(lines.length);
  for (const { type, map } of tokens) {
    if (!map || !/^(?:inline|tr_open|html_block|fence|code_block)$/.test(type) || isInBlock[map[0]]) continue;
    isInBlock.fill(1, ...map);
    if (type === 'fence' || type === 'code_block') continue;
    const own = lines.slice(...map).join('\n');
    lines.fill(null, ...map)[map[0]] = rewriteHtml(type === 'html_block' ? own : inInline(own));
  }
  return lines
    .flatMap(
      (line, at) => (line === null || isInBlock[at] || !DEFINITION.test(line) ? line : rewriteDefinition?.(line)) ?? [],
    )
    .join('\n')
    .trimEnd();
}

/** Each link with its address in place, so that any part of the text has all that it needs. */
export function withInlineLinks(markdown: string): string {
  if (!/^[ >]*\[(?!\^).+\]:/m.test(markdown)) return markdown;
  return rewriteLinks(markdown, ({ label, isImage, target }) => `${isImage ? '!' : ''}[${label}]${target}`);
}

/** Each relative address as `resolve` gives it. All else stays as it was typed. */
export function withResolvedLinks(markdown: string, resolve: (href: string) => string | null): string {
  if (!/\][(:]|(?:href|src)=/i.test(markdown)) return markdown;
  const resolved = (typed: string): string | undefined => {
    const href = parser.utils.unescapeAll(typed);
    // What a site's generator fills in is no address yet.
    if (ABSOLUTE.test(href) || /\{[{%]/.test(href)) return undefined;
    return resolve(href)?.replace(/[\s()<>"'|\\]/g, (sign) => encodeURIComponent(sign).replace(/[()']/, percent));
  };
  const inAddress = (text: string): string =>
    text.replace(ADDRESS, (_, before, typed) => before + (resolved(typed.replace(/^<(.*)>$/, '$1')) ?? typed));
  const inTag = (tag: string): string =>
    tag.replace(/(?<=\s(?:href|src)=(["']))[^"']+(?=\1)/gi, (typed) => resolved(typed) ?? typed);
  return rewriteLinks(
    markdown,
    ({ label, isImage, target, reference }) => `${isImage ? '!' : ''}[${label}]${reference ?? inAddress(target)}`,
    (text) => text.replace(/`[^`]{1,1000}`|<(?:a|img)\s[^<>]*>/gi, (tag) => (tag.startsWith('`') ? tag : inTag(tag))),
    inAddress,
  );
}

/** A link leaves its text, and an image its description. */
export function withoutAddresses(markdown: string): string {
  return rewriteLinks(
    markdown,
    ({ label }) => label,
    (text) =>
      text.replace(/`[^`]{1,1000}`|<\/?a(?:\s[^<>]*)?>|<img\s[^<>]*>/gi, (tag) =>
        tag.startsWith('`') ? tag : (/\salt="([^"]*)"/.exec(tag)?.[1] ?? ''),
      ),
  );
}
