import { commit } from './catalog/commit.ts';
import { census, funnelOf } from './catalog/pages.ts';
import { sitePaths } from './corpus/config.ts';
import { UsageError } from './corpus/errors.ts';
import { idsIn } from './corpus/records/ids.ts';
import type { Run } from './corpus/run/context.ts';
import { STAGES, type Stage } from './corpus/run/events.ts';
import type { Problem } from './corpus/run/problems.ts';
import { completeCrawl } from './crawl/complete.ts';
import type { CorpusRun } from './crawl/context.ts';
import { confirmNight } from './crawl/health/nights.ts';
import { askWitnesses, type CrawlTask, crawl } from './crawl/index.ts';
import type { Ending } from './crawl/problems.ts';
import { requireAccess } from './crawl/seeds/access.ts';
import { localPaths, type NewSources, pathsToRead, webSeeds, withSources } from './crawl/seeds/sources.ts';
import { dedup } from './dedup/index.ts';
import { loadSplits } from './dedup/splits/stored.ts';
import { type SessionPlan, type SessionRequest, withCorpus } from './engine/session.ts';
import { eraseUpserts } from './export/changes/erase.ts';
import { exportCorpus } from './export/index.ts';
import { noDocuments } from './export/no-documents.ts';
import { applyBudgets } from './filter/budget.ts';
import { filter } from './filter/index.ts';
import { judgeEdit } from './gate/edits.ts';
import { judgeProposal, proposePages, type Ruling } from './gate/index.ts';
import { reviewChanges } from './gate/review.ts';
import { ingestPaths } from './ingest/index.ts';
import { followMoves } from './ingest/moves.ts';
import type { RunResult } from './library/types.ts';
import { optionNamed, parseOptions } from './options/resolve.ts';
import { rememberPlugins } from './plugins/needed.ts';
import { searchIndex } from './search/sink.ts';
import { keepHouse } from './upkeep/housekeeping.ts';
import { noteMasks, remask } from './upkeep/remask.ts';
import { type Begun, visit, visitAhead } from './visit/index.ts';
import { settleLines } from './visit/lines/index.ts';
import { findBrowser, rendersAny } from './web/browser/find.ts';

export interface RunRequest extends SessionRequest, Omit<NewSources, 'source'> {
  /** `replay` leaves out the crawl stage, and so needs neither network nor database. */
  command: 'crawl' | 'ingest' | 'recrawl' | 'replay';
}

type Result = Omit<RunResult, 'notices' | 'problems'> & { problems: Problem[] };

const reaches = ({ options }: Run, stage: Stage): boolean => STAGES.indexOf(stage) <= STAGES.indexOf(options.until);

/** The stages that give every page its fate in the catalog. Each looks only at what has changed since it last ran. */
async function decideFates(run: CorpusRun, begun?: Begun, last: Stage = 'dedup'): Promise<void> {
  run.enter('extract');
  await visit(run, begun);
  if (last === 'extract') return rememberPlugins(run);
  run.enter('filter');
  await loadSplits(run);
  await filter(run);
  await rememberPlugins(run);
  if (last === 'filter') return;
  run.enter('dedup');
  await settleLines(run, async (own) => {
    await dedup(own);
    if (!own.proposed) await applyBudgets(own);
  });
}

/** The gate judges a night by its real effect, so the stages try out its changes before they count. */
async function judgeNight(run: CorpusRun, ending: Ending, begun?: Begun): Promise<Ruling | null> {
  const trial = await proposePages(run, ending.pass);
  if (!trial) return null;
  await decideFates(trial, begun);
  run.enter('gate');
  return judgeProposal(trial, ending);
}

/** Fetches and ingests, and publishes the page list without what the gate withholds. */
async function gather(run: CorpusRun, task: CrawlTask, result: Result): Promise<Begun | undefined> {
  run.enter('crawl');
  const crawled = new AbortController();
  const begun = reaches(run, 'extract') ? visitAhead(run, crawled.signal) : undefined;
  const ending = await crawl(run, task).finally(() => crawled.abort());

  let verdict = await judgeNight(run, ending, begun);
  if (verdict?.witnesses.length) {
    run.enter('crawl');
    await askWitnesses(run, task, ending, verdict.witnesses);
    verdict = await judgeNight(run, ending, begun);
  }
  for (const notice of verdict?.notices ?? []) run.emit({ type: 'notice', ...notice });
  result.problems.push(...(await completeCrawl(run, ending, verdict)));

  const { requests, stored, unchanged, failed } = ending.counters;
  result.crawl = { run: ending.pass.number, requests, stored, unchanged, failed };
  if (task.command === 'ingest') result.ingest = ending.ingested;
  return begun;
}

/** One command, from its first stage to `--until`. Without a task, it replays what `raw/` holds. */
export async function runStages(run: CorpusRun, task?: CrawlTask, problems: Problem[] = []): Promise<Result> {
  const unreached = { urls: null, fetched: null, dropped: null, exported: null, rewritten: null, changes: null };
  const result: Result = { corpus: run.layout.root, crawl: null, ...unreached, seconds: {}, problems };

  const begun = task && (await gather(run, task, result));
  if (!reaches(run, 'extract')) return result;

  await decideFates(run, begun, run.options.until);
  if (!reaches(run, 'filter')) return result;
  Object.assign(result, funnelOf(run.catalog, reaches(run, 'dedup') ? undefined : 'dedup'));
  if (!reaches(run, 'export')) return result;

  run.enter('gate');
  // What a walk now passes over may be private, so the earlier change files lose it too.
  const ignored = await reviewChanges(run);
  if (ignored.length > 0) await eraseUpserts(run, new Set(ignored.map(idsIn(run.layout))));
  // Any other problem already says why the corpus is empty.
  if (task && task.command !== 'recrawl' && problems.length === 0 && census(run.catalog).every(({ drop }) => drop))
    problems.push(noDocuments(run));
  run.enter('changes');
  await commit(run);

  run.enter('export');
  noteMasks(run);
  Object.assign(result, await exportCorpus(run, problems, [searchIndex]));

  run.enter('upkeep');
  await remask(run);
  if (task) await keepHouse(run, result.urls as number, decideFates);
  return result;
}

export function runPipeline(request: RunRequest): Promise<RunResult> {
  const { command } = request;
  if (command === 'replay') return withCorpus(request, { command }, (run) => runStages(run));

  const configure: SessionPlan['configure'] = (layout, stored, options, warn, keepsFiles) => {
    const isUnnamed = request.unset?.some((name) => optionNamed(name) === 'source');
    const source = parseOptions(request.options ?? {}).source ?? (isUnnamed ? null : undefined);
    const config = withSources(layout, stored, { ...request, source }, command !== 'ingest' && !keepsFiles, warn);
    if (command === 'ingest') {
      if (request.paths?.length || sitePaths(config).length > 0) return config;
      throw new UsageError('Give a file or folder to ingest, or --config FILE with paths.');
    }
    if (webSeeds(config).length + localPaths(config).length === 0)
      throw new UsageError('Give a URL to crawl, --seeds FILE, or --config FILE with sites.');
    requireAccess(config, options);
    // In a cluster, it is the workers that need a browser.
    if (rendersAny(options) && options.database === null) findBrowser(options.browser);
    return config;
  };
  const problems: Problem[] = [];
  const vetEdit: SessionPlan['vetEdit'] = async (edited, edit) => {
    const { run, problem } = await judgeEdit(edited, edit, decideFates);
    if (problem) problems.push(problem);
    return run;
  };
  const isNightly = command === 'recrawl';
  return withCorpus(
    request,
    { command, creates: !isNightly, paths: request.paths, configure, ...(isNightly && { vetEdit }) },
    async (run, { fetchAll }) => {
      const task = { command, paths: pathsToRead(run, command, request), fetchAll, followMoves, ingestPaths };
      const result = await runStages(run, task, problems);
      if (command !== 'ingest' && result.problems.length === 0) await confirmNight(run);
      return result;
    },
  );
}
