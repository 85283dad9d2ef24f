import { compile } from 'css-select';

/** One value of `--select` or `--remove`. */
export interface Overrule {
  /** A hostname, with a port if one was given. Null for every host. */
  host: string | null;
  css: string;
}

/** A selector has `=` only inside brackets, so what stands before any other is a host. */
const HOST_PREFIX = /^(\[[\da-f]*:[\da-f:.]+\](?::\d+)?|[\p{L}\p{N}._:-]+)\s*=/iu;

export function parseOverrule(value: string): Overrule {
  const prefix = HOST_PREFIX.exec(value);
  if (!prefix) return { host: null, css: value };
  return { host: new URL(`http://${prefix[1]}`).host, css: value.slice(prefix[0].length).trim() };
}

export function isOverrule(value: string): boolean {
  try {
    const { css } = parseOverrule(value);
    compile(css);
    // The library lets a selector be empty, or begin or end with a combinator. A browser does not.
    return !/^$|^[>+~]|(?<!\\)[>+~]$/.test(css);
  } catch {
    return false;
  }
}
