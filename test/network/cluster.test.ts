import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../pipeline/web/browser/find.ts';
import { startPostgres } from '../../scripts/postgres.ts';
import { FORMAT, filterOf, pluginOf, subtitles } from '../plugins/support.ts';
import { byUrl, eventually, expectSameCorpus, linkedSites, startWorker, timeless } from '../support/cluster.ts';
import { startCli, workspace } from '../support/corpus.ts';
import { page, prose } from '../support/text.ts';
import { becomeHub, HUB, machine, NETWORK } from './machines.ts';

const ACCESS = ['--allow-net', `${HUB}0/24`];

const app = (name) =>
  `<!doctype html><title>App</title><main id="root"></main><script>
  fetch('/text.txt').then((answer) => answer.text()).then((text) => { root.innerHTML = '<p>${prose(name)} ' + text + '</p>'; });</script>`;

test('across a slow network with partitions, workers that render and have a plug-in give what one machine gives', {
  timeout: 600_000,
}, async () => {
  becomeHub();
  const postgres = await startPostgres({ address: `${HUB}1`, clients: NETWORK });
  onTestFinished(() => postgres.stop());
  const url = await postgres.createDatabase();

  const sites = await linkedSites(4, 15, HUB);
  const film = { headers: { 'content-type': 'application/x-cues' }, body: subtitles('film') };
  Object.assign(sites[0].routes, { '/p14': film });
  for (const [n, { routes }] of sites.entries())
    Object.assign(routes, { '/p13': app(`app ${n}`), '/text.txt': 'Fetched by a script.' });
  const [space, alone] = [workspace(), workspace()];
  const plugin = ['--plugin', space.write('acme.mjs', pluginOf({ formats: [FORMAT], filters: [filterOf('Odd')] }))];

  const [desk, near, far] = [await machine(2), await machine(2), await machine(15)];
  const flags = [...ACCESS, ...plugin, '--browser', findBrowser(null)];
  await Promise.all([near, far].map(({ within }) => startWorker(url, flags, { within })));
  const submit = (words) => startCli([...words, '--database', url], { cwd: space.folder, within: desk.within });
  const succeeds = async ({ ended }) => {
    const { status, stderr } = await ended;
    expect(status, stderr).toBe(0);
  };
  const askedBy = ({ address }) => sites.flatMap(({ requests }) => requests.filter(({ from }) => from === address));
  const hostsOf = (requests) => new Set(requests.map(({ headers }) => headers.host));

  const crawl = ['crawl', ...sites.map((site) => site.url()), '--depth', '9', '--render', '/p13', ...ACCESS, ...plugin];
  const first = submit([...crawl, '--rate', '4']);
  await eventually(() => expect(Math.min(askedBy(near).length, askedBy(far).length)).toBeGreaterThan(12));
  // The far worker loses the database and the sites at once, in the middle of its requests and commits.
  far.isCutOff = true;
  await eventually(() => expect(hostsOf(askedBy(near)).size).toBe(sites.length));
  far.isCutOff = false;
  await succeeds(first);
  expect([far.dropped > 0, askedBy(desk)]).toEqual([true, []]);

  await succeeds(startCli([...crawl, '--fast'], { cwd: alone.folder }));
  expectSameCorpus(space, alone);
  expect(space.documents().filter(({ text }) => text.endsWith('Fetched by a script.'))).toHaveLength(sites.length);
  expect(space.documents()).toContainEqual(
    expect.objectContaining({ extractor: 'subtitles', scores: expect.any(String) }),
  );

  // On the next night it is the command that is cut off, for longer than a worker's lock lasts.
  sites[1].routes['/p3'] = page('edited');
  sites[2].routes['/text.txt'] = 'Changed behind a script.';
  delete sites[3].routes['/p4'];
  const recrawl = ['recrawl', '--stale-days', '0', ...ACCESS, ...plugin];
  const before = askedBy(far).length;
  const second = submit(recrawl);
  await eventually(() => expect(askedBy(far).length).toBeGreaterThan(before + 6));
  desk.isCutOff = true;
  await new Promise((resolve) => setTimeout(resolve, 6000));
  desk.isCutOff = false;
  await succeeds(second);
  await succeeds(startCli(recrawl, { cwd: alone.folder }));
  expectSameCorpus(space, alone);
  expect(byUrl(timeless(space.changes()[1]))).toEqual(byUrl(timeless(alone.changes()[1])));
  expect([desk.dropped > 0, space.changes()[1].length]).toEqual([true, 3]);
});
