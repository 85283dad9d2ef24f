import { posix } from 'node:path';

/** Makes a link's URL absolute. Returns null if it is invalid or has an unsafe scheme, such as `javascript:`. */
export type Resolver = (href: string) => string | null;

const SAFE_SCHEME = /^(https?|ftp|mailto|tel):/;

function parse(href: string, base?: string): string | null {
  try {
    return new URL(href, base).href;
  } catch {
    return null;
  }
}

/** Resolves a link on a local page whose `file:` URL has a relative path, which `URL` would make start at `/`. */
function resolveRelativeFile(href: string, url: string): string {
  const [, path, rest] = /^([^?#]*)(.*)$/s.exec(href) as RegExpExecArray;
  const own = url.slice('file:'.length).replace(/[?#].*/s, '');
  return `file:${path === '' ? own : posix.join(posix.dirname(own), path)}${rest}`;
}

/** Null under `--links text`. */
export function resolverFor(url: string, baseHref: string | null, links = 'keep'): Resolver | null {
  if (links === 'text') return null;
  const declared = baseHref === null ? null : parse(baseHref, url);
  const base = declared && SAFE_SCHEME.test(declared) ? declared : url;
  const isLocal = base.startsWith('file:');
  return (written) => {
    const href = written.trim();
    const absolute = parse(isLocal && href.startsWith('//') ? `https:${href}` : href, base);
    if (absolute === null || SAFE_SCHEME.test(absolute)) return absolute;
    if (!isLocal || !absolute.startsWith('file:') || /^file:/i.test(href)) return null;
    return base.startsWith('file:/') || href.startsWith('/') ? absolute : resolveRelativeFile(href, base);
  };
}
