import { LONGEST_PLACEHOLDER, PLACEHOLDER } from '../../corpus/parsing/rendered.ts';
import type { Filter } from '../filter.ts';

function saysNothing(text: string): boolean {
  return !/[\p{L}\p{N}]/u.test(text) || PLACEHOLDER.test(text.trim());
}

export const tooShort: Filter = {
  name: 'too-short',
  drops: 'has no more characters than `--min-length`; without that flag under `--purpose rag`, is empty or a shell',
  prepare({ minLength, keepsShortPages }) {
    return (page) => {
      const { characters, needsJavaScript } = page;
      if (keepsShortPages && needsJavaScript === 'shell')
        return { reason: 'too-short', drop: `${characters} characters; the page seems to need JavaScript` };
      if (keepsShortPages && characters <= LONGEST_PLACEHOLDER && saysNothing(page.document.text))
        return { reason: 'too-short', drop: `${characters} characters, and no text of its own` };
      if (characters > minLength) return undefined;
      const cause = needsJavaScript ? '; the page seems to need JavaScript' : '';
      return { reason: 'too-short', drop: `${characters} characters, not over --min-length ${minLength}${cause}` };
    };
  },
};
