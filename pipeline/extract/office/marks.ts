// anydoc's tree has no raised or lowered text, formulas or comments. So they go through it as text between marks,
// which are characters that Unicode reserves for such use.

import { escapeAttribute, escapeText } from 'entities/escape';
import { withSymbols } from '../symbols.ts';

const STARTS = { raised: '\uFDD0', lowered: '\uFDD1', math: '\uFDD2', displayMath: '\uFDD3', comment: '\uFDD4' };
const END = '\uFDD5';

/** Put in as a first title of each slide, since the tree does not say where one starts. */
export const SLIDE_START = '\uFDD6';

export type Mark = keyof typeof STARTS;

export const marked = (mark: Mark, text: string): string => STARTS[mark] + text + END;

/** Text as HTML. Its comments are added to `comments` instead. */
export function unmarked(text: string, comments: string[]): string {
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

export const commentsHtml = (comments: readonly string[]): string =>
  comments.map((comment) => `<blockquote>${escapeText(comment)}</blockquote>`).join('');
