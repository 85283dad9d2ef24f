import { count, option } from '../../options/types.ts';
import { defineFilter } from '../filter.ts';

export const tooShort = defineFilter({
  name: 'too-short',
  drops: 'has no more characters than `--min-length`',
  options: {
    // Extraction reads it too: a shorter text sends the page on to the next extractor.
    minLength: option('extract', 'stored', count(0), 200, {
      placeholder: 'N',
      help: 'A text must have more characters than this',
    }),
  },
  prepare({ minLength }) {
    return ({ characters, needsJavaScript }) => {
      if (characters > minLength) return undefined;
      const cause = needsJavaScript ? '; the page seems to need JavaScript' : '';
      return { reason: 'too-short', drop: `${characters} characters, not over --min-length ${minLength}${cause}` };
    };
  },
});
