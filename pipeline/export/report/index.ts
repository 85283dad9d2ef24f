import type { CatalogRun } from '../../catalog/catalog.ts';
import { census, funnelOf } from '../../catalog/pages.ts';
import { writeAtomic } from '../../corpus/files/atomic.ts';
import { type Manifest, readManifest } from '../../corpus/records/manifest.ts';
import { splitDrops } from '../../corpus/records/reasons.ts';
import { withoutCredentials } from '../../corpus/urls/credentials.ts';
import type { ChangesResult } from '../changes/files.ts';
import { listSettings } from '../list-settings.ts';
import type { Sink } from '../sink.ts';
import { ranked, statisticsOf } from '../statistics.ts';
import { bytesOf, label, within } from './bounds.ts';
import { corpusFlags } from './corpus-flags.ts';
import type { HostRow, ReportData } from './data.ts';
import { changeHistory } from './history.ts';
import { HostCounter } from './hosts.ts';
import { reportHtml } from './html.ts';
import { lossesOf } from './losses.ts';
import { pairsOf } from './pairs.ts';
import { partialHostsOf } from './partial.ts';
import { repeatsOf } from './repeats.ts';
import { samplesOf } from './samples.ts';
import { isoTime, TroubleCounter } from './troubles.ts';
import { urlsWithin } from './url-list.ts';

/**
 * The most that each list may take. The examples of losses take 0.25 MB at most.
 * The list of URLs gets all that the others leave of the whole file.
 */
const BYTES = {
  file: 4_990_000,
  hosts: 1_700_000,
  sample: 1_400_000,
  shortest: 250_000,
  pairs: 800_000,
  repeats: 200_000,
  partial: 150_000,
  options: 100_000,
  problems: 20_000,
};
const PROBLEM_CHARACTERS = 1000;
const ROOM_STEP = 20_000;

function titleOf(hosts: HostRow[]): string {
  if (hosts.length === 0) return 'An empty corpus';
  if (hosts.length <= 2) return hosts.map(({ host }) => host).join(' and ');
  return `${hosts[0].host} and ${(hosts.length - 1).toLocaleString('en')} other hosts`;
}

type OfRun = 'generator' | 'run' | 'corpusFlags' | 'counts' | 'options' | 'changes' | 'lastAttempt';

/** All that the report takes from the catalog. `room` is the bytes that it may have. */
function survey(run: CatalogRun, room: number): Omit<ReportData, OfRun> {
  const { catalog } = run;
  const [hostCounter, troubles] = [new HostCounter(), new TroubleCounter()];
  for (const group of census(catalog)) {
    hostCounter.add(group, catalog);
    troubles.add(group);
  }
  const statistics = statisticsOf(catalog);
  const { first_fetched_at: first, last_fetched_at: last, opted_out_of: optedOut } = statistics;
  const { sample, shortest } = samplesOf(catalog);
  const { dropped, unfetched } = funnelOf(catalog);
  const { early, late } = splitDrops(dropped, unfetched);
  const hosts = hostCounter.rows(statistics);
  const partial = within(BYTES.partial, partialHostsOf(catalog));
  const data = {
    title: titleOf(hosts),
    warnings: troubles.warnings((trouble) => hostCounter.having(trouble)),
    fetched: first && last ? ([first, last] as [string, string]) : null,
    losses: { unfetched: lossesOf(catalog, early), unexported: lossesOf(catalog, late) },
    hosts: { rows: within(BYTES.hosts, hosts), total: hosts.length },
    lengths: ranked(statistics.lengths),
    languages: ranked(statistics.languages),
    extractors: ranked(statistics.extractors),
    flags: ranked(statistics.quality_flags),
    optedOut: { train: optedOut.train ?? 0, rag: optedOut.rag ?? 0 },
    repeats: run.options.stripRepeats ? within(BYTES.repeats, repeatsOf(run)) : null,
    partial: { hosts: partial, selects: partial.length > 0 ? run.options.select : [] },
    sample: within(BYTES.sample, sample),
    shortest: within(BYTES.shortest, shortest),
    pairs: within(BYTES.pairs, pairsOf(catalog)),
  };
  return { ...data, urls: urlsWithin(catalog, room - bytesOf(data)) };
}

/** `report.html`, for the export and the change file that were just written. It reads no clock. */
export const report: Sink = {
  name: 'report',
  async write(run, { earlier, problems }) {
    const changes = (await earlier).changes as ChangesResult;
    const manifest = readManifest(run.layout) as Manifest;
    const lastAttempt = isoTime(
      census(run.catalog).reduce((last, { page }) => Math.max(last, page.attempted_at ?? 0), 0),
    );
    const told = within(
      BYTES.problems,
      problems.map(({ message }) => label(withoutCredentials(message), PROBLEM_CHARACTERS)),
    );
    const ofRun = {
      generator: manifest.generator,
      run: {
        problems: told,
        moreProblems: problems.length - told.length,
        changed: changes.upserts + changes.deletes > 0,
      },
      corpusFlags: corpusFlags(run),
      counts: manifest.counts,
      options: within(
        BYTES.options,
        listSettings(manifest).map(([name, value]): [string, string] => [name, label(value)]),
      ),
      changes: await changeHistory(run, changes, lastAttempt),
      lastAttempt,
    };
    // It is rounded, so that what differs between two quiet nights seldom changes it.
    const taken = Math.ceil(Buffer.byteLength(reportHtml(ofRun as ReportData)) / ROOM_STEP) * ROOM_STEP;
    const found = run.catalog.memo(
      'report',
      () => survey(run, BYTES.file - taken),
      taken,
      run.options.stripRepeats,
      run.options.select,
    );
    const html = reportHtml({ ...ofRun, ...found });
    await writeAtomic(run.layout.report, (output) => output.write(html));
  },
};
