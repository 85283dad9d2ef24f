import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../pipeline/web/browser/find.ts';
import { workspace } from '../support/corpus.ts';
import { HOPELESS, SLOPPY, serveBytes } from '../support/sloppy.ts';
import { page, prose } from '../support/text.ts';

test('of the same sloppy answers, we get the pages that Chromium gets', async () => {
  const answers = [...Object.entries(SLOPPY), ...Object.entries(HOPELESS).map(([name, [answer]]) => [name, answer])];
  const names = answers.map(([name]) => name);
  const site = await serveBytes(
    Object.fromEntries(answers.map(([name, answer], at) => [`/${at}`, [answer, page(name)]])),
  );

  const browser = await chromium.launch({
    executablePath: findBrowser(null),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  onTestFinished(() => browser.close());
  const shown = [];
  for (const [at, name] of names.entries()) {
    const tab = await browser.newPage();
    const text = await tab.goto(site.url(`/${at}`), { timeout: 10_000 }).then(() => tab.innerText('body'), String);
    if (text.includes(prose(name))) shown.push(name);
    await tab.close();
  }

  const space = workspace();
  await space.crawl(names.map((_, at) => site.url(`/${at}`)));
  const exported = names.filter((name) => space.documents().some(({ text }) => text.includes(prose(name))));
  expect(exported).toEqual(shown);
  expect(shown).toEqual(Object.keys(SLOPPY));
});
