import * as z from 'zod';
import { FLAG_GROUPS, type FlagGroup, QUALITY_FLAGS } from '../corpus/records/quality-flags.ts';
import { choice, count, globs, list, option, repeated, text } from './types.ts';

const languageCode = {
  ...text('an ISO 639 code of two or three letters'),
  schema: z.string().toLowerCase().min(1),
};

const spdxNames = repeated(text('SPDX names with commas, such as CC-BY-4.0,CC0-1.0,unknown'));
/** Unlike other lists it is not cut at spaces, since people type `CC BY 4.0`. */
const splitNames = (value: unknown): unknown[] =>
  [value]
    .flat()
    .flatMap((part) => (typeof part === 'string' ? part.trim().split(/[,;](?=.)|\s+(?=cc|unknown)/i) : [part]));

/** The options that filters read. A change to one of them judges the corpus again. */
export const FILTER_OPTIONS = {
  include: option('stages', 'stored', globs, [], {
    placeholder: 'GLOB',
    help: 'Export only these URLs; others are still fetched for their links',
  }),
  exclude: option('stages', 'stored', globs, [], { placeholder: 'GLOB', help: 'Do not export these URLs' }),
  // Extraction reads it too: a shorter text sends the page on to the next extractor.
  minLength: option('extract', 'stored', count(0), 200, {
    placeholder: 'N',
    help: 'A text must have more characters than this; without it, --purpose rag keeps short pages',
  }),
  language: option('stages', 'stored', list(languageCode), [], {
    placeholder: 'LIST',
    help: 'Export only these languages',
  }),
  license: option('stages', 'stored', { ...spdxNames, schema: z.preprocess(splitNames, spdxNames.schema) }, [], {
    placeholder: 'LIST',
    help: 'Export only these licences, by SPDX name; unknown keeps documents that state none',
  }),
  dropFlags: option(
    'stages',
    'stored',
    list(choice([...QUALITY_FLAGS, ...(Object.keys(FLAG_GROUPS) as FlagGroup[])])),
    [],
    {
      placeholder: 'LIST',
      help: 'Drop documents with any of these quality flags, or with one of the groups gopher, c4, fineweb and all',
    },
  ),
};
