// What a night costs after the fetching, beside the first release.
import { rmSync } from 'node:fs';
import { textOf } from './support/generate.ts';
import { corpusmill, LOOPBACK, requireEqual, scratch, show, stagesOf } from './support/measure.ts';
import { FIRST_RELEASE, firstRelease } from './support/peers.ts';
import { serveWeb } from './support/serve.ts';

const HOSTS = 100;
const pages = Number(process.argv[2] ?? 100_000);

/** Which pages change. The first touches every shard. The second touches the first, and would move all that follow. */
const NIGHTS: Record<string, (page: number) => boolean> = {
  '1% changed': (page) => page % 100 === 7,
  'One page changed': (page) => page === 0,
};

let past: (typeof NIGHTS)[string][] = [];
const seeds = await serveWeb({
  hosts: HOSTS,
  pages: pages / HOSTS,
  textOf,
  chrome: true,
  versionOf: (page) => past.findLastIndex((changes) => changes(page)) + 1,
});

/** Gives each night's seconds for the later stages. What is extracted during the crawl is in neither side's. */
async function runNights(release?: string): Promise<number[]> {
  const folder = scratch();
  const run = async (label: string, words: string[], stored: number): Promise<number> => {
    const measured = await corpusmill([...words, ...LOOPBACK, '--fast'], folder, release);
    requireEqual('Pages stored', measured.result.crawl?.stored, stored);
    show(release ? `${label}, ${FIRST_RELEASE}` : label, measured, stagesOf(measured.result));
    const { crawl, ...later } = measured.result.seconds;
    return Object.values(later).reduce((total, seconds) => total + seconds);
  };
  past = [];
  await run('First run', ['crawl', ...seeds, '--depth', '10'], pages);
  const seconds: number[] = [];
  for (const [label, changes] of Object.entries(NIGHTS)) {
    past.push(changes);
    const changed = Array.from({ length: pages }, (_, page) => page).filter(changes).length;
    seconds.push(await run(label, ['recrawl', '--stale-days', '0'], changed));
  }
  rmSync(folder, { recursive: true });
  return seconds;
}

const [ours, theirs] = [await runNights(), await runNights(firstRelease())];
for (const [at, label] of Object.keys(NIGHTS).entries()) {
  const share = (ours[at] / theirs[at]).toFixed(2);
  console.log(
    `${label}: ${ours[at].toFixed(1)} s after the crawl, ${share} of the baseline's ${theirs[at].toFixed(1)} s.`,
  );
}
