import { flagsIn } from '../../corpus/records/quality-flags.ts';
import type { Filter } from '../filter.ts';

export const quality: Filter = {
  name: 'quality',
  drops: 'has one of the [quality flags](#quality-flags) in `--drop-flags`',
  prepare({ dropFlags }) {
    const unwanted = flagsIn(dropFlags);
    return ({ quality_flags }) => {
      const flags = unwanted.filter((flag) => quality_flags.includes(flag));
      return flags.length > 0 ? { reason: 'quality', drop: flags.join(', ') } : undefined;
    };
  },
};
