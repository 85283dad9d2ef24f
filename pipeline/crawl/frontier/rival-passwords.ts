// Even a digest would give a password away, so addresses that differ only in one have the same URL. Only one of them is
// fetched, and nothing proves that the others show the same.

import { LRUCache } from 'lru-cache';
import { upTo } from '../../corpus/recent.ts';
import type { Run } from '../../corpus/run/context.ts';
import { differInPassword } from '../../corpus/urls/credentials.ts';
import type { PageRow } from '../state/schema.ts';
import type { CrawlPass, Link } from './merge-link.ts';

const [REMEMBERED_URLS, NAMED_URLS] = [10_000, 10];

/** Gives a function that is shown each link with its page, and tells of a page that is given two passwords in one run. */
export function watchPasswords({ emit }: Run, pass: CrawlPass): (link: Link, known: PageRow | undefined) => void {
  const addresses = new LRUCache<string, string>(upTo(REMEMBERED_URLS));
  const named = new Set<string>();
  return ({ url, address, fresh }, known) => {
    if (address === null || !fresh || named.has(url) || named.size === NAMED_URLS) return;
    // A password of an earlier night may only have been replaced since.
    const isCurrent = known?.found_run === pass.number || known?.seed === url;
    const other = addresses.get(url) ?? (isCurrent ? known?.address : null);
    addresses.set(url, address);
    if (!other || !differInPassword(address, other)) return;
    named.add(url);
    const message = `Links give ${url} different passwords, and only one is fetched. If they show different pages, crawl each into a corpus of its own.`;
    emit({ type: 'notice', code: 'rival-passwords', message });
  };
}
