import { expect, test } from 'vitest';
import { LOOPBACK, startWorker, usePostgres } from '../support/cluster.ts';
import { workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const postgres = usePostgres();

test("a cluster's workers ask nothing of a blocked host, and extract its rows once it is taken off", async () => {
  const url = await postgres.createDatabase();
  await startWorker(url);
  const space = workspace();
  const bad = await serveSite({ '*': page('bad') }, { host: '127.0.0.2' });
  const good = await serveSite({ '/': page('good', [bad.url('/linked'), '/away']), '/away': redirect(bad.url('/to')) });
  const row = { url: 'https://www.bad.example/', text: prose('row') };
  space.write('rows.jsonl', jsonl([row]));
  space.write('list.txt', '127.0.0.2\nbad.example');
  space.write('set.yaml', `block-domains: list.txt\nsites: ["${good.url()}", "${bad.url()}", { path: rows.jsonl }]`);
  const exportedBy = async (...words) => {
    const { status, stderr } = await space.spawn([...words, '--database', url]);
    expect(status, stderr).toBe(0);
    return space
      .documents()
      .map((document) => document.url)
      .sort();
  };

  expect(await exportedBy('crawl', '--config', 'set.yaml', ...LOOPBACK, '--fast')).toEqual([good.url()]);
  expect(space.drops().filter(({ reason }) => reason === 'blocked-domain')).toHaveLength(4);
  space.write('list.txt', '127.0.0.2');
  expect(await exportedBy('export')).toEqual([good.url(), row.url]);
  expect(bad.connections).toBe(0);
});

test('a rendered page loads nothing from a blocked host', async () => {
  const space = workspace();
  const bad = await serveSite({ '*': 'document.title = "ran"' }, { host: '127.0.0.2' });
  const scripts = `<script src="${bad.url('/a.js')}"></script><script src="/b.js"></script>
    <script>fetch('${bad.url('/data')}').catch(() => {}); slot.outerHTML = '<p>${prose('shell')}</p>'</script>`;
  const site = await serveSite({
    '/': `<title>Shell</title><div id="slot"></div>${scripts}`,
    '/b.js': redirect(bad.url('/b.js')),
  });
  await space.crawl(site.url(), { render: ['**'], blockDomains: [space.write('list.txt', '127.0.0.2')] });
  expect(space.documents().map(({ text }) => text)).toEqual([prose('shell')]);
  expect(site.pages()).toContain('/b.js');
  expect(bad.connections).toBe(0);
});
