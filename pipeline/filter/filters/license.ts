import * as z from 'zod';
import { isAmong, spdxName } from '../../corpus/records/licenses.ts';
import { option, repeated, text } from '../../options/types.ts';
import { defineFilter } from '../filter.ts';

const names = repeated(text('SPDX names with commas, such as CC-BY-4.0,CC0-1.0,unknown'));
/** Unlike other lists it is not cut at spaces, since people type `CC BY 4.0`. */
const split = (value: unknown): unknown[] =>
  [value]
    .flat()
    .flatMap((part) => (typeof part === 'string' ? part.trim().split(/[,;](?=.)|\s+(?=cc|unknown)/i) : [part]));

export const license = defineFilter({
  name: 'license',
  drops: 'is under a [licence](training-data.md#licences) that `--license` does not name',
  options: {
    license: option('stages', 'stored', { ...names, schema: z.preprocess(split, names.schema) }, [], {
      placeholder: 'LIST',
      help: 'Export only these licences, by SPDX name; unknown keeps documents that state none',
    }),
  },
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
});
