// A `data:` address holds a whole file, of which a reader sees no letter. It first gives way to a stub, so that a link
// by reference does not copy it to each place of use. Then an image or a link with the stub leaves its words.

import { LITERAL, stretchesOf } from './stretches.ts';

/** markdown-it takes no `data:` address but an image's. */
export const STUB = 'data:image/png;embedded';

const ADDRESS = new RegExp(
  [
    LITERAL,
    /(?<=\]\( {0,3}|\]:\s{0,8})(?:<data:[^<>]*>|data:[\w/+.;=-]*;base64,[\w+/=%\n-]*(?=\))|data:[\w/+.;=-]*,[^\s()]*(?:\([^\s()]*\)[^\s()]*)*)/,
    /(?<==")data:[^"]*(?=")|(?<==')data:[^']*(?=')/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
const STUBBED = new RegExp(
  String.raw`!?\[((?:\\.|\[[^[\]]{0,500}\]|[^[\]\\]){0,2000})\]\( *${STUB}(?:\s+["'][^\n)]{0,500})?\s*\)`,
  'g',
);

export function withStubs(markdown: string): string {
  if (!/[(<"'\s:]data:[\w/+.;=-]{0,200},/i.test(markdown)) return markdown;
  return Array.from(stretchesOf(markdown), ({ kind, text }) =>
    kind === 'other' ? text : text.replace(ADDRESS, (found) => (/^[\\`]/.test(found) ? found : STUB)),
  ).join('\n');
}

export function withoutStubs(markdown: string): string {
  // The second pass is for an embedded image in a link to an embedded file.
  return markdown.includes(STUB) ? markdown.replace(STUBBED, '$1').replace(STUBBED, '$1') : markdown;
}
