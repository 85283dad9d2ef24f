// anydoc's tree has no raised or lowered text, formulas or comments. So they go through it as text between marks,
// which are characters that Unicode reserves for such use.

import { escapeAttribute, escapeText } from 'entities/escape';
import { withSymbols } from '../symbols.ts';

const STARTS = { raised: '\uFDD0', lowered: '\uFDD1', math: '\uFDD2', displayMath: '\uFDD3', comment: '\uFDD4' };
const END = '\uFDD5';

/** Put in as a first title of each slide, since the tree does not say where one starts. */
export const SLIDE_START = '\uFDD6';

/** Before the text of a list's item, once for each level that it lies deeper. */
export const INDENT = '\uFDD7';
/** These may enclose other marks. A link's address follows its text. */
const [STRIKE, STRIKE_END, LINK, ADDRESS, LINK_END] = '\uFDD8\uFDD9\uFDDA\uFDDB\uFDDC';

export const struck = (text: string): string => (text.trim() === '' ? text : STRIKE + text + STRIKE_END);
export const linked = (text: string, address: string): string =>
  address === '' || address.startsWith('#') || text.includes(LINK) ? text : LINK + text + ADDRESS + address + LINK_END;
export const withoutAddresses = (text: string): string => text.replace(/\uFDDB[^\uFDDB\uFDDC]*\uFDDC/g, ' ');
export const checkbox = (isChecked: boolean): string => (isChecked ? '☒' : '☐');

/** The start of a link in HTML. Windows writes a path with backslashes. */
export const linkStart = (address: string): string => `<a href="${escapeAttribute(address.replaceAll('\\', '/'))}">`;

export type Mark = keyof typeof STARTS;

export const marked = (mark: Mark, text: string): string => STARTS[mark] + text + END;

function innerHtml(text: string, comments: string[]): string {
  return withSymbols(text).replace(
    /([\uFDD0-\uFDD4])([^\uFDD0-\uFDD5]*)\uFDD5?|[^\uFDD0-\uFDD5]+|\uFDD5/g,
    (all, start, inner) => {
      if (start === STARTS.raised) return `<sup>${escapeText(inner)}</sup>`;
      if (start === STARTS.lowered) return `<sub>${escapeText(inner)}</sub>`;
      if (start === STARTS.comment) comments.push(inner);
      else if (start)
        return `<math alttext="${escapeAttribute(inner)}"${start === STARTS.displayMath ? ' display="block"' : ''}></math>`;
      return start || all === END ? '' : escapeText(all);
    },
  );
}

/** Text as HTML. Its comments are added to `comments` instead. */
export function unmarked(text: string, comments: string[]): string {
  if (!/[\uFDD8-\uFDDC]/.test(text)) return innerHtml(text, comments);
  return text.replace(
    /\uFDDA([^\uFDDA\uFDDB]*)\uFDDB([^\uFDDA-\uFDDC]*)\uFDDC|[\uFDD8-\uFDDC]|[^\uFDD8-\uFDDC]+/g,
    (all, label, address) => {
      if (address !== undefined) return `${linkStart(address)}${unmarked(label, comments)}</a>`;
      if (all === STRIKE || all === STRIKE_END) return all === STRIKE ? '<s>' : '</s>';
      return [LINK, ADDRESS, LINK_END].includes(all) ? '' : innerHtml(all, comments);
    },
  );
}

export const commentsHtml = (comments: readonly string[]): string =>
  comments.map((comment) => `<blockquote>${unmarked(comment, [])}</blockquote>`).join('');
