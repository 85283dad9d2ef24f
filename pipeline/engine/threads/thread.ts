import type { MessagePort } from 'node:worker_threads';
import { packError } from '../../corpus/errors.ts';
import { layoutOf } from '../../corpus/files/layout.ts';
import type { Unit, UnitName } from '../../corpus/run/units.ts';
import type { PluginFiles } from '../../plugins/load.ts';
import { joinLink } from '../converters/link.ts';

export interface Task {
  name: keyof typeof TASKS;
  /** The corpus folder. A single page has none, and gives ''. */
  root: string;
  pluginFiles: PluginFiles;
  input: unknown;
}

/** A task as the pool hands it to a thread. */
interface LinkedTask extends Task {
  /** Shared with the main thread: the document that the task is at or -1, and then 1 once the task itself has ended. */
  position: Int32Array;
  /** Leads to the converters. */
  port: MessagePort;
}

// With Node's 8 KiB, nearly every document would get memory of its own, which the garbage collector must track.
Buffer.poolSize = 2 ** 17;

/** Loaded on demand: a night on which nothing is extracted need not load the extractors. */
const UNITS: Record<UnitName, () => Promise<Unit<never>>> = {
  extract: async () => (await import('../../visit/unit.ts')).visitPart,
  learn: async () => (await import('../../extract/repeats/learn-unit.ts')).learnHosts,
  lines: async () => (await import('../../visit/lines/census-unit.ts')).takeCensus,
  match: async () => (await import('../../dedup/against/match-unit.ts')).matchParts,
  search: async () => (await import('../../dedup/contamination/search-unit.ts')).searchPart,
  scatter: async () => (await import('../../export/scatter.ts')).scatterPart,
  shard: async () => (await import('../../export/shard-unit.ts')).writeShard,
  tokens: async () => (await import('../../export/tokens/unit.ts')).writeTokens,
};

/** Beside the units, the tasks that answer with a value, and so never go to another machine. */
const TASKS = {
  ...UNITS,
  seal: async () => (await import('../../ingest/seal.ts')).sealShare,
  index: async () => (await import('../../search/tasks.ts')).indexedChunksOf,
  push: async () => (await import('../../search/tasks.ts')).chunksOf,
  'extract-page': async () => (await import('../../read/tasks.ts')).extractOne,
  'cut-page': async () => (await import('../../read/tasks.ts')).cutOne,
};

export default async function runTask({
  name,
  root,
  pluginFiles,
  input,
  position,
  port,
}: LinkedTask): Promise<unknown> {
  const work = await TASKS[name]();
  try {
    return await work(input as never, {
      layout: layoutOf(root),
      pluginFiles,
      convert: joinLink(port),
      step: (index) => Atomics.store(position, 0, index ?? -1),
    });
  } finally {
    Atomics.store(position, 1, 1);
  }
}

/** The entry point of a worker thread. */
export function onThread(task: LinkedTask): Promise<unknown> {
  return runTask(task).catch((error) => Promise.reject(packError(error)));
}
