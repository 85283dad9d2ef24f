/** By lower-case name. */
export type Headers = Record<string, string>;

/** A comma means something else in these, so their lines stay apart, with a line feed between them. */
const BY_LINE = new Set(['set-cookie', 'x-robots-tag']);
/** These hold one value. Of several lines the first counts. */
const SINGLE = new Set(['content-length', 'etag', 'last-modified', 'location', 'refresh', 'retry-after']);

/** Adds a header line to those before it. */
export function addHeader(headers: Headers, name: string, value: string): void {
  if (!Object.hasOwn(headers, name)) headers[name] = value;
  else if (name === 'content-type') headers[name] = laterType(headers[name], value);
  else if (!SINGLE.has(name)) headers[name] += (BY_LINE.has(name) ? '\n' : ', ') + value;
}

/** As in the Fetch standard, the last Content-Type counts, and the same type again does not take a charset away. */
function laterType(earlier: string, later: string): string {
  return later.includes('/') && !earlier.toLowerCase().startsWith(later.toLowerCase()) ? later : earlier;
}

/** The reverse of `addHeader`. */
export function headerLines(headers: Headers): [name: string, value: string][] {
  return Object.entries(headers).flatMap(([name, joined]) =>
    joined.split('\n').map((value): [string, string] => [name, value]),
  );
}

/** Headers are read as Latin-1. Servers that put other characters in a URL mean those very bytes. */
export function escapeHighBytes(text: string): string {
  return text.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** The targets of a Link header (RFC 8288), each with its `rel`. */
export function linksInHeader(header = ''): { href: string; rel: string }[] {
  const links = header.matchAll(/<([^<>]*)>((?:[^",<]|"[^"]*")*)/g);
  return [...links].flatMap(([, href, parameters]) => {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|'?([\w-]+))/i.exec(parameters) ?? [];
    // With an anchor, the link is about another page.
    return /;\s*anchor\s*=/i.test(parameters) ? [] : { href: escapeHighBytes(href.trim()), rel: quoted ?? bare ?? '' };
  });
}
