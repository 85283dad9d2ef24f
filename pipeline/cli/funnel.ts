import { join } from 'node:path';
import type { Manifest } from '../corpus/records/manifest.ts';
import { type ReasonCounts, splitDrops } from '../corpus/records/reasons.ts';
import type { IngestCounts } from '../corpus/run/events.ts';
import type { RunResult } from '../library/types.ts';
import type { CommandOutput } from './command.ts';
import { countTable, formatCount, formatCounted, shortPath } from './terminal.ts';

type CrawlCounts = NonNullable<RunResult['crawl']>;
type Counts = Pick<Manifest['counts'], 'urls' | 'fetched' | 'dropped' | 'unfetched' | 'near_copies' | 'partial'> & {
  exported: number | null;
};

/** What the funnel calls all that the corpus knows, and the part of it that has a current version. */
export type FunnelLabels = [known: string, current: string];

const OF_A_CRAWL: FunnelLabels = ['URLs seen', 'Fetched'];

/** From the URLs seen to the documents exported, with each loss on the way. */
export function funnelLines(counts: Counts, [known, current] = OF_A_CRAWL): string[] {
  const { urls, fetched, dropped, exported, near_copies, partial } = counts;
  const { early, late } = splitDrops(dropped, counts.unfetched);
  const losses = (part: ReasonCounts): [string, number][] =>
    Object.entries(part).map(([reason, count]) => [`  dropped: ${reason}`, count]);
  const last: [string, number][] = exported === null ? [] : [['Exported', exported]];
  const table = countTable([[known, urls], ...losses(early), [current, fetched], ...losses(late), ...last]);
  if (partial)
    table.push(`  ${formatCount(partial)} flagged partial: text may be missing, and the report says what helps`);
  if (!near_copies) return table;
  const stayed = near_copies === 1 ? '1 near copy stayed' : `${formatCount(near_copies)} near copies stayed`;
  return [...table, `  ${stayed}, which --dedup near drops`];
}

function ingestSummary({ files, read, rows }: IngestCounts, { stored, unchanged, failed }: CrawlCounts): string {
  if (read === 0) return `${formatCounted(files, 'file')} found, and none is new or changed.`;
  const input = `${formatCount(read)} of ${formatCounted(files, 'file')} read${rows > 0 ? `, with ${formatCounted(rows, 'row')}` : ''}`;
  return `${input}: ${formatCounted(stored, 'document')} new or changed, ${formatCount(unchanged)} unchanged, ${formatCount(failed)} left out.`;
}

export function runLine({ crawl, ingest, seconds }: RunResult): string {
  const time = `${Object.values(seconds)
    .reduce((total, part) => total + part, 0)
    .toFixed(1)} s`;
  if (!crawl) return `Replayed in ${time}.`;
  if (ingest) return `Run ${crawl.run} took ${time}: ${ingestSummary(ingest, crawl)}`;
  if (crawl.stored + crawl.unchanged + crawl.failed === 0)
    return `Run ${crawl.run} took ${time}: nothing was new or due. recrawl --stale-days 0 asks for every page again.`;
  const [stored, unchanged, failed] = [crawl.stored, crawl.unchanged, crawl.failed].map(formatCount);
  return `Run ${crawl.run} took ${time}: ${stored} pages new or changed, ${unchanged} unchanged, ${failed} gone, refused or failed.`;
}

function fileLines({ corpus, changes, chunks, embeddings, rewritten }: RunResult): string[] {
  const at = (name: string): string => shortPath(join(corpus, name));
  if (!changes) return [`Corpus     ${at('.')}  (stopped before the export)`];
  const changeLine = ({ file, upserts, deletes }: typeof changes): string =>
    file ? `${shortPath(file)}  (${formatCount(upserts)} upserts, ${formatCount(deletes)} deletes)` : 'none';
  return [
    `Documents  ${at('export')}/${rewritten ? '' : '  (unchanged)'}`,
    ...(chunks?.exported ? [`Chunks     ${at('export/chunks')}/  (${formatCount(chunks.exported)})`] : []),
    ...(embeddings
      ? [
          `Vectors    ${at('vectors.db')}  (${formatCount(embeddings.sent)} new, ${formatCount(embeddings.missing)} missing)`,
        ]
      : []),
    `Drops      ${at('dropped.jsonl')}`,
    `Changes    ${changeLine(changes)}`,
    ...(chunks ? [`  chunks   ${changeLine(chunks)}`] : []),
    `Report     ${at('report.html')}`,
  ];
}

export function runOutput(
  result: RunResult,
  heading: string[] = [runLine(result)],
  labels = OF_A_CRAWL,
): CommandOutput {
  const { urls, fetched, dropped } = result;
  const funnel =
    urls === null || fetched === null || dropped === null
      ? []
      : [...funnelLines({ ...result, urls, fetched, dropped }, labels), ''];
  return { result, lines: [...heading, '', ...funnel, ...fileLines(result)] };
}
