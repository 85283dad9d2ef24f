// Hosts that are slow to answer, and a fixed number of requests in flight for each process: one machine against workers.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startPostgres } from '../scripts/postgres.ts';
import { CLI, corpusmill, LOOPBACK, requireEqual, scratch, show, stagesOf } from './support/measure.ts';
import { serveWeb } from './support/serve.ts';

const WEB = { hosts: 64, pages: Number(process.argv[2] ?? 45), latencyMs: 500 };

const seeds = await serveWeb(WEB);
const postgres = await startPostgres();

async function crawl(workerCount: number): Promise<number> {
  const database = workerCount > 0 ? ['--database', await postgres.createDatabase()] : [];
  const workers = Array.from({ length: workerCount }, () =>
    spawn(process.execPath, [CLI, 'worker', ...database, ...LOOPBACK]),
  );
  try {
    await Promise.all(workers.map((worker) => once(worker.stderr, 'data')));
    const run = await corpusmill(
      ['crawl', ...seeds, ...LOOPBACK, ...database, '--depth', '10', '--concurrency', '8'],
      scratch(),
    );
    requireEqual('Documents exported', run.result.exported, WEB.hosts * WEB.pages);
    show(workerCount > 0 ? `Workers: ${workerCount}` : 'One machine', run, stagesOf(run.result));
    return run.seconds;
  } finally {
    await Promise.all(workers.map((worker) => worker.kill() && once(worker, 'close')));
  }
}

try {
  const [alone, one, four] = [await crawl(0), await crawl(1), await crawl(4)];
  console.log(
    `One worker takes ${(one / alone).toFixed(2)}× the time of one machine. Four are ${(one / four).toFixed(2)}× as fast as one.`,
  );
} finally {
  await postgres.stop();
}
