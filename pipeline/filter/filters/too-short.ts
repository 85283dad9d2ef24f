import type { Filter } from '../filter.ts';

/** All that a page shows while its scripts have yet to fill it. */
const PLACEHOLDER = /^(?:loading|please wait|redirecting|one moment)(?:[.!]?|\b[^.…\n]{0,24}(?:…|\.{3}))$/i;
/** A longer text is no placeholder, so it need not be read. */
const LONGEST_PLACEHOLDER = 50;

function saysNothing(text: string): boolean {
  return !/[\p{L}\p{N}]/u.test(text) || PLACEHOLDER.test(text.trim());
}

export const tooShort: Filter = {
  name: 'too-short',
  drops: 'has no more characters than `--min-length`; without that flag under `--purpose rag`, is empty or a shell',
  prepare({ minLength, keepsShortPages }) {
    return (page) => {
      const { characters, needsJavaScript } = page;
      if (keepsShortPages && needsJavaScript)
        return { reason: 'too-short', drop: `${characters} characters; the page seems to need JavaScript` };
      if (keepsShortPages && characters <= LONGEST_PLACEHOLDER && saysNothing(page.document.text))
        return { reason: 'too-short', drop: `${characters} characters, and no text of its own` };
      if (characters > minLength) return undefined;
      const cause = needsJavaScript ? '; the page seems to need JavaScript' : '';
      return { reason: 'too-short', drop: `${characters} characters, not over --min-length ${minLength}${cause}` };
    };
  },
};
