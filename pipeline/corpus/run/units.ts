import type { PluginFiles } from '../../plugins/load.ts';
import type { Layout } from '../files/layout.ts';
import type { Failure } from '../records/reasons.ts';
import type { Convert } from './converter.ts';

export type UnitName = 'extract' | 'learn' | 'lines' | 'match' | 'search' | 'scatter' | 'shard' | 'tokens';

/** The tasks that answer with a value. */
export type LocalTask = 'seal' | 'index' | 'push';

export interface UnitContext {
  layout: Layout;
  /** Says which document the unit is at, or with null that it is at none. The limits on one document count from here. */
  step(index: number | null): void;
  pluginFiles: PluginFiles;
  convert: Convert;
}

/** A piece of a stage's work. It takes JSON, writes its files atomically, and is harmless to run twice. */
export type Unit<Input> = (input: Input, context: UnitContext) => Promise<void>;

/** A unit leaves its result in files. All that comes back is whether one document ended it. */
export type LimitExceeded = { step: number; limit: 'time' | 'heap' };

/** Runs units: on this machine's threads, or on other machines. */
export interface Executor {
  /** How many units are worth running at once. */
  width: number;
  /** The same for extracting so many bytes of compressed HTML or PDF, where that may be fewer. It may grow as the units run. */
  widthFor?(rawBytes: number): number;
  /** Says that PDFs will soon be extracted, so that a converter can start meanwhile. */
  expectPdfs?(): void;
  run(name: UnitName, input: unknown): Promise<LimitExceeded | undefined>;
  /** Runs a task that answers with a value, always on this machine. The buffers in `moved` are not copied. */
  runHere<Result>(name: LocalTask, input: unknown, moved: ArrayBuffer[]): Promise<Result>;
}

/** `seconds` are those of CPU time, or of a hang: see time-limit.ts. */
export const DOCUMENT_LIMITS = { seconds: 30, heapMiB: 1024 };

/** What becomes of a document that runs past a limit. */
export function overLimit(
  limit: LimitExceeded['limit'],
  work = 'extraction',
  { seconds, heapMiB } = DOCUMENT_LIMITS,
): Failure {
  return limit === 'time'
    ? { reason: 'timeout', detail: `${work} took over the limit of ${seconds} s` }
    : { reason: 'too-large', detail: `${work} needed over the limit of ${heapMiB} MiB` };
}

/** The steps that ended an earlier try of a unit, each with the limit that it ran past. */
export type StepsOverLimit = Record<number, LimitExceeded['limit']>;

/**
 * A document that runs past a limit takes its thread with it. The unit then starts again, and finds that step in its
 * input's `overLimit`, so that it passes over it.
 */
export async function runWithinLimits(executor: Executor, name: UnitName, input: object): Promise<void> {
  const overLimit: StepsOverLimit = {};
  for (;;) {
    const stopped = await executor.run(name, { ...input, overLimit });
    if (!stopped) return;
    if (stopped.step in overLimit) throw new Error(`The ${name} stage cannot keep within the ${stopped.limit} limit.`);
    overLimit[stopped.step] = stopped.limit;
  }
}
