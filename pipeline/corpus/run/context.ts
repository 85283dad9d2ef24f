import PQueue from 'p-queue';
import type { Settings } from '../../options/settings.ts';
import type { Config } from '../config.ts';
import type { Layout } from '../files/layout.ts';
import type { ProgressEvent, Stage } from './events.ts';
import type { Executor } from './units.ts';

const WIDEN_EVERY_MS = 100;

/** What every stage is a function of. It has no network, database or clock: only the crawl has those. */
export interface Run {
  layout: Layout;
  config: Config;
  options: Settings;
  executor: Executor;
  signal: AbortSignal;
  emit(event: ProgressEvent): void;
}

/** Does a stage's units side by side, reporting progress. After a failure it starts no more, and waits for the rest. */
export async function eachUnit<T>(
  run: Run,
  stage: Stage,
  items: T[],
  work: (item: T) => Promise<unknown>,
  width = (): number => run.executor.width,
): Promise<void> {
  const queue = new PQueue({ concurrency: width() });
  const widening = setInterval(() => Object.assign(queue, { concurrency: width() }), WIDEN_EVERY_MS);
  const failures: unknown[] = [];
  let done = 0;
  const attempt = async (item: T): Promise<void> => {
    if (failures.length > 0 || run.signal.aborted) return;
    try {
      await work(item);
      run.emit({ type: 'progress', stage, done: ++done, total: items.length });
    } catch (error) {
      failures.push(error);
    }
  };
  await queue.addAll(items.map((item) => () => attempt(item)));
  clearInterval(widening);
  run.signal.throwIfAborted();
  if (failures.length > 0) throw failures[0];
}
