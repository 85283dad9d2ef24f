import { createRequire } from 'node:module';

/** One value of `--select` or `--remove`. */
export interface HostSelector {
  /** A hostname, with a port if one was given. Null for every host. */
  host: string | null;
  css: string;
}

/** A selector has `=` only inside brackets, so what stands before any other is a host. */
const HOST_PREFIX = /^(\[[\da-f]*:[\da-f:.]+\](?::\d+)?|[\p{L}\p{N}._:-]+)\s*=/iu;

export function parseSelector(value: string): HostSelector {
  const prefix = HOST_PREFIX.exec(value);
  if (!prefix) return { host: null, css: value };
  return { host: new URL(`http://${prefix[1]}`).host, css: value.slice(prefix[0].length).trim() };
}

export function isSelector(value: string): boolean {
  // Loaded here, because every command loads this file and few are given a selector.
  const { compile }: typeof import('css-select') = createRequire(import.meta.url)('css-select');
  try {
    const { css } = parseSelector(value);
    compile(css);
    // The library lets a selector be empty, or begin or end with a combinator. A browser does not.
    return !/^$|^[>+~]|(?<!\\)[>+~]$/.test(css);
  } catch {
    return false;
  }
}
