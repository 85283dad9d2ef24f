import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { Cookie, CookieJar } from 'tough-cookie';
import { registeredDomain } from '../../corpus/urls/suffixes.ts';
import type { SavedCookie } from '../../options/cookies-file.ts';

/** The first two are as in Chromium. Past the third, the jar that was used longest ago starts over. */
const LIMITS = { cookieBytes: 4096, cookiesOfSite: 180, allBytes: 64 * 2 ** 20 };
const JAR_BYTES = 2048;

/** Most runs meet no cookie, and need not load it. */
const toughCookie = (): typeof import('tough-cookie') => createRequire(import.meta.url)('tough-cookie');

interface Site {
  jar: CookieJar;
  /** What the site has set, oldest first. */
  received: Map<string, Cookie>;
}

export function isSentTo({ host, withSubdomains }: SavedCookie, hostname: string): boolean {
  return hostname === host || (withSubdomains && hostname.endsWith(`.${host}`));
}

/** Joins Cookie headers. A name in an earlier one hides it in the later ones. */
export function mergeCookies(...headers: (string | undefined)[]): string {
  const nameOf = (pair: string): string => pair.split('=', 1)[0];
  const pairs: string[] = [];
  for (const header of headers) {
    const taken = new Set(pairs.map(nameOf));
    pairs.push(...(header ?? '').split(/;\s*/).filter((pair) => pair && !taken.has(nameOf(pair))));
  }
  return pairs.join('; ');
}

/** The cookies of one run, or of one read: a jar in memory for each registered domain. Each starts with `--cookies`. */
export class Cookies {
  readonly #login: readonly SavedCookie[];
  readonly #sites = new LRUCache<string, Site>({
    maxSize: LIMITS.allBytes,
    sizeCalculation: ({ received }) =>
      [...received.values()].reduce((sum, { key, value }) => sum + key.length + value.length + 256, JAR_BYTES),
  });

  constructor(login: readonly SavedCookie[]) {
    this.#login = login;
  }

  /** The Cookie header for a URL. It is empty if there are none. */
  headerFor(url: string): string {
    if (this.#sites.size + this.#login.length === 0) return '';
    return this.#siteOf(url).jar.getCookieStringSync(url);
  }

  /** Takes the Set-Cookie lines of a response. */
  keep(url: string, lines: string | undefined): void {
    if (!lines) return;
    const { jar, received } = this.#siteOf(url);
    for (const line of lines.split('\n').slice(-LIMITS.cookiesOfSite)) {
      const fits = line.split(';', 1)[0].length <= LIMITS.cookieBytes;
      const cookie = fits && jar.setCookieSync(line, url, { ignoreError: true });
      if (cookie) received.set(`${cookie.domain};${cookie.path};${cookie.key}`, cookie);
    }
    for (const [name, { domain, path, key }] of [...received].slice(0, -LIMITS.cookiesOfSite)) {
      received.delete(name);
      void jar.store.removeCookie(domain, path, key);
    }
    this.#sites.set(registeredDomain(new URL(url).hostname), { jar, received });
  }

  #siteOf(url: string): Site {
    const domain = registeredDomain(new URL(url).hostname);
    const known = this.#sites.get(domain);
    if (known) return known;
    const { Cookie, CookieJar } = toughCookie();
    // A cookie for a public suffix does no harm, since it cannot leave its jar. The check would refuse addresses too.
    const jar = new CookieJar(null, { looseMode: true, rejectPublicSuffixes: false, allowSecureOnLocal: false });
    for (const { host, withSubdomains, expires, ...saved } of this.#login) {
      if (host !== domain && !host.endsWith(`.${domain}`)) continue;
      const cookie = new Cookie({ ...saved, domain: withSubdomains ? host : null });
      if (expires !== null) cookie.setExpires(new Date(expires));
      jar.setCookieSync(cookie, `https://${host}/`, { ignoreError: true });
    }
    const site = { jar, received: new Map() };
    this.#sites.set(domain, site);
    return site;
  }
}
