import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import type { LookupFunction } from 'node:net';
import { Catalog } from '../catalog/catalog.ts';
import { type Config, emptyConfig, readConfig, requireConfig, requireDatabase, writeConfig } from '../corpus/config.ts';
import { CorpusLockedError, isDamage, messageOf, writeFailure } from '../corpus/errors.ts';
import { isTemporary, sweep } from '../corpus/files/atomic.ts';
import { type Layout, layoutOf } from '../corpus/files/layout.ts';
import { lockCorpus } from '../corpus/files/lock.ts';
import { migrateFiles } from '../corpus/migrations.ts';
import { type Clock, systemClock } from '../corpus/run/clock.ts';
import { type ProgressEvent, STAGES } from '../corpus/run/events.ts';
import { type Notice, type Notify, needsPerson } from '../corpus/run/notices.ts';
import type { Problem } from '../corpus/run/problems.ts';
import { withoutCredentials } from '../corpus/urls/credentials.ts';
import { FORMAT_VERSION } from '../corpus/version.ts';
import type { CorpusRun, CrawlRun, Edit } from '../crawl/context.ts';
import { distrustFiles, mendDamage, trustFiles } from '../damage/index.ts';
import { restoreLog } from '../export/changes/restore.ts';
import { settleSwap } from '../export/swap.ts';
import { requireTesseract } from '../extract/ocr/tesseract.ts';
import type { Phase } from '../library/types.ts';
import { type FoundLists, findBlocklists, sweepBlocklists } from '../options/blocklists.ts';
import { editedFiles } from '../options/edits.ts';
import { noticeGlobs } from '../options/glob-notices.ts';
import { findReferences, rememberReferences } from '../options/references.ts';
import { noticeReplacedLists } from '../options/replaced-lists.ts';
import { optionNamed, parseOptions } from '../options/resolve.ts';
import { requireKnownScores } from '../options/scores.ts';
import { resolveSettings, type Settings } from '../options/settings.ts';
import { Sites } from '../options/sites.ts';
import { requirePlugins } from '../plugins/needed.ts';
import { retryOverruns } from '../visit/overruns.ts';
import { lookup as systemLookup } from '../web/client/lookup/index.ts';
import { type Engine, type OpenExecutor, oneMachine } from './index.ts';
import { Stopwatch } from './stopwatch.ts';

/** What every command that writes to a corpus is given. */
export interface SessionRequest {
  corpus: string;
  /** As a person or a program gave them; they are checked here. */
  options?: Readonly<Record<string, unknown>>;
  /** Stored options to put back to their defaults, and access options to go without. */
  unset?: readonly string[];
  signal?: AbortSignal;
  onEvent?(event: ProgressEvent): void;
  /** When the command began, by `performance.now()`. */
  startedAt?: number;
  clock?: Clock;
  lookup?: LookupFunction;
  /** Runs this machine's units in place of the worker threads. */
  executor?: OpenExecutor;
}

export interface SessionPlan {
  /** Named to a second run that finds the corpus locked. */
  command: string;
  creates?: boolean;
  /** The files and folders that it is to ingest. */
  paths?: readonly string[];
  /** Runs its units on this machine also in cluster mode, so that it needs no worker. */
  alone?: boolean;
  /** Checks and completes the configuration before anything is written. With `keepsFiles`, it reads no stored file again. */
  configure?(layout: Layout, config: Config, options: Settings, warn: Notify, keepsFiles: boolean): Config;
  /** Is asked about an edit of the seeds files or the config file, and gives the run with which to go on. */
  vetEdit?(run: CorpusRun, edit: Edit): Promise<CorpusRun>;
}

/**
 * Does `work` as the corpus's one writer. Bad input is refused before anything on disk changes. Notices and problems
 * are emitted with their codes, and the result has their messages.
 */
export async function withCorpus<T extends object>(
  request: SessionRequest,
  plan: SessionPlan,
  work: (run: CorpusRun, engine: Engine) => Promise<T & { problems?: Problem[] }>,
): Promise<Omit<T, 'problems'> & { problems: string[]; notices: string[] }> {
  const stopwatch = new Stopwatch(request.startedAt ?? performance.now());
  const given = parseOptions(request.options ?? {});
  const unset = (request.unset ?? []).map(optionNamed);
  if (unset.includes('database')) given.database = null;
  const layout = layoutOf(request.corpus);
  const { clock = systemClock, lookup = systemLookup } = request;
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(request.signal ? [request.signal] : [])]);
  setMaxListeners(0, signal);
  signal.throwIfAborted();

  const notices = new Map<string, Notice>();
  const emit = (raised: ProgressEvent): void => {
    const event = 'message' in raised ? { ...raised, message: withoutCredentials(raised.message) } : raised;
    if (event.type === 'notice' && notices.has(event.message)) return;
    if (event.type === 'notice') notices.set(event.message, event);
    request.onEvent?.(event);
  };

  const enter = (phase: Phase): void => {
    stopwatch.enter(phase);
    const stage = STAGES.find((name) => name === phase);
    if (stage) emit({ type: 'stage', stage });
  };

  const catalog = new Catalog(layout);
  const exists = (plan.creates ? readConfig(layout) : requireConfig(layout)) !== null;
  let unlock: (() => void) | undefined;
  let engine: Engine | undefined;
  const warn: Notify = (code, message) => emit({ type: 'notice', code, message });
  const lock = (): (() => void) =>
    lockCorpus(layout, plan.command, () =>
      warn('mended', `${layout.lock} was no database. It held no data, and is made anew.`),
    );
  try {
    if (exists) unlock = lock();
    const before = exists ? requireConfig(layout) : emptyConfig();
    const crawls = ['crawl', 'recrawl', 'ingest'].includes(plan.command);
    let blocklists: FoundLists | undefined;
    const configure = async (keepsFiles: boolean): Promise<{ config: Config; options: Settings }> => {
      const asked = { given, unset, crawls, paths: plan.paths, keepsFile: keepsFiles, signal, warn };
      const { config: resolved, settings: options } = await resolveSettings(layout, before, asked);
      const config = plan.configure?.(layout, resolved, options, warn, keepsFiles) ?? resolved;
      blocklists = await findBlocklists(layout, options.blockDomains, { signal, warn });
      options.blocklists = blocklists.lists;
      if (plan.command === 'check') return { config, options };
      requirePlugins(config, options.plugins, warn);
      requireKnownScores(options);
      const found = await findReferences(layout, config, options, { signal, warn });
      options.references = found.files;
      return { config: { ...config, references: found.hashes }, options };
    };
    // Were `check` to store an edit, the recrawl after it would not see that there is one.
    let { config, options } = await configure(plan.command === 'check');
    // In a cluster, it is the workers that need Tesseract.
    if (plan.command !== 'check' && options.database === null) await requireTesseract(options.ocr);
    if (plan.command !== 'replay') requireDatabase(layout, config, options.database);

    engine = oneMachine(layout, options.pluginFiles, signal, request.executor);
    if (options.database !== null) {
      const { joinCluster } = await import('./cluster/index.ts');
      const command = {
        layout,
        id: config.cluster,
        plugins: options.plugins,
        alone: plan.alone ?? false,
        signal,
        clock,
        emit,
        failure,
      };
      const cluster = await joinCluster(options.database, command, engine);
      engine = cluster;
      config = { ...config, cluster: cluster.id };
    }

    unlock ??= lock();
    if (!exists && existsSync(layout.config))
      throw new CorpusLockedError(`Another run has just created ${layout.root}. Try again.`);
    for (const folder of [layout.root, layout.raw, layout.cache]) sweep(folder, isTemporary);
    if (config.format < FORMAT_VERSION) {
      await migrateFiles(layout, config.format);
      warn(
        'migrated',
        `The corpus moves from format ${config.format} to ${FORMAT_VERSION}, which earlier releases cannot open.`,
      );
      config = { ...config, format: FORMAT_VERSION };
    }
    const edited = plan.vetEdit ? editedFiles(layout, before, config) : [];
    const { format, cluster } = config;
    const stored = edited.length > 0 ? { ...before, format, cluster } : config;
    if (!exists || JSON.stringify(stored) !== JSON.stringify(before)) await writeConfig(layout, stored);
    noticeReplacedLists(before, config, unset, warn);

    await engine.begin();

    const { executor, useState } = engine;
    const shared = { layout, executor, useState, clock, lookup, signal, emit, catalog, enter };
    const runWith = ({ config, options }: Pick<CrawlRun, 'config' | 'options'>): CorpusRun => ({
      ...shared,
      config: { ...config, format, cluster },
      options,
      sites: new Sites(options),
    });
    let run = runWith({ config, options });
    await blocklists?.store();
    await settleSwap(layout);
    const checked = await mendDamage(run);
    await restoreLog(run);
    if (plan.vetEdit && edited.length > 0) {
      const undone = async (): Promise<CorpusRun> => {
        const earlier = runWith(await configure(true));
        await blocklists?.store();
        return earlier;
      };
      run = await plan.vetEdit(run, { files: edited, undone });
      await writeConfig(layout, run.config);
    }
    if (plan.command !== 'check') await rememberReferences(layout, run.options.references);
    sweepBlocklists(layout, run.options.blocklists);
    retryOverruns(run);
    const result = await work(run, engine);
    await engine.close();
    catalog.close();
    await noticeGlobs(run, before, given);
    await trustFiles(layout, checked);
    const urgent = options.strict ? [...notices.values()].filter(({ code }) => needsPerson(code)) : [];
    const problems = [...(result.problems ?? []), ...urgent];
    for (const { code, message } of problems) emit({ type: 'problem', code, message });
    return {
      ...result,
      ...('seconds' in result && { seconds: stopwatch.seconds() }),
      problems: problems.map(({ message }) => withoutCredentials(message)),
      notices: [...notices.keys()],
    };
  } catch (error) {
    failure.signal.throwIfAborted();
    if (unlock && isDamage(error)) {
      await distrustFiles(layout);
      const advice = 'Run the same command again: it reads every file first, and mends what it can.';
      throw new Error(`${messageOf(error)}. ${advice}`, { cause: error });
    }
    const cause = writeFailure(error);
    if (cause === null) throw error;
    const message = `Cannot write in ${layout.root}: ${cause}. Nothing committed is lost: make room, and run the same command again.`;
    throw new Error(message, { cause: error });
  } finally {
    await engine?.close();
    try {
      catalog.close();
    } catch {
      // The run has failed already, as on a full disk, and the write-ahead log holds all that it has committed.
    }
    unlock?.();
  }
}
