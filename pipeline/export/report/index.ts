import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, writeAtomic } from '../../corpus/files/atomic.ts';
import { readCached } from '../../corpus/files/cache.ts';
import { listSettings, type Manifest } from '../../corpus/records/manifest.ts';
import { isCrawlReason } from '../../corpus/records/reasons.ts';
import type { Run } from '../../corpus/run/context.ts';
import type { ChangesResult } from '../changes/index.ts';
import { type ShardSummary, shardsFolder } from '../shard-unit.ts';
import { ranked, type Statistics, sumStatistics } from '../statistics.ts';
import { label, within } from './bounds.ts';
import type { HostRow, ReportData } from './data.ts';
import { changeHistory } from './history.ts';
import { hostRows } from './hosts.ts';
import { reportHtml } from './html.ts';
import { readDrops } from './losses.ts';
import { pairOf, readPairs } from './pairs.ts';
import { mergeSamples } from './samples.ts';

/** The most that each list may take. The examples of losses take 0.25 MB at most, and the script 0.2. */
const BYTES = { hosts: 1_700_000, sample: 1_400_000, shortest: 250_000, pairs: 800_000, options: 100_000 };

function titleOf(hosts: HostRow[]): string {
  if (hosts.length === 0) return 'An empty corpus';
  if (hosts.length <= 2) return hosts.map(({ host }) => host).join(' and ');
  return `${hosts[0].host} and ${(hosts.length - 1).toLocaleString('en')} other hosts`;
}

function* statisticsIn(summaries: string[]): Generator<Statistics> {
  for (const path of summaries) yield readCached<ShardSummary>(path).statistics;
}

async function reportData(run: Run, changes: ChangesResult): Promise<ReportData> {
  const { layout } = run;
  const manifest: Manifest = JSON.parse(readFileSync(layout.manifest, 'utf8'));
  const { generator, counts } = manifest;
  const ofShards = (extension: string): string[] =>
    namesIn(shardsFolder(layout))
      .filter((name) => name.endsWith(extension))
      .map((name) => join(shardsFolder(layout), name));
  const statistics = sumStatistics(statisticsIn(ofShards('.json')));
  const { first_fetched_at: first, last_fetched_at: last, opted_out_of: optedOut } = statistics;
  const { sample, shortest } = mergeSamples(ofShards('.samples'));
  const documents = await readPairs(run);
  const drops = await readDrops(run, counts.dropped, new Set(documents.map(({ dropped }) => dropped.url)));
  const pairs = documents.map((pair) => pairOf(pair, drops.similarities.get(pair.dropped.url) as number));
  const hosts = await hostRows(run, statistics, drops.refused);

  return {
    title: titleOf(hosts),
    generator,
    counts,
    options: within(
      BYTES.options,
      listSettings(manifest).map(([name, value]) => [name, label(value)]),
    ),
    fetched: first && last ? [first, last] : null,
    losses: {
      unfetched: drops.losses.filter(({ reason }) => isCrawlReason(reason)),
      unexported: drops.losses.filter(({ reason }) => !isCrawlReason(reason)),
    },
    hosts: { rows: within(BYTES.hosts, hosts), total: hosts.length },
    lengths: ranked(statistics.lengths),
    languages: ranked(statistics.languages),
    extractors: ranked(statistics.extractors),
    flags: ranked(statistics.quality_flags),
    optedOut: { train: optedOut.train ?? 0, rag: optedOut.rag ?? 0 },
    changes: await changeHistory(layout, changes),
    sample: within(BYTES.sample, sample),
    shortest: within(BYTES.shortest, shortest),
    pairs: within(
      BYTES.pairs,
      pairs.sort((a, b) => a.similarity - b.similarity),
    ),
  };
}

/** Writes `report.html` for the export and the change file that were just written. It holds no time of its own. */
export async function writeReport(run: Run, changes: ChangesResult, _problems: string[]): Promise<void> {
  const html = reportHtml(await reportData(run, changes));
  await writeAtomic(run.layout.report, (output) => output.write(html));
}
