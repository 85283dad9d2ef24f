import { resolve } from 'node:path';
import type { Run } from '../../corpus/run/context.ts';
import { flagOf, OPTION_NAMES, OPTIONS } from '../../options/declarations.ts';
import type { CorpusFlags } from './data.ts';

/** What a command needs in order to run on this corpus. The values of access flags may be secret, and stay out. */
export function corpusFlags({ layout, config }: Run): CorpusFlags {
  const needed = OPTION_NAMES.filter((name) => config.needs.includes(name));
  return {
    folder: layout.root === resolve(OPTIONS.corpus.default) ? null : layout.root,
    access: needed.map((name) => `--${flagOf(name)} ${OPTIONS[name].placeholder}`),
    plugins: config.plugins.length,
    database: config.cluster !== undefined,
  };
}
