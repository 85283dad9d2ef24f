import { join } from 'node:path';
import type { Manifest } from '../corpus/records/manifest.ts';
import { isCrawlReason, REASON_NAMES } from '../corpus/records/reasons.ts';
import type { RunResult } from '../library/types.ts';
import type { CommandOutput } from './command.ts';
import { countTable, formatCount, shortPath } from './terminal.ts';

type Counts = Pick<Manifest['counts'], 'urls' | 'fetched' | 'dropped'> & { exported: number | null };

/** From the URLs seen to the documents exported, with each loss on the way. */
export function funnelLines({ urls, fetched, dropped, exported }: Counts): string[] {
  const losses = (early: boolean): [string, number][] =>
    REASON_NAMES.filter((reason) => isCrawlReason(reason) === early && dropped[reason]).map((reason) => [
      `  dropped: ${reason}`,
      dropped[reason] ?? 0,
    ]);
  const last: [string, number][] = exported === null ? [] : [['Exported', exported]];
  return countTable([['URLs seen', urls], ...losses(true), ['Fetched', fetched], ...losses(false), ...last]);
}

function runLine({ crawl, seconds }: RunResult): string {
  const time = `${Object.values(seconds)
    .reduce((total, part) => total + part, 0)
    .toFixed(1)} s`;
  if (!crawl) return `Replayed in ${time}.`;
  if (crawl.stored + crawl.unchanged + crawl.failed === 0)
    return `Run ${crawl.run} took ${time}: nothing was new or due. recrawl --stale-days 0 asks for every page again.`;
  const [stored, unchanged, failed] = [crawl.stored, crawl.unchanged, crawl.failed].map(formatCount);
  return `Run ${crawl.run} took ${time}: ${stored} pages new or changed, ${unchanged} unchanged, ${failed} gone, refused or failed.`;
}

function fileLines({ corpus, changes, chunks, rewritten }: RunResult): string[] {
  const at = (name: string): string => shortPath(join(corpus, name));
  if (!changes) return [`Corpus     ${at('.')}  (stopped before the export)`];
  const changeLine = ({ file, upserts, deletes }: typeof changes): string =>
    file ? `${shortPath(file)}  (${formatCount(upserts)} upserts, ${formatCount(deletes)} deletes)` : 'none';
  return [
    `Documents  ${at('export')}/${rewritten ? '' : '  (unchanged)'}`,
    ...(chunks?.exported ? [`Chunks     ${at('export/chunks')}/  (${formatCount(chunks.exported)})`] : []),
    `Drops      ${at('dropped.jsonl')}`,
    `Changes    ${changeLine(changes)}`,
    ...(chunks ? [`  chunks   ${changeLine(chunks)}`] : []),
    `Report     ${at('report.html')}`,
  ];
}

export function runOutput(result: RunResult, heading: string[] = [runLine(result)]): CommandOutput {
  const { urls, fetched, dropped, exported, problems } = result;
  const funnel =
    urls === null || fetched === null || dropped === null
      ? []
      : [...funnelLines({ urls, fetched, dropped, exported }), ''];
  return { result, problems, lines: [...heading, '', ...funnel, ...fileLines(result)] };
}
