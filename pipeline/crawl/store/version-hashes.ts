import { isCanonical } from '../../corpus/parsing/canonical.ts';
import { sha256 } from '../../corpus/records/document.ts';
import { type Headers, linksInHeader, rslLinksInHeader } from '../../corpus/records/headers.ts';
import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { Validators } from '../state/lifecycle.ts';

/** The headers that say what may be done with a page. */
const POLICY_HEADERS = /^(content-(signal|usage)|x-robots-tag|tdm-.*)$/;

/** The headers that extraction reads. Others change with every response. */
const isContentHeader = (name: string): boolean => /^content-(type|language)$/.test(name) || POLICY_HEADERS.test(name);

function policyHeadersOf(headers: Headers): [string, string][] {
  const policy = Object.entries(headers).filter(([name]) => POLICY_HEADERS.test(name));
  const licenses = rslLinksInHeader(headers.link).map((href) => `<${href}>; rel="license"; type="application/rsl+xml"`);
  return licenses.length > 0 ? [...policy, ['link', licenses.join(', ')]] : policy;
}

export function bodyHash({
  kind,
  headers,
  body,
  origin,
}: Pick<RawPage, 'kind' | 'headers' | 'body' | 'origin'>): string {
  const relevant = Object.entries(headers).filter(([name]) => isContentHeader(name));
  // A Link header also names scripts and fonts, which change with every release of the site.
  if (headers.link) {
    for (const { href, rel } of linksInHeader(headers.link)) if (isCanonical(rel)) relevant.push(['canonical', href]);
    for (const href of rslLinksInHeader(headers.link)) relevant.push(['license', href]);
  }
  if (origin) relevant.push(['origin', origin]);
  return sha256(`${kind} ${relevant.sort()} ${sha256(body)}`).slice(0, 32);
}

export function validatorsOf(headers: Headers): Validators {
  const policy = policyHeadersOf(headers);
  return {
    etag: headers.etag ?? null,
    last_modified: headers['last-modified'] ?? null,
    policy_headers: policy.length > 0 ? JSON.stringify(Object.fromEntries(policy)) : null,
  };
}

/** The policy headers of a 304 that the stored version lacks or has otherwise. They count: RFC 9111, 4.3.4. */
export function newPolicyHeaders({ policy_headers }: Validators, headers: Headers): Headers | null {
  const stored: Headers = JSON.parse(policy_headers ?? '{}');
  const differing = policyHeadersOf(headers).filter(([name, value]) => stored[name] !== value);
  return differing.length > 0 ? Object.fromEntries(differing) : null;
}
