import { posix } from 'node:path';

/** Makes a link's address absolute, or gives null for one that a reader should not be sent to. */
export type Resolver = (href: string) => string | null;

const SAFE_SCHEME = /^(https?|ftp|mailto|tel):/;

function parse(href: string, base?: string): string | null {
  try {
    return new URL(href, base).href;
  } catch {
    return null;
  }
}

/** A local page is named by a relative path, which `URL` would root at `/`. */
function besideFile(href: string, url: string): string {
  const [, path, rest] = /^([^?#]*)(.*)$/s.exec(href) as RegExpExecArray;
  const own = url.slice('file:'.length).replace(/[?#].*/s, '');
  return `file:${path === '' ? own : posix.join(posix.dirname(own), path)}${rest}`;
}

export function resolverFor(url: string, baseHref: string | null): Resolver {
  const declared = baseHref === null ? null : parse(baseHref, url);
  const base = declared && SAFE_SCHEME.test(declared) ? declared : url;
  const isLocal = base.startsWith('file:');
  return (written) => {
    const href = written.trim();
    const absolute = parse(isLocal && href.startsWith('//') ? `https:${href}` : href, base);
    if (absolute === null || SAFE_SCHEME.test(absolute)) return absolute;
    if (!isLocal || !absolute.startsWith('file:') || /^file:/i.test(href)) return null;
    return base.startsWith('file:/') || href.startsWith('/') ? absolute : besideFile(href, base);
  };
}
