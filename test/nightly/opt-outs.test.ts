import { expect, test } from 'vitest';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';
import { ALL, articles, asked, expectEqualToReplay, nights, published } from './support.ts';
import { challenge } from './walls.ts';

const html = (body) => ({ headers: { 'content-type': 'text/html' }, body });
const json = (value) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });

const EVASIONS = [
  ['403', { status: 403 }],
  ['401', { status: 401 }],
  ['429', { status: 429 }],
  ['500', { status: 500 }],
  ['a challenge page', html(challenge('/'))],
];

test.each(EVASIONS)(
  'the last real robots.txt holds while it answers with %s, until a real answer',
  async (_, evasion) => {
    const robots = 'User-agent: *\nDisallow: /c\nContent-Signal: ai-train=no';
    const site = await serveSite({ ...articles(3), '/robots.txt': robots });
    const space = nights();
    expect(await space.crawl(site.url(), { purpose: 'train' })).toMatchObject({ dropped: { 'opt-out': 3, robots: 1 } });
    const before = published(space);
    site.routes['/robots.txt'] = evasion;
    for (const _ of ['one night', 'another']) {
      space.pass(31);
      expect(await asked(site, () => space.crawl([]).then(() => space.recrawl(ALL)))).not.toContain('/c');
      expect(published(space)).toEqual(before);
    }
    await expectEqualToReplay(space);

    site.routes['/robots.txt'] = { status: 404 };
    space.pass(31);
    await space.recrawl(ALL);
    expect((await space.crawl([])).exported).toBe(4);
  },
);

test.each(EVASIONS)('the last real tdmrep.json holds while it answers with %s', async (_, evasion) => {
  const path = '/.well-known/tdmrep.json';
  const site = await serveSite({ ...articles(2), [path]: json([{ location: '/', 'tdm-reservation': 1 }]) });
  const space = nights();
  expect((await space.crawl(site.url(), { purpose: 'train' })).exported).toBe(0);
  site.routes[path] = evasion;
  space.pass(31);
  expect(await space.recrawl(ALL)).toMatchObject({ exported: 0, dropped: { 'opt-out': 3 } });
  site.routes[path] = json([]);
  space.pass(31);
  expect((await space.recrawl(ALL)).exported).toBe(3);
});

test("a night of 403s on every URL leaves the site's opt-outs in place", async () => {
  const site = await serveSite({ ...articles(40), '/robots.txt': 'User-agent: *\nContent-Signal: ai-train=no' });
  const space = nights();
  await space.crawl(site.url(), { purpose: 'train' });
  site.routes = { '*': { status: 403 } };
  space.pass(31);
  expect(await space.recrawl()).toMatchObject({ exported: 0, problems: [expect.stringContaining('was served')] });
});

test.each([
  ['x-robots-tag', 'noai', 'opt-out'],
  ['x-robots-tag', 'noindex', 'noindex'],
  ['content-signal', 'ai-train=no', 'opt-out'],
  ['tdm-reservation', '1', 'opt-out'],
])('a 304 that carries a new %s: %s counts', async (name, value, reason) => {
  let headers = {};
  const site = await serveSite({
    '/'(request, response) {
      const status = request.headers['if-none-match'] ? 304 : 200;
      response.writeHead(status, { 'content-type': 'text/html', etag: '"same"', ...headers }).end(page('/'));
    },
  });
  const space = nights();
  await space.crawl(site.url(), { purpose: 'train' });
  headers = { [name]: value };
  expect(await space.recrawl(ALL)).toMatchObject({ exported: 0, dropped: { [reason]: 1 }, changes: { deletes: 1 } });
  await expectEqualToReplay(space);
  expect(await asked(site, () => space.recrawl(ALL))).toEqual(['/']);
});

test('a 304 that leaves out the header of an opt-out does not lift it', async () => {
  const site = await serveSite({ '/': { headers: { 'tdm-reservation': '1' }, body: page('/') } }, { etags: true });
  const space = nights();
  await space.crawl(site.url(), { purpose: 'train' });
  expect(await space.recrawl(ALL)).toMatchObject({ exported: 0, crawl: { unchanged: 1 } });
});
