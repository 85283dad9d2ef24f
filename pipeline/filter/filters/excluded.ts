import { globMatcher } from '../../corpus/urls/globs.ts';
import { globs, option } from '../../options/types.ts';
import { defineFilter } from '../filter.ts';

export const excluded = defineFilter({
  name: 'excluded',
  drops: 'matches no `--include`, or matches an `--exclude`',
  options: {
    include: option('stages', 'stored', globs, [], {
      placeholder: 'GLOB',
      help: 'Export only these URLs; others are still fetched for their links',
    }),
    exclude: option('stages', 'stored', globs, [], { placeholder: 'GLOB', help: 'Do not export these URLs' }),
  },
  prepare({ include, exclude }) {
    const includedBy = globMatcher(include);
    const excludedBy = globMatcher(exclude);
    return ({ url }) => {
      if (include.length > 0 && !includedBy(url)) return { reason: 'excluded', drop: 'matches no --include' };
      const glob = excludedBy(url);
      return glob ? { reason: 'excluded', drop: `matches --exclude ${glob}` } : undefined;
    };
  },
});
