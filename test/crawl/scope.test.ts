import { describe, expect, test } from 'vitest';
import { crawlSpace, inTurn, numbered, pageFor } from '../support/crawling.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const anyPage = pageFor((path) => page(path));

async function crawled(routes, options = {}, seed = '/') {
  const site = await serveSite(routes);
  const space = crawlSpace();
  const result = await space.crawl(site.url(seed), options);
  return { site, space, result, fates: space.fates(site) };
}

describe('URLs', () => {
  test('are parsed as browsers do, without fragments and tracking', async () => {
    const links = ['/a', '/a/', '/a#top', '/x/../a', ' /a\n', '\\a', '/a?utm_source=x&gclid=1&fbclid=2'];
    const kept = ['/q?b=2&amp;utm_id=1&amp;a=1', '/q?a=1&amp;b=2', '/q?c=&amp;amp;', '/100%', '/é b'];
    const { site } = await crawled({ '/': page('home', [...links, ...kept]), '*': anyPage });
    expect(site.pages().sort()).toEqual(
      ['/', '/a', '/a/', '/q?b=2&a=1', '/q?a=1&b=2', '/q?c=&amp;', '/100%', '/%C3%A9%20b'].sort(),
    );
  });

  test('resolve against <base>, or else the final URL', async () => {
    const { site } = await crawled({
      '/': page('home', ['/foo/bar', '/old']),
      '/foo/bar': page('bar', ['page.php'], { head: '<base href="/">' }),
      '/old': redirect('/new/index'),
      '/new/index': page('new', ['next']),
    });
    expect(site.pages().sort()).toEqual(['/', '/foo/bar', '/new/index', '/new/next', '/old', '/page.php']);
  });

  test('of other schemes are neither fetched nor listed', async () => {
    const links = ['file:///notes.txt', 'ftp://127.0.0.1/x', 'mailto:desk@site.test', 'javascript:void(0)', 'data:,x'];
    const { fates } = await crawled({ '/': page('home', [...links, '/r']), '/r': redirect('file:///notes.txt') });
    expect(fates).toEqual({ '/': 'fetched', '/r': 'out-of-scope' });
  });

  test('linked from many pages in flight are fetched once', async () => {
    const paths = numbered(12);
    const site = await serveSite({ '*': pageFor((path) => page(path, [...paths, '/'])) }, { latency: 5 });
    await crawlSpace().crawl(site.url());
    expect(site.pages().sort()).toEqual(['/', ...paths].sort());
  });
});

describe('depth', () => {
  test.each([0, 1, 2])('%i fetches that many hops, and names the flag for the rest', async (depth) => {
    const chain = { '*': pageFor((path) => page(path, [`${path}x`])) };
    const { site, fates, result } = await crawled(chain, { depth });
    expect(site.pages()).toHaveLength(depth + 1);
    expect(fates[`/${'x'.repeat(depth + 1)}`]).toBe('not-reached');
    expect(result.notices).toEqual([expect.stringContaining(`--depth ${depth + 1}`)]);
  });

  test('is the shortest path, also when that answers last', async () => {
    let release = () => {};
    const { site, space } = await crawled(
      {
        '/': page('home', ['/slow', '/long1']),
        '/slow': (request, response) => {
          release = () => inTurn(page('slow', ['/meet']))(request, response);
        },
        '/long1': page('long1', ['/long2']),
        '/long2': page('long2', ['/meet']),
        '/meet': page('meet', ['/after']),
        '/after': (request, response) => {
          inTurn(page('after', ['/last']))(request, response);
          setTimeout(release, 50);
        },
        '/last': page('last', ['/beyond']),
      },
      { depth: 4 },
    );
    const depths = ['/meet', '/after', '/last'].map((path) => space.entry(site.url(path)));
    expect(depths).toMatchObject([2, 3, 4].map((depth) => ({ depth, first_depth: depth, status: 'fetched' })));
    expect(space.fates(site)['/beyond']).toBe('not-reached');
    expect(new Set(site.pages()).size).toBe(site.pages().length);
  });
});

describe('--scope', () => {
  test.each([
    ['host', ['www.site.test/docs/a', 'www.site.test/docs-old/a']],
    ['domain', ['www.site.test/docs/a', 'www.site.test/docs-old/a', 'site.test/docs/a', 'blog.site.test/docs/a']],
    ['prefix', ['www.site.test/docs/a']],
  ])('%s', async (scope, expected) => {
    const site = await serveSite({ '*': anyPage });
    const at = (place) => `http://${place.replace('/', `:${site.port}/`)}`;
    const hosts = ['www.site.test', 'site.test', 'blog.site.test', 'othersite.test', 'www.site.test.other.test'];
    const links = [...hosts.map((host) => `${host}/docs/a`), 'www.site.test/docs-old/a'];
    site.routes['/docs/index'] = page('home', links.map(at));
    const space = crawlSpace();
    await space.crawl(at('www.site.test/docs/index'), { scope });
    expect(Object.keys(space.fates()).sort()).toEqual(['www.site.test/docs/index', ...expected].map(at).sort());
    expect(site.pages()).toHaveLength(expected.length + 1);
  });

  test('domain does not spread from www to a whole public suffix', async () => {
    const site = await serveSite();
    site.routes['/'] = page('home', [`http://stranger.github.io:${site.port}/x`]);
    await crawlSpace().crawl(`http://www.github.io:${site.port}/`, { scope: 'domain' });
    expect(site.pages()).toEqual(['/']);
  });

  test('prefix takes the folder that a seed redirects to', async () => {
    const routes = { '/docs': redirect('/docs/'), '/docs/': page('docs', ['a', '/blog']), '*': anyPage };
    const { site } = await crawled(routes, { scope: 'prefix' }, '/docs');
    expect(site.pages()).toEqual(['/docs', '/docs/', '/docs/a']);
  });
});

describe('redirects', () => {
  test('of a link to another site are not followed', async () => {
    const other = await serveSite({ '*': anyPage }, { host: '127.0.0.2' });
    const { fates } = await crawled({ '/': page('home', ['/out', other.url('/x')]), '/out': redirect(other.url()) });
    expect(fates).toEqual({ '/': 'fetched', '/out': 'out-of-scope' });
    expect(other.connections).toBe(0);
  });

  test('of a seed bring in the host where they end, and no other', async () => {
    const [hop, end] = [await serveSite({}, { host: '127.0.0.2' }), await serveSite({}, { host: '127.0.0.3' })];
    hop.routes['/'] = redirect(end.url());
    Object.assign(end.routes, { '/': page('end', ['/a', hop.url('/b')]), '/a': page('a') });
    const { site, space } = await crawled({ '/': redirect(hop.url()) });
    expect(space.fetched(end)).toEqual(['/', '/a']);
    expect(hop.pages()).toEqual(['/']);
    expect(space.entry(end.url())).toMatchObject({ depth: 0, requested_url: site.url() });
  });

  test('of two seeds through one page bring in only the host where they end', async () => {
    const [hop, end] = [await serveSite({}, { host: '127.0.0.2' }), await serveSite({}, { host: '127.0.0.3' })];
    hop.routes['/'] = redirect(end.url());
    end.routes['/'] = page('end', [hop.url('/b')]);
    const site = await serveSite({ '/1': redirect(hop.url()), '/2': redirect(hop.url()) });
    const space = crawlSpace();
    await space.crawl([site.url('/1'), site.url('/2')]);
    await space.crawl([], { depth: 3 });
    expect(space.fetched()).toEqual([end.url()]);
    expect(hop.pages()).toEqual(['/']);
  });

  test('of every kind to one page give one page', async () => {
    const refresh = page('wait', [], { head: '<meta http-equiv="Refresh" content="0; URL=\'/end\'">' });
    const routes = Object.fromEntries([301, 302, 303, 307, 308].map((code) => [`/${code}`, redirect('/end', code)]));
    const sources = [...Object.keys(routes), '/meta'];
    const { site, fates } = await crawled({ ...routes, '/': page('home', sources), '/meta': refresh, '*': anyPage });
    expect(sources.map((path) => fates[path])).toEqual(sources.map(() => 'redirect'));
    expect(site.pages().filter((path) => path === '/end')).toHaveLength(1);
  });

  test('in a loop end', async () => {
    const loops = { '/a': redirect('/b'), '/b': redirect('/a'), '/self': redirect('/self') };
    const { site, fates } = await crawled({ '/': page('home', ['/a', '/self']), ...loops });
    expect(fates).toEqual({ '/': 'fetched', '/a': 'redirect', '/b': 'redirect', '/self': 'redirect' });
    expect(site.pages()).toHaveLength(4);
  });

  test('are followed ten times, and the limit is named', async () => {
    const chain = (name, length) => numbered(length, name).map((path, at) => [path, redirect(`${name}${at + 1}`)]);
    const routes = Object.fromEntries([...chain('/ok', 10), ...chain('/far', 11)]);
    const { site, space, fates } = await crawled({ '/': page('home', ['/ok0', '/far0']), ...routes, '*': anyPage });
    expect(fates['/ok10']).toBe('fetched');
    expect(space.entry(site.url('/far11')).detail).toMatch(/limit of 10 redirects/);
    expect(site.pages()).not.toContain('/far11');
  });

  test('to a disallowed or pruned path are not fetched', async () => {
    const routes = { '/': page('home', ['/a', '/b']), '/a': redirect('/private'), '/b': redirect('/cut') };
    const robots = { '/robots.txt': 'User-agent: *\nDisallow: /private' };
    const { site, fates } = await crawled({ ...routes, ...robots }, { prune: ['/cut'] });
    expect(fates).toMatchObject({ '/private': 'robots', '/cut': 'pruned' });
    expect(site.pages().sort()).toEqual(['/', '/a', '/b']);
  });
});

describe('globs', () => {
  test('--prune fetches nothing that matches, until it is lifted', async () => {
    const routes = { '/': page('home', ['/tag/a', '/?sort=up', '/b']), '/tag/a': page('a', ['/c']), '*': anyPage };
    const { site, space, fates } = await crawled(routes, { prune: ['/tag/**', '*sort=*'] });
    expect(fates).toEqual({ '/': 'fetched', '/b': 'fetched', '/tag/a': 'pruned', '/?sort=up': 'pruned' });
    expect(site.pages()).toEqual(['/', '/b']);
    await space.crawl([], {}, { unset: ['prune'] });
    expect(space.fetched(site)).toEqual(['/', '/?sort=up', '/b', '/c', '/tag/a']);
  });

  test('--include and --exclude decide the export alone, by path, whole URL or last segment', async () => {
    const paths = ['/blog/a', '/blog/a?print=1', '/blog/draft/b', '/docs/c', '/x/y/d.htm', '/x/e'];
    const site = await serveSite({ '/': page('home', ['/hub']), '/hub': page('hub', paths), '*': anyPage });
    const space = crawlSpace();
    const include = ['/blog/**', site.url('/docs/*'), '*.htm'];
    await space.crawl(site.url(), { include, exclude: ['**/draft/**', '/**/*?print=*'], until: 'export' });
    expect(
      space
        .documents()
        .map(({ url }) => url)
        .sort(),
    ).toEqual(['/blog/a', '/docs/c', '/x/y/d.htm'].map(site.url));
    expect(space.drops().map(({ reason }) => reason)).toEqual(Array(5).fill('excluded'));
    expect(site.pages()).toHaveLength(8);
  });
});
