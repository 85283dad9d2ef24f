import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** The public suffix list, which is too slow to load for every run. */
export function publicSuffixes(): typeof import('tldts') {
  return require('tldts');
}

/** `example.com` for its subdomains. An address or a local name stands for itself. */
export function registeredDomain(hostname: string): string {
  return publicSuffixes().getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}
