/** So that a command stays readable. A shorter start only takes in more pages. */
const MAX_PATH = 200;

/**
 * A value for `--select` that applies `css` to the URLs of one host from `first` to `last` in sorted order, and to as few
 * others as the option can say. A file on disk has no site to name.
 */
export function selectFor(css: string, first: string, last = first): string {
  if (!/^https?:\/\//.test(first)) return css;
  const [one, other] = [new URL(first), new URL(last)];
  if (one.origin !== other.origin) return `${one.host}=${css}`;
  let path = one.pathname.split('=', 1)[0].slice(0, MAX_PATH);
  while (path !== '/' && !(path.endsWith('/') ? other.pathname.startsWith(path) : other.pathname === path))
    path = path.replace(/[^/]*\/?$/, '');
  return `${one.origin}${path}=${css}`;
}
