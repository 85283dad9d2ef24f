import { isAmong, spdxName } from '../../corpus/records/licenses.ts';
import type { Filter } from '../filter.ts';

export const license: Filter = {
  name: 'license',
  drops: 'is under a [licence](training-data.md#licences) that `--license` does not name',
  prepare({ license: typed }) {
    if (typed.length === 0) return null;
    const wanted = typed.map(spdxName);
    return ({ document }) => {
      const name = spdxName(document.license ?? 'unknown');
      return isAmong(name, wanted)
        ? undefined
        : { reason: 'license', drop: `its licence is ${name.slice(0, 200).toWellFormed()}` };
    };
  },
};
