// A flag's value may begin with `HOST=`, and then holds for that site alone.
import { createRequire } from 'node:module';

export interface SiteValue {
  /** A hostname, perhaps with a port, or a URL. Null for every site. */
  site: string | null;
  value: string;
}

const SITE_PREFIX = /^((?:https?:\/\/)?(?:\[[\da-f]*:[\da-f:.]+\]|[\p{L}\p{N}._-]+)(?::\d+)?(?:\/[^\s=]*)?)\s*=\s*/iu;
const HEADER = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t\x20-\x7e]*)$/;

const urlOf = (site: string): string => (site.includes('://') ? site : `http://${site}`);

/** A selector has `=` only inside brackets, so what stands before any other `=` is a site. */
export function splitSite(text: string): SiteValue {
  const [prefix, site] = SITE_PREFIX.exec(text) ?? [];
  return prefix && URL.canParse(urlOf(site)) ? { site, value: text.slice(prefix.length) } : { site: null, value: text };
}

/** Whether a URL is on a site. The site's port, scheme and path count only where it gives them. */
export function isOnSite(site: string, url: URL): boolean {
  const named = new URL(urlOf(site));
  if (!url.pathname.startsWith(named.pathname)) return false;
  if (site.includes('://')) return named.origin === url.origin;
  // Read from the text, since a parsed URL leaves out a default port.
  const port = /:(\d+)(?:\/|$)/.exec(site)?.[1];
  const actual = url.port || (url.protocol === 'https:' ? '443' : '80');
  return named.hostname === url.hostname && (port === undefined || port === actual);
}

export function parseHeader(text: string): (SiteValue & { name: string }) | null {
  // `X-Id:1=2` only looks as if it began with a host and a port.
  for (const { site, value } of [splitSite(text), { site: null, value: text }]) {
    const header = HEADER.exec(value);
    if (header) return { site, name: header[1], value: header[2] };
  }
  return null;
}

export function isSelector(text: string): boolean {
  // Loaded here, because every command loads this file and few are given a selector.
  const { compile }: typeof import('css-select') = createRequire(import.meta.url)('css-select');
  const { value: css } = splitSite(text);
  try {
    compile(css);
  } catch {
    return false;
  }
  // The library lets a selector be empty, or begin or end with a combinator. A browser does not.
  return !/^$|^[>+~]|(?<!\\)[>+~]$/.test(css);
}
