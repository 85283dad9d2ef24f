import { escapeUTF8 } from 'entities';
import MarkdownIt from 'markdown-it';

const parser = new MarkdownIt({ html: true });

const VOID = new Set(['br', 'hr', 'img']);
/** Any other tag is shown as it is written: it is mostly a placeholder, as in `Bearer <token>`. */
const KEPT = new Set([
  ...VOID,
  ...'a b blockquote caption center code dd del details div dl dt em font h1 h2 h3 h4 h5 h6 i kbd li ol p'.split(' '),
  ...'pre s small span strong sub summary sup table tbody td tfoot th thead tr tt u ul'.split(' '),
]);
const TAG = /<!--[^<>]*-->|<(\/?)([a-z][a-z\d]*)(\s[^<>]*|\/)?>|</gi;
const ATTRIBUTE = /\s(?:(?:href|src|alt|colspan|rowspan|start)=(?:"[^"]*"|'[^']*'|[^\s"']+)|class="language-[^"]*")/gi;
const MAX_OPEN = 32;

/**
 * A description as HTML that stays in its place. All that it opens is closed, and its headings lie below `level`. Where
 * there is no room for them, they are bold paragraphs.
 */
export function descriptionHtml(source: string, level: number): string {
  const html = parser.render(source).trimEnd();
  let top = 6;
  for (const [, own] of html.matchAll(/<h([1-6])[\s>]/gi)) top = Math.min(top, Number(own));
  const open: { name: string; end: string }[] = [];
  const closeFrom = (index: number): string => open.splice(index).reduceRight((ends, { end }) => ends + end, '');

  const tagsOf = (name: string, attributes: string): [start: string, end: string] => {
    if (!/^h\d$/.test(name)) return [`<${name}${attributes.match(ATTRIBUTE)?.join('') ?? ''}>`, `</${name}>`];
    const own = level + 1 + Number(name[1]) - top;
    return own > 6 ? ['<p><b>', '</b></p>'] : [`<h${own}>`, `</h${own}>`];
  };
  const balanced = html.replace(TAG, (tag: string, slash: string, written = '', attributes = '') => {
    const name = written.toLowerCase();
    if (tag.startsWith('<!--')) return '';
    if (!KEPT.has(name)) return escapeUTF8(tag);
    if (slash) {
      const index = open.findLastIndex((own) => own.name === name);
      return index < 0 ? '' : closeFrom(index);
    }
    // As in HTML, an item or a cell ends where the next one starts.
    const before = /^(?:li|t[dh]|p)$/.test(name) && open.at(-1)?.name === name ? closeFrom(-1) : '';
    const [start, end] = tagsOf(name, attributes);
    if (VOID.has(name)) return start;
    if (open.length >= MAX_OPEN) return ' ';
    open.push({ name, end });
    return before + start;
  });
  return balanced + closeFrom(0);
}
