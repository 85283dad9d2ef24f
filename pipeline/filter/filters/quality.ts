import { QUALITY_FLAGS } from '../../corpus/records/quality-flags.ts';
import { choice, list, option } from '../../options/types.ts';
import { defineFilter } from '../filter.ts';

export const quality = defineFilter({
  name: 'quality',
  drops: 'has one of the [quality flags](#quality-flags) in `--drop-flags`',
  options: {
    dropFlags: option('stages', 'stored', list(choice(QUALITY_FLAGS)), [], {
      placeholder: 'LIST',
      help: 'Drop documents with any of these quality flags',
    }),
  },
  prepare({ dropFlags }) {
    return ({ quality_flags }) => {
      const flags = dropFlags.filter((flag) => quality_flags.includes(flag));
      return flags.length > 0 ? { reason: 'quality', drop: flags.join(', ') } : undefined;
    };
  },
});
