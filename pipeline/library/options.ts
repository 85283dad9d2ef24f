import type { Options } from '../options/declarations.ts';
import { parseOptions, withDefaults } from '../options/resolve.ts';

/** Checks a program's options. A message names one as the program spelled it, not as a flag. */
export function libraryOptions(given: object): Options {
  return withDefaults(parseOptions({ ...given }, (name) => name));
}

/** Node prints a warning when more than ten calls listen to one signal. */
export function ownSignal(signal: AbortSignal | undefined): AbortSignal | undefined {
  return signal && AbortSignal.any([signal]);
}
