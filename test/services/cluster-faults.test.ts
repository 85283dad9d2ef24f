import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { listSegments, readSegment } from '../../pipeline/corpus/warc/segments.ts';
import { connect } from '../../pipeline/engine/cluster/connection.ts';
import {
  eventually,
  expectPolite,
  expectSameCorpus,
  LOOPBACK,
  linkedSites,
  startWorker,
  usePostgres,
} from '../support/cluster.ts';
import { startCli, workspace } from '../support/corpus.ts';

const RATE = 5;
const postgres = usePostgres();

async function storedUrls(corpus) {
  const [layout, urls] = [layoutOf(corpus), []];
  for (const { id } of listSegments(layout)) for await (const raw of readSegment(layout, id)) urls.push(raw.url);
  return urls.sort();
}

async function scene(pages, workerCount) {
  const [url, sites, space] = [await postgres.createDatabase(), await linkedSites(6, pages), workspace()];
  const workers = await Promise.all(Array.from({ length: workerCount }, () => startWorker(url)));
  const seeds = sites.map((site) => site.url());
  const asked = () => sites.reduce((sum, site) => sum + site.pages().length, 0);
  return {
    url,
    sites,
    workers,
    submit: () =>
      startCli(['crawl', ...seeds, ...LOOPBACK, '--depth', '20', '--rate', `${RATE}`, '--database', url], {
        cwd: space.folder,
      }),
    async afterPages(more) {
      const goal = asked() + more;
      await eventually(() => expect(asked()).toBeGreaterThanOrEqual(goal));
    },
    async expectWhole(command) {
      const { status, stderr } = await command.ended;
      expect(status, stderr).toBe(0);
      expectPolite(sites, RATE);
      const alone = workspace();
      await alone.crawl(seeds, { depth: 20 });
      expectSameCorpus(space, alone);
      expect(await storedUrls(space.corpus)).toEqual(await storedUrls(alone.corpus));
      expect(readdirSync(join(space.corpus, 'raw')).filter((name) => !name.endsWith('.gz'))).toEqual([]);
    },
  };
}

test('a crawl outlives a killed worker, a frozen one, a killed command and a crash of PostgreSQL', async () => {
  const { url, workers, submit, afterPages, expectWhole } = await scene(60, 3);
  let command = submit();
  await afterPages(30);
  workers[0].child.kill('SIGKILL');

  await afterPages(30);
  const watcher = await connect(url);
  const jobsSilentFor = async (time) => {
    const jobs =
      "select from pg_stat_activity where application_name ~ '^[0-9a-f]{16}-' and state_change < now() - $1::interval";
    return (await watcher.query(jobs, [time])).rowCount;
  };
  await eventually(async () => expect(await jobsSilentFor('0 s')).toBe(2));
  workers[1].child.kill('SIGSTOP');
  // The frozen worker's job falls silent, and then has its connection ended.
  await eventually(async () => expect(await jobsSilentFor('1.5 s')).toBeGreaterThan(0));
  await eventually(async () => expect(await jobsSilentFor('1.5 s')).toBe(0));
  await watcher.end();
  workers[1].child.kill('SIGCONT');

  await afterPages(30);
  command.child.kill('SIGKILL');
  command = submit();
  await eventually(() => expect(command.output.stderr).toContain('crawl: started'));

  await afterPages(30);
  await postgres.restart('immediate');
  await expectWhole(command);
  expect(command.output.stderr).toContain('Waiting for it to come back');
});

test('the later stages outlive a worker killed in each kind of unit, and a restart of PostgreSQL', async () => {
  const { url, workers, submit, expectWhole } = await scene(2, 1);
  const command = submit();
  const client = await connect(url);
  onTestFinished(() => client.end());
  const isRunning = async (unit) =>
    (await client.query("select from bullmq.job where state = 'active' and data->>'unit' = $1", [unit])).rowCount > 0;

  for (const unit of ['extract', 'shard']) {
    // A unit takes moments, so the worker only runs between looks.
    const { child } = workers.at(-1);
    for (child.kill('SIGSTOP'); !(await isRunning(unit)); child.kill('SIGSTOP')) {
      expect(command.child.exitCode, `${unit}: ${command.output.stderr}`).toBeNull();
      child.kill('SIGCONT');
      await setTimeout(3);
    }
    child.kill('SIGKILL');
    if (unit === 'shard') await postgres.restart('fast');
    workers.push(await startWorker(url));
  }
  await expectWhole(command);
});
