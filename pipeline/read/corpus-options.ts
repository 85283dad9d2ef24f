import { existsSync } from 'node:fs';
import { requireConfig } from '../corpus/config.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import type { Options } from '../options/declarations.ts';
import { optionNamed, parseOptions, withDefaults } from '../options/resolve.ts';

/** The given options over those that a corpus has stored, if there is one. Reading changes nothing that is stored. */
export function optionsOver(
  corpus: string | undefined,
  given: Readonly<Record<string, unknown>>,
  unset: readonly string[] = [],
): Options {
  const layout = corpus === undefined ? null : layoutOf(corpus);
  const stored = layout && existsSync(layout.config) ? requireConfig(layout).options : {};
  for (const name of unset) delete stored[optionNamed(name)];
  return withDefaults({ ...stored, ...parseOptions(given) });
}
