import { globMatcher } from '../../corpus/urls/globs.ts';
import type { Filter } from '../filter.ts';

export const excluded: Filter = {
  name: 'excluded',
  drops: 'matches no `--include`, or matches an `--exclude`',
  prepare({ include, exclude }) {
    const includedBy = globMatcher(include);
    const excludedBy = globMatcher(exclude);
    return ({ url }) => {
      if (include.length > 0 && !includedBy(url)) return { reason: 'excluded', drop: 'matches no --include' };
      const glob = excludedBy(url);
      return glob ? { reason: 'excluded', drop: `matches --exclude ${glob}` } : undefined;
    };
  },
};
