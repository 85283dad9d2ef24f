import { z } from 'zod';
import { list, option, text } from '../../options/types.ts';
import { defineFilter } from '../filter.ts';

const code = {
  ...text('a two-letter ISO 639-1 code'),
  schema: z
    .string()
    .toLowerCase()
    .regex(/^[a-z]{2}$/),
};

export const language = defineFilter({
  name: 'language',
  drops: 'is in a [language](metadata.md#language) that `--language` does not name',
  options: {
    language: option('stages', 'stored', list(code), [], { placeholder: 'LIST', help: 'Export only these languages' }),
  },
  prepare({ language: wanted }) {
    if (wanted.length === 0) return null;
    return ({ language }) =>
      wanted.includes(language ?? '')
        ? undefined
        : { reason: 'language', drop: `its language is ${language ?? 'unknown'}` };
  },
});
