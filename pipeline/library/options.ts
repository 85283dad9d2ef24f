import type { Options } from '../corpus/options/declarations.ts';
import { parseOptions, withDefaults } from '../corpus/options/resolve.ts';

/** Checks a program's options. A message names one as the program spelled it, not as a flag. */
export function libraryOptions(given: object): Options {
  return withDefaults(parseOptions({ ...given }, (name) => name));
}

/** Node prints a warning when more than ten calls listen to one signal. */
export function ownSignal(signal: AbortSignal | undefined): AbortSignal | undefined {
  return signal && AbortSignal.any([signal]);
}
