import { expect, test } from 'vitest';
import { serveSite } from '../support/site.ts';
import { page, prose, titleOf } from '../support/text.ts';
import { examplesIn, startExample } from './docs.ts';

const openSite = () => serveSite({ '/': page('home', ['/guide']), '/guide': page('guide') });

test('the examples of docs/library.md print what they should', async () => {
  const site = await openSite();
  const printed = [];
  for (const example of examplesIn('library.md')) printed.push(await startExample(example, site).ended);
  expect(printed).toEqual([
    `${titleOf('guide')} en\n${prose('guide')}\n`,
    `${prose('guide')}\n`,
    `A weir raises the level of a [river](${site.url('/terms/rivers')}).\n`,
    'gone 404\n',
    'false true\n',
    `${site.url('/')} 120\n${site.url('/guide')} 120\n`,
    `upsert ${site.url('/')}\nupsert ${site.url('/guide')}\n`,
  ]);
});

test('the examples of docs/serve.md serve a page, and end on SIGTERM', async () => {
  const site = await openSite();
  const [command, curl, program, ...others] = examplesIn('serve.md');
  expect(others).toEqual([]);
  const callers = [
    { example: command, prefix: '', headers: { authorization: 'Bearer key' } },
    { example: program, prefix: '/reader', headers: { 'x-session': 'token-1' } },
  ];
  // `npm test` needs only Node, so fetch sends what curl would.
  const body = /--data '(.*)'/.exec(curl.code)[1].replace('https://example.com', site.origin);
  const path = /:8080(\S+)/.exec(curl.code)[1];
  for (const { example, prefix, headers } of callers) {
    const { port, close } = await serveSite();
    await close();
    const { child, ended } = startExample(example, site, port);
    const ask = () => fetch(`http://127.0.0.1:${port}${prefix}${path}`, { method: 'POST', body, headers });
    await expect.poll(async () => (await (await ask()).json()).markdown, { timeout: 60_000 }).toBe(prose('guide'));
    child.kill('SIGTERM');
    await ended;
  }
});
