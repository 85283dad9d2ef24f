import { UsageError } from './corpus/errors.ts';
import { REASON_NAMES } from './corpus/records/reasons.ts';
import type { Run } from './corpus/run/context.ts';
import { type CrawlResult, crawl } from './crawl/index.ts';
import { requireAccess } from './crawl/seeds/access.ts';
import { localPaths, type NewSources, pathsToRead, webSeeds, withSources } from './crawl/seeds/sources.ts';
import { dedup } from './dedup/index.ts';
import { type SessionPlan, type SessionRequest, withCorpus } from './engine/session.ts';
import { writeChanges } from './export/changes/index.ts';
import { exportCorpus } from './export/index.ts';
import { writeReport } from './export/report/index.ts';
import { type Begun, extract, extractAhead } from './extract/index.ts';
import { filter } from './filter/index.ts';
import type { RunResult } from './library/types.ts';
import { STAGES, type Stage } from './options/declarations.ts';
import { rememberPlugins } from './plugins/needed.ts';
import { findBrowser, rendersAny } from './web/browser/find.ts';

export interface RunRequest extends SessionRequest, NewSources {
  /** `replay` leaves out the crawl stage, and so needs neither network nor database. */
  command: 'crawl' | 'ingest' | 'recrawl' | 'replay';
}

type Result = Omit<RunResult, 'notices'>;

/** The stages in order. Each skips the work whose input and options are as they were. */
export async function runStages(run: Run, crawlStage?: () => Promise<CrawlResult>): Promise<Result> {
  const unreached = {
    crawl: null,
    urls: null,
    fetched: null,
    dropped: null,
    exported: null,
    rewritten: null,
    changes: null,
  };
  const result: Result = { corpus: run.layout.root, ...unreached, seconds: {}, problems: [] };
  const reaches = (stage: Stage): boolean => STAGES.indexOf(stage) <= STAGES.indexOf(run.options.until);
  const timed = async <T>(name: Stage | 'changes', work: (run: Run) => Promise<T>): Promise<T> => {
    if (name !== 'changes') run.emit({ type: 'stage', stage: name });
    const start = performance.now();
    const value = await work(run);
    result.seconds[name] = Math.round(performance.now() - start) / 1000;
    return value;
  };

  let begun: Begun | undefined;
  if (crawlStage) {
    const crawling = new AbortController();
    if (reaches('extract')) begun = extractAhead(run, crawling.signal);
    const { problems, ...crawled } = await timed('crawl', crawlStage).finally(() => crawling.abort());
    Object.assign(result, { crawl: crawled, problems });
  }
  if (reaches('extract')) await timed('extract', () => extract(run, begun));
  const funnel = reaches('filter') ? await timed('filter', filter) : null;
  await rememberPlugins(run);
  if (!funnel) return result;
  const dropped = { ...funnel.dropped, ...(reaches('dedup') && (await timed('dedup', dedup))) };
  funnel.dropped = Object.fromEntries(
    REASON_NAMES.filter((reason) => reason in dropped).map((reason) => [reason, dropped[reason]]),
  );
  if (!reaches('export')) return { ...result, ...funnel };
  const { documents, rewritten } = await timed('export', () => exportCorpus(run, funnel));
  const changes = await timed('changes', writeChanges);
  await writeReport(run, changes, result.problems);
  return { ...result, ...funnel, exported: documents, rewritten, changes };
}

/** Runs one command from its first stage to the export, or to `until`. */
export function runPipeline(request: RunRequest): Promise<RunResult> {
  const { command } = request;
  if (command === 'replay') return withCorpus(request, { command }, (run) => runStages(run));

  const configure: SessionPlan['configure'] = (layout, stored, options, warn) => {
    const config = withSources(layout, stored, request, command !== 'ingest', warn);
    if (webSeeds(config).length + localPaths(config).length === 0) {
      throw new UsageError(
        command === 'ingest'
          ? 'Give a file or folder to ingest.'
          : 'Give a URL to crawl, --seeds FILE, or --config FILE with sites.',
      );
    }
    if (command === 'ingest') return config;
    requireAccess(config, options);
    // In a cluster, it is the workers that need a browser.
    if (rendersAny(options) && options.database === null) findBrowser(options.browser);
    return config;
  };
  return withCorpus(request, { command, creates: command !== 'recrawl', configure }, (run, { fetchAll }) =>
    runStages(run, () => crawl(run, { command, paths: pathsToRead(run, command, request), fetchAll })),
  );
}
