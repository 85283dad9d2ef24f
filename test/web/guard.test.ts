import { describe, expect, test } from 'vitest';
import { classifyAddress } from '../../pipeline/web/client/guard.ts';
import { crawlSpace, loopbackLookup } from '../support/crawling.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

describe('classifying, with no socket', () => {
  test.each(
    `127.0.0.1 127.255.255.254 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1 100.127.255.255
    224.0.0.1 239.255.255.255 240.0.0.1 255.255.255.255 0.0.0.0 0.1.2.3 192.0.0.1 192.0.2.1 198.18.0.1 198.51.100.1
    203.0.113.1 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1 2001:db8::1 2001::1 100::1 ::7f00:1
    ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:11.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1::1`.split(
      /\s+/,
    ),
  )('%s is blocked', (address) => expect(classifyAddress(address, [])).toBe('blocked'));

  test.each(['11.0.0.1', '172.15.255.255', '172.32.0.1', '100.128.0.1', '223.255.255.1', '2a00::1'])(
    '%s is public',
    (address) => expect(classifyAddress(address, [])).toBe('public'),
  );

  test.each([
    ['10.1.2.3', '10.0.0.0/8', 'allowed'],
    ['10.1.2.3', '10.1.2.3', 'allowed'],
    ['10.1.2.4', '10.1.2.3', 'blocked'],
    ['::ffff:10.1.2.3', '10.0.0.0/8', 'allowed'],
    ['64:ff9b::a01:203', '10.0.0.0/8', 'blocked'],
    ['::1', '127.0.0.0/8', 'blocked'],
    ['::1', '::1', 'allowed'],
  ])('%s with --allow-net %s is %s', (address, range, expected) => {
    expect(classifyAddress(address, [range])).toBe(expected);
  });
});

describe('dialling', () => {
  const ALLOW = { allowNet: ['127.0.0.2/32'] };
  const BLOCKED = { reason: 'blocked-address', detail: expect.stringContaining('--allow-net 127.0.0.3/32') };
  const SPELLINGS = ['127.0.0.3', '2130706435', '0177.0.0.3', '0x7f.0.0.3', '127.3', '[::ffff:127.0.0.3]'];
  const HOSTS = [...SPELLINGS, 'inner.test', 'mixed.test'];
  const lookup = loopbackLookup({ 'inner.test': '127.0.0.3', 'mixed.test': ['127.0.0.2', '127.0.0.3'] });

  /** On one port, so that a name may lead to either. */
  async function twoSites() {
    const open = await serveSite({ '/': page('open') }, { host: '127.0.0.2' });
    const closed = await serveSite({ '*': page('closed') }, { host: '127.0.0.3', port: open.port });
    return { open, closed, space: crawlSpace() };
  }

  test.each(['http', 'https'])('no spelling of a blocked host is dialled over %s', async (scheme) => {
    const { open, closed, space } = await twoSites();
    const seeds = HOSTS.map((host, at) => `${scheme}://${host}:${closed.port}/${at}`);
    const { problems } = await space.crawl(seeds, { ...ALLOW, retries: 2 }, { lookup });
    expect(space.pages()).toMatchObject(HOSTS.map(() => BLOCKED));
    expect(problems).toEqual([expect.stringContaining('--allow-net')]);
    expect([open.connections, closed.connections]).toEqual([0, 0]);
  });

  test('nor after a redirect', async () => {
    const { open, closed, space } = await twoSites();
    for (const [at, host] of HOSTS.entries()) open.routes[`/${at}`] = redirect(`http://${host}:${closed.port}/${at}`);
    await space.crawl(
      HOSTS.map((_, at) => open.url(`/${at}`)),
      ALLOW,
      { lookup },
    );
    expect(space.pages().filter(({ reason }) => reason !== 'redirect')).toMatchObject(HOSTS.map(() => BLOCKED));
    expect(closed.connections).toBe(0);
  });

  test('a name that resolves differently the second time', async () => {
    const { open, closed, space } = await twoSites();
    open.routes['/robots.txt'] = { headers: { connection: 'close' } };
    let asked = 0;
    const shifting = loopbackLookup({ 'shift.test': () => (asked++ === 0 ? '127.0.0.2' : '127.0.0.3') });
    await space.crawl(`http://shift.test:${open.port}/`, ALLOW, { lookup: shifting });
    expect(space.pages()).toMatchObject([BLOCKED]);
    expect([open.connections, closed.connections]).toEqual([1, 0]);
  });

  test('a robots.txt that redirects to a blocked address', async () => {
    const { open, closed, space } = await twoSites();
    open.routes['/robots.txt'] = redirect(closed.url('/robots.txt'));
    await space.crawl(open.url(), ALLOW);
    expect(space.pages()).toMatchObject([BLOCKED]);
    expect(closed.connections).toBe(0);
  });

  test('a sitemap on a blocked address, or of another scheme', async () => {
    const { open, closed, space } = await twoSites();
    open.routes['/robots.txt'] = `Sitemap: ${closed.url('/map.xml')}\nSitemap: file:///map.xml`;
    await space.crawl(open.url(), { ...ALLOW, sitemaps: true });
    expect(space.fates(open)).toEqual({
      '/': 'fetched',
      '/llms.txt': 'gone',
      [closed.url('/map.xml')]: 'blocked-address',
    });
    expect(closed.connections).toBe(0);
  });

  test('loopback is blocked by default, and the advice works at once', async () => {
    const { open, space } = await twoSites();
    const { problems } = await space.crawl(open.url(), { allowNet: [] });
    expect(open.connections).toBe(0);
    await space.crawl([], { allowNet: [/--allow-net ([\d.]+\/32)/.exec(problems[0])[1]] });
    expect(space.fetched(open)).toEqual(['/']);
  });
});
