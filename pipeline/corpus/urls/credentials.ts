/// <reference lib="es2024.string" />

// An address is what is sent to a site. A page's URL is that address without its credentials, and only that is published.

import { hash } from 'node:crypto';
import { unescape as decode } from 'node:querystring';
import { type Parameter, secretIn, signatureIn } from './credential-parameters.ts';

const REDACTED = /^redacted(?:-[\da-f]{12})?$/;
/** An address may carry another, as a login page carries the one to return to. */
const DEEPEST_NESTING = 3;

interface Redaction {
  /** What stands for a key. */
  label(key: string): string;
  /** Whether a value is only an example of a credential. */
  isExample(value: string): boolean;
  keepsPasswords?: boolean;
}

/** A JSON Web Token that is issued anew differs only in its times and its signature. */
function lastingPartOf(key: string): string {
  const [, payload] = /^eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]+$/.exec(key) ?? [];
  if (!payload) return key;
  const claims = Buffer.from(payload, 'base64url').toString();
  return claims.replace(/"(?:iat|exp|nbf)":\s*\d+/g, '');
}

/** A key may choose what a page shows, so a digest keeps two such pages apart. */
const OF_A_PAGE: Redaction = {
  label: (key) => `redacted-${hash('sha256', lastingPartOf(key)).slice(0, 12)}`,
  isExample: () => false,
};
const WITH_PASSWORDS: Redaction = { ...OF_A_PAGE, keepsPasswords: true };
/** Without a digest, a link whose token is new each day leaves the text as it was. */
const OF_A_LINK: Redaction = { label: () => 'redacted', isExample: () => false };
const EXAMPLE =
  /^(?:[<{[$%*…]|\.\.\.|your|insert|replace|xxx)|example|^(?:my|the|demo)?[_-]?(?:api|access|auth|client)?[_-]?(?:key|token|secret|pass(?:word|wd)?|pwd)(?:[_-]?here)?$/i;
/** A manual must still show how to pass a key. */
const OF_PROSE: Redaction = { ...OF_A_LINK, isExample: (value) => EXAMPLE.test(value) };

function parameterOf(written: string): Parameter {
  const at = written.includes('=') ? written.indexOf('=') : written.length;
  // A fragment may hold a route with a query of its own, and Markdown may escape an underscore.
  const name = decode(written.slice(0, at)).replace(/^.*\?|\\/gs, '');
  return { name: name.toLowerCase(), value: decode(written.slice(at + 1)) };
}

/** `part` is a query or a fragment, with its `?` or `#`. What is no credential keeps its spelling. */
function redactParameters(part: string, redaction: Redaction, depth: number): string {
  if (!part.includes('=')) return part;
  const separator = part.includes('&amp;') ? '&amp;' : '&';
  const written = part.slice(1).split(/&(?:amp;)?/);
  const parameters = written.map(parameterOf);
  const isSigning = signatureIn(parameters);
  if (parameters.some((parameter) => isSigning(parameter) && redaction.isExample(parameter.value))) return part;

  const kept = parameters.flatMap((parameter, at) => {
    if (isSigning(parameter)) return [];
    const { value } = parameter;
    const withValue = (other: string): string => written[at].replace(/=.*/s, () => `=${other}`);
    const secret = REDACTED.test(value) || redaction.isExample(value) ? null : secretIn(parameter);
    if (secret === 'password' && redaction.keepsPasswords) return written[at];
    // A password could be guessed from its digest.
    if (secret) return withValue(secret === 'password' ? 'redacted' : redaction.label(value));
    const inner = depth < DEEPEST_NESTING ? redact(value, redaction, depth + 1) : value;
    return inner === value ? written[at] : withValue(encodeURIComponent(inner.toWellFormed()));
  });
  if (kept.length === written.length && kept.every((one, at) => one === written[at])) return part;
  return kept.length === 0 ? '' : part[0] + kept.join(separator);
}

export function withoutLogin(address: string): string {
  return address.includes('@') ? address.replace(/^([a-z][a-z\d+.-]*:\/\/)[^/?#]*@/i, '$1') : address;
}

/** A Java server writes the session's id into the path of each link. */
function redactPathSession(text: string, { label, isExample }: Redaction): string {
  if (!text.includes(';')) return text;
  return text.replace(/(;jsessionid=)([\w!-]+(?:\.[\w!-]+)?)/gi, (whole, name, id) =>
    REDACTED.test(id) || isExample(id) ? whole : name + label(id),
  );
}

function redact(address: string, redaction: Redaction, depth = 0): string {
  return redactPathSession(withoutLogin(address), redaction).replace(/\?[^#]*|#.*/gs, (part) =>
    redactParameters(part, redaction, depth),
  );
}

/**
 * The URL under which the page at an address is known: without a login or a signature, and with `redacted-` and a
 * digest in place of each key. It gives such a URL back unchanged.
 */
export function publishedUrl(address: string): string {
  return redact(address, OF_A_PAGE);
}

/** Whether two addresses of one page give it different passwords. It may show something else for each. */
export function differInPassword(a: string, b: string): boolean {
  return a !== b && redact(a, WITH_PASSWORDS) !== redact(b, WITH_PASSWORDS);
}

/** What a page's row keeps of an address: nothing, if its URL says it all. */
export function secretAddress(address: string): string | null {
  return publishedUrl(address) === address ? null : address;
}

/** Whether an address holds a password, which is short enough to be guessed from any quick hash of it. */
export function hasPassword(address: string): boolean {
  return withoutLogin(address) !== address || /=redacted(?:&|$)/.test(publishedUrl(address));
}

/** The `Authorization` header for an address's `user:password@`, if it has one (RFC 7617). */
export function loginHeader(address: string): { authorization?: string } {
  if (withoutLogin(address) === address) return {};
  const { username, password } = new URL(address);
  return { authorization: `Basic ${Buffer.from(`${decode(username)}:${decode(password)}`).toString('base64')}` };
}

const LOGIN_IN_TEXT = /(\]\(<?)?\b([a-z][a-z\d+]{1,23}:\/\/)([^\s/?#"<>`()[\]]{1,1024})@/gi;
/** From a `?` or `#` to the end of its address. Brackets belong to the address only in pairs. */
const QUERY_IN_TEXT =
  /[?#](?:\\\S|\([^\s()?]{0,256}\)|\[[^\s[\]?]{0,256}\](?!\()|'(?![,;)}+.])|[^\s"'<>`|()[\]\\]){3,8192}/g;
/** What may follow an address in a sentence. Too many passwords end in `!` for that to be among them. */
const PUNCTUATION = ".,;:?'*}";
/** A user's name alone is no secret, unless it is long enough to be a token. */
const SHORTEST_TOKEN = 16;

function withoutLogins(text: string): string {
  return text.replace(LOGIN_IN_TEXT, (whole, link = '', scheme: string, login: string) => {
    const secret = login.includes(':') ? login.slice(login.indexOf(':') + 1) || login : null;
    const isSecret =
      (secret !== null || (login.length >= SHORTEST_TOKEN && /^http/i.test(scheme))) &&
      !OF_PROSE.isExample(secret ?? login);
    return link || isSecret ? link + scheme : whole;
  });
}

/** Plain text or Markdown, without the credentials of the addresses in it. Each line stays a line. */
export function withoutCredentials(source: string): string {
  const bare = source.includes('@') ? withoutLogins(source) : source;
  if (!bare.includes('=')) return bare;
  const text = redactPathSession(bare, OF_PROSE);
  let done = 0;
  return text.replace(QUERY_IN_TEXT, (found: string, at: number) => {
    let start = at;
    while (start > done && text.charCodeAt(start - 1) > 32) start--;
    done = at + found.length;
    const before = text.slice(start, at + Math.max(0, found.lastIndexOf('?')));
    const isLink = before.includes('](') || /\b(?:href|src)=/.test(before);
    if (!isLink && !/[/.]/.test(before)) return found;
    let end = found.length;
    while (end > 1 && PUNCTUATION.includes(found[end - 1])) end--;
    return redact(found.slice(0, end), isLink ? OF_A_LINK : OF_PROSE) + found.slice(end);
  });
}
