// What five million blocked domains, and 20,000 globs of hosts, add to an ingest of 600 documents.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prose } from './support/generate.ts';
import { corpusmill, requireEqual, runParts, scratch } from './support/measure.ts';

const cwd = scratch();
const hostAt = (number: number): string => `${(number * 2654435761).toString(36)}.example`;
const hosts = (count: number, first = 0): string[] => Array.from({ length: count }, (_, at) => hostAt(first + at));
// Every list has the hosts of the first ten.
const rows = [...hosts(10), ...hosts(590, 10_000_000)].map((host, seed) => ({
  url: `https://www.${host}/`,
  text: prose(seed),
}));
writeFileSync(join(cwd, 'rows.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));

async function ingest(label: string, corpus: string, words: string[], exported: number): Promise<void> {
  const { cpuSeconds, peakMiB, result } = await corpusmill(['ingest', 'rows.jsonl', '--corpus', corpus, ...words], cwd);
  requireEqual('Documents', result.exported, exported);
  console.log(
    `${label.padEnd(40)} ${cpuSeconds.toFixed(2).padStart(8)} s of CPU ${peakMiB.toFixed(0).padStart(6)} MiB`,
  );
}

async function domains(): Promise<void> {
  for (let first = 0; first < 5_000_000; first += 100_000)
    appendFileSync(join(cwd, 'hosts'), `0.0.0.0 ${hosts(100_000, first).join('\n0.0.0.0 ')}\n`);
  for (const night of ['first run', 'next night']) {
    await ingest(`No list, ${night}`, 'none', [], 600);
    await ingest(
      `5,000,000 domains, ${night}`,
      'listed',
      night === 'first run' ? ['--block-domains', 'hosts'] : [],
      590,
    );
  }
}

async function globs(): Promise<void> {
  for (const option of ['exclude', 'prune', 'include'] as const) {
    for (const count of [20, 20_000]) {
      const list = hosts(count).map((host) => `http*://{,*.}${host}/**`);
      writeFileSync(join(cwd, 'globs.yaml'), `${option}:\n${list.map((glob) => `  - "${glob}"\n`).join('')}`);
      const exported = { exclude: 590, prune: 600, include: 10 }[option];
      await ingest(`${count} globs of --${option}`, option + count, ['--config', 'globs.yaml'], exported);
    }
  }
}

await runParts({ domains, globs }, process.argv.slice(2));
