import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { extractHtml } from '../../pipeline/extract/html/chain.ts';
import { selectorsAt } from '../../pipeline/extract/page-options.ts';
import { isSelector, splitSite } from '../../pipeline/options/site-values.ts';
import { Sites } from '../../pipeline/options/sites.ts';
import { workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { ENGLISH } from './pages.ts';

const OFFER = 'Order the printed tables for next year before the end of this month, and we will pay the postage.';
const PAGE = `<title>Tides</title><nav><a href="/">Home</a></nav>
  <main><p class="story">${ENGLISH}</p><p class="offer">${OFFER}</p></main><footer>Harbour \x1b[31moffice</footer>`;

const selectorsFor = (select, url) => selectorsAt(new Sites({ select, remove: [], sites: [] }), url);

test.each([
  ['main > p', 'https://any.example/', 'main > p'],
  ['a[href="x=y"]', 'https://any.example/', 'a[href="x=y"]'],
  ['[data-part=body]', 'file:a.html', '[data-part=body]'],
  ['Docs.Example.com = div[role=main], .notes', 'https://docs.example.com/', 'div[role=main], .notes'],
  ['bücher.example=#text', 'http://xn--bcher-kva.example/', '#text'],
  ['[::1]:80=main', 'http://[::1]/', 'main'],
  ['[::1]:8080=main', 'http://[::1]:8080/', 'main'],
  ['https://example.com/docs/=main', 'https://example.com/docs/a', 'main'],
])('%s holds on %s', (value, url, css) => {
  expect(isSelector(value)).toBe(true);
  expect(selectorsFor([value], url).select).toEqual([[css]]);
  const elsewhere = ['http://[::1]:8081/', 'https://example.com/blog/', 'http://example.com/docs/a'];
  for (const other of elsewhere)
    expect(selectorsFor([value], other).select).toHaveLength(splitSite(value).site ? 0 : 1);
});

test.each(['p:nonsense', 'div[', 'main >', '> p', 'p,', 'example.com=', 'ftp://example.com=main', '//div[@id]'])(
  '%s is refused',
  (value) => expect(isSelector(value)).toBe(false),
);

test("a host's own selector comes before a general one, and leaves other hosts alone", async () => {
  const select = ['.story', 'a.example=.offer', 'b.example=.none'];
  const textOn = async (host) => {
    const url = `https://${host}/`;
    return (await extractHtml(PAGE, url, { extractors: ['blocks'], minLength: 200, ...selectorsFor(select, url) }))
      .text;
  };
  expect(await textOn('a.example:8443')).toBe(OFFER);
  expect(await textOn('b.example')).toBe(ENGLISH);
  expect(await textOn('www.a.example')).toBe(ENGLISH);
});

test('selectors are stored, applied by an offline replay, and undone by --unset', async () => {
  const site = await serveSite({ '/': PAGE });
  const space = workspace();
  await space.crawl(site.url());
  await site.close();
  const only = () => space.documents().map(({ extractor, text }) => [extractor, text]);
  expect(only()).toEqual([['blocks', `${ENGLISH}\n\n${OFFER}`]]);

  await space.run('replay', { remove: ['127.0.0.1=.offer', 'elsewhere.example=.story'] });
  expect(only()).toEqual([['blocks', ENGLISH]]);
  await space.run('replay', { select: 'main, nav' });
  expect(only()).toEqual([['select', `Home\n\n${ENGLISH}`]]);
  await space.run('replay', {}, { unset: ['select', 'remove'] });
  expect(only()).toEqual([['blocks', `${ENGLISH}\n\n${OFFER}`]]);
});

test('a bad selector is a usage error, and changes nothing', async () => {
  const space = workspace();
  await space.ingest(space.write('a.html', PAGE), { until: 'crawl' });
  const config = () => readFileSync(join(space.corpus, 'corpus.json'), 'utf8');
  const before = config();
  const { status, stderr } = await space.cli(['extract', '--select', 'main', '--remove', 'p:nonsense']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^corpusmill: --remove needs a CSS selector.*p:nonsense.*\n$/);
  expect(config()).toBe(before);
});

test('why --blocks shows each block under the stored options', async () => {
  const space = workspace();
  const embedded = `<p>Sign in.</p><script type="application/ld+json">{"articleBody":"${OFFER} ${ENGLISH}"}</script>`;
  const paths = Object.entries({ 'a.html': PAGE, 'b.txt': ENGLISH, 'c.html': embedded });
  await space.ingest(paths.map(([name, content]) => space.write(name, content)));
  const why = async (name) => JSON.parse((await space.cli(['why', name, '--blocks', '--json'])).stdout);

  const { extractor, blocks } = await why('a.html');
  expect(extractor).toBe('blocks');
  expect(blocks.map(({ selector, kept }) => [selector, kept])).toEqual([
    ['nav', false],
    ['p.story', true],
    ['p.offer', true],
    ['footer', false],
  ]);
  expect(blocks[1].score).toBeGreaterThan(blocks[0].score);
  expect(await why('b.txt')).toMatchObject({ status: 'fetched', blocks: null });
  expect((await why('c.html')).blocks).toMatchObject([{ kept: false }, { kept: true, score: null }]);

  await space.run('replay', { select: 'nav a, .story' });
  const { stdout } = await space.cli(['why', 'a.html', '--blocks']);
  expect(stdout).toContain('2 of 4 blocks kept by select');
  expect(stdout).toMatch(/kept +0\.\d\d +nav +Home\n +kept +[01]\.\d\d +p\.story +The tide rises.*…\n +- /);
  expect(stdout).not.toContain('\x1b');
});
