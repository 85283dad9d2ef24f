import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROOT, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
});
afterAll(() => browser?.close());

/** Opens a corpus's report from disk. `noise` gathers its console, its errors and its requests. */
async function open({ corpus }, settings = {}) {
  const page = await browser.newPage(settings);
  onTestFinished(() => page.close());
  const url = pathToFileURL(join(corpus, 'report.html')).href;
  const noise = [];
  page.on('console', (message) => noise.push(message.text()));
  page.on('pageerror', (error) => noise.push(error.message));
  page.on('request', (request) => request.url() === url || noise.push(request.url()));
  await page.goto(url);
  const texts = async (selector) =>
    (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  return { page, noise, texts, overflow };
}

test("the demo's report is read by keyboard, without an error or a request", async () => {
  const space = workspace();
  cpSync(join(ROOT, 'fixtures/recorded'), space.corpus, { recursive: true });
  await space.run('replay', { format: ['jsonl'] });
  const { page, noise, texts } = await open(space);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  expect(await texts('.stage .count')).toEqual(['22', '18', '14']);

  await page.getByRole('link', { name: 'Funnel' }).focus();
  await press('Enter', 'Tab', 'Enter');
  await expect.poll(() => texts('#funnel .examples a')).toEqual([expect.stringMatching(/\/staff\/rota\.html$/)]);

  await page.locator('.plot', { hasText: 'Extractor' }).locator('summary').press('Enter');
  await expect.poll(() => texts('.plot tbody tr')).toContain('pdf1');
  // The bars cover more of the first chart than anything else that is drawn on it.
  const barColor = () =>
    page.evaluate(() => {
      const canvas = document.querySelector('canvas');
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
      const areas = Map.groupBy(new Uint32Array(data.buffer).filter(Boolean), (color) => color);
      return [...areas.values()].sort((a, b) => b.length - a.length)[0][0];
    });
  const light = await barColor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(barColor).not.toBe(light);

  await page.getByRole('button', { name: 'More documents' }).press('Enter');
  expect(await texts('#documents [role=status]')).toEqual(['14 documents']);
  expect(await texts('summary:focus')).toEqual([(await texts('#documents summary'))[8]]);

  await page.getByRole('radio', { name: 'Sample' }).press('ArrowRight');
  const lengths = (await texts('#documents .facts')).map((facts) => Number.parseInt(facts, 10));
  const all = space.documents().map(({ word_count }) => word_count);
  expect(lengths).toEqual(all.sort((a, b) => a - b).slice(0, 8));

  await press('Tab');
  await page.keyboard.type('HUNTING falcon');
  expect(await texts('#documents .title')).toEqual(['How to count ten thousand birds']);
  await press('Tab', 'Enter');
  await expect.poll(() => texts('.excerpt mark')).toEqual(['hunting falcon']);
  await page.getByRole('searchbox').fill('(.*');
  expect(await texts('#documents [role=status]')).toEqual(['No document matches.']);

  expect((await texts('#pairs del')).join()).toContain('telescope');
  expect((await texts('#pairs ins')).join()).toContain('reprinted');
  expect(noise).toEqual([]);
});

test('markup from pages is shown as text, only web URLs are links, and all of it fits a phone', async () => {
  const site = await serveSite();
  const markup = `</script><!--<script><img src="${site.url('/pixel')}" onerror="console.log(1)"><b>bold</b> &amp;`;
  const text = `${markup} ${'x'.repeat(300)} ${prose('marked', 400)}`;
  const hosts = Array.from({ length: 20 }, (_, n) => ({ url: `https://host-${n}.example/`, text: prose(n) }));
  const rows = [
    { title: markup, text },
    {
      url: 'https://host-7.example/a-copy-with-an-address-that-is-longer-than-that-of-the-file',
      title: markup,
      text: `${text} <i>again</i>`,
    },
    { url: `https://host-7.example/${'long'.repeat(200)}`, text: 'Short.' },
  ];
  const space = workspace();
  await space.ingest(space.write('rows.jsonl', jsonl([...rows, ...hosts])), { format: ['jsonl'] });
  const { page, noise, texts, overflow } = await open(space, { viewport: { width: 320, height: 640 } });

  await page.getByRole('searchbox', { name: 'Search these documents' }).fill('<b>bold');
  for (const summary of await page.locator('details:not([open]) > summary').elementHandles()) await summary.click();
  expect(await texts('.title')).toEqual([markup, markup]);
  await expect.poll(() => texts('.excerpt')).toEqual([expect.stringContaining(markup)]);
  expect(await texts('#pairs ins')).toEqual([expect.stringContaining('<i>again</i>')]);
  expect(await page.locator('img, b, i').count()).toBe(0);
  const targets = await page.locator('a').evaluateAll((links) => links.map((link) => link.getAttribute('href')));
  expect(new Set(targets.filter((target) => !target.startsWith('#')))).toEqual(new Set([rows[1].url]));
  expect(await texts('span.url')).toEqual(
    expect.arrayContaining([expect.stringMatching(/^file:/), expect.stringMatching(/…$/)]),
  );
  expect(await overflow()).toBe(0);

  const firstHost = async () => (await texts('#hosts tbody th'))[0];
  expect(await firstHost()).toBe('host-7.example');
  await page.getByRole('button', { name: 'Host', exact: true }).click();
  expect(await firstHost()).toBe('host-0.example');
  await page.getByRole('button', { name: 'Host', exact: true }).click();
  expect(await firstHost()).toBe('local files');
  await page.getByRole('searchbox', { name: 'Find a host' }).fill('HOST-12');
  expect(await texts('#hosts tbody th')).toEqual(['host-12.example']);
  expect(noise).toEqual([]);

  // Should text ever become markup by mistake, the policy still refuses it.
  await expect(page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b>'))).rejects.toThrow(
    'TrustedHTML',
  );
  await expect(page.evaluate((url) => fetch(url, { mode: 'no-cors' }), site.url())).rejects.toThrow();
  expect(site.requests).toEqual([]);
});

test('an empty corpus says so', async () => {
  const space = workspace();
  mkdirSync(join(space.folder, 'nothing'));
  await space.ingest(join(space.folder, 'nothing'), { format: ['jsonl'] });
  const { noise, texts } = await open(space);
  expect(await texts('.findings li')).toEqual(['Nothing was exported. No URL or file was found.']);
  expect((await texts('header, main')).join()).not.toMatch(/NaN|undefined|null/);
  expect(noise).toEqual([]);
});
