import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { workspace } from './corpus.ts';
import { byRequest } from './site.ts';

/** Resolves every name to loopback: to `addresses[name]`, which may be a function, or else to 127.0.0.1. */
export function loopbackLookup(addresses = {}) {
  return (name, _options, callback) => {
    const entry = addresses[name] ?? '127.0.0.1';
    const found = [typeof entry === 'function' ? entry() : entry].flat().map((address) => ({ address, family: 4 }));
    process.nextTick(callback, null, found);
  };
}

/** A clock that stands still, and jumps over every wait. `timeOf` is what it showed when a request arrived. */
export function jumpingClock() {
  const start = Date.UTC(2030, 0, 1);
  const jumps = [{ at: 0, to: start }];
  const now = () => jumps.at(-1).to;
  const advance = (milliseconds) => jumps.push({ at: performance.now(), to: now() + milliseconds });
  return {
    now,
    advance,
    async sleep(milliseconds, signal) {
      const until = now() + milliseconds;
      await setImmediate(undefined, { signal });
      if (until > now()) advance(until - now());
    },
    timeOf: (request) => jumps.findLast(({ at }) => at <= request.at).to - start,
  };
}

/** A workspace whose crawls stop after the crawl stage, resolve names to loopback, and wait for nothing. */
export function crawlSpace() {
  const space = workspace();
  const clock = jumpingClock();
  const short = (url, site) => (site && url.startsWith(`${site.origin}/`) ? url.slice(site.origin.length) : url);
  const fates = (site) =>
    Object.fromEntries(space.pages().map(({ url, status, reason }) => [short(url, site), reason ?? status]));
  return {
    ...space,
    clock,
    crawl: (urls, options = {}, request = {}) =>
      space.crawl(urls, { until: 'crawl', ...options }, { clock, lookup: loopbackLookup(), ...request }),
    /** Each known URL, by its path if it is on `site`, with `fetched` or the reason why not. */
    fates,
    fetched: (site) =>
      Object.entries(fates(site))
        .flatMap(([url, fate]) => (fate === 'fetched' ? url : []))
        .sort(),
    entry: (url) => space.pages().find((page) => page.url === url),
    attempts(url) {
      const database = new DatabaseSync(join(space.corpus, 'state.db'));
      try {
        return database.prepare('select * from attempts where url = ? order by number').all(url);
      } finally {
        database.close();
      }
    },
  };
}

export const numbered = (count, prefix = '/p') => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** A handler that gives each answer in turn, and the last one from then on. */
export function inTurn(...answers) {
  return (request, response) => {
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    return (typeof answer === 'function' ? answer : byRequest(() => answer))(request, response);
  };
}

/** A handler that makes its page from the path and query. */
export const pageFor = (make) => byRequest(({ url }) => make(url));

export const hangUp = (request) => request.socket.destroy();
export const neverAnswer = () => {};
