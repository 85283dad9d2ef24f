import { isoCode } from '../../corpus/records/language-codes.ts';
import type { Filter } from '../filter.ts';

export const language: Filter = {
  name: 'language',
  drops: 'is in a [language](metadata.md#language) that `--language` does not name',
  prepare({ language: codes }) {
    if (codes.length === 0) return null;
    const wanted = codes.map((code) => isoCode(code) ?? code);
    return ({ language }) =>
      wanted.includes(language ?? '')
        ? undefined
        : { reason: 'language', drop: `its language is ${language ?? 'unknown'}` };
  },
};
