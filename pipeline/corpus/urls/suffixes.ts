import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** The public suffix list, which is too slow to load for every run. */
export function publicSuffixes(): typeof import('tldts') {
  return require('tldts');
}
