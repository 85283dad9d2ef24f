import { Piscina } from 'piscina';
import { builtFile } from '../../corpus/built.ts';
import { codeOf, messageOf, unpackError } from '../../corpus/errors.ts';
import { type Reading, watchTimeLimit } from '../../corpus/run/time-limit.ts';
import type { DOCUMENT_LIMITS, LimitExceeded } from '../../corpus/run/units.ts';
import { Converters } from '../converters/index.ts';
import { Link } from '../converters/link.ts';
import type { Task } from './thread.ts';

/**
 * Node lets a thread pass its heap limit by 16 MiB, and beyond that aborts the whole process. One garbage collection can
 * add a third of the young generation to that heap, which with the default of 48 MiB is too much.
 */
const YOUNG_MIB = 24;

export type Outcome<Result> = { result: Result } | { exceeded: LimitExceeded };

/**
 * Runs tasks on threads, and ends a thread that spends too much time or heap on one document. A task says by its `step`
 * where the limits count. Idle, the pool lets the process end.
 */
export class ThreadPool {
  readonly converters: Converters;
  readonly #limits: typeof DOCUMENT_LIMITS;
  readonly #size: { maxThreads: number; idleTimeout: number };
  #threads: Piscina | undefined;
  #ending: Promise<unknown> = Promise.resolve();

  constructor(limits: typeof DOCUMENT_LIMITS, maxThreads: number, idleMs: number) {
    this.#limits = limits;
    this.#size = { maxThreads, idleTimeout: idleMs };
    this.converters = new Converters(limits);
  }

  /** The buffers in `moved` go to the thread without a copy. */
  async run<Result>(task: Task, signal?: AbortSignal, moved: ArrayBuffer[] = []): Promise<Outcome<Result>> {
    signal?.throwIfAborted();
    this.#threads ??= new Piscina({
      filename: builtFile('engine/threads/thread.js'),
      name: 'onThread',
      minThreads: 0,
      ...this.#size,
      resourceLimits: { maxOldGenerationSizeMb: this.#limits.heapMiB, maxYoungGenerationSizeMb: YOUNG_MIB },
      // Flags of the user's own program, such as --input-type or --test, would break the thread's start.
      execArgv: [],
      recordTiming: false,
    });
    const position = new Int32Array(new SharedArrayBuffer(8)).fill(-1);
    const link = new Link(this.converters);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    let watched = -1;
    const read = (): Reading | null => {
      watched = Atomics.load(position, 0);
      return watched < 0 ? null : link.reading(watched);
    };
    const endWatch = watchTimeLimit(this.#limits.seconds, read, abort);
    signal?.addEventListener('abort', abort);
    try {
      const options = { signal: stop.signal, transferList: [link.port, ...moved] };
      return { result: await this.#threads.run({ ...task, position, port: link.port }, options) };
    } catch (thrown) {
      signal?.throwIfAborted();
      const error = unpackError(thrown);
      const step = Atomics.load(position, 0);
      if (step >= 0 && codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY') return { exceeded: { step, limit: 'heap' } };
      if (stop.signal.aborted) return { exceeded: { step: watched, limit: 'time' } };
      const plugins = Object.values(task.pluginFiles);
      if (plugins.length === 0 || Atomics.load(position, 1) === 1) throw error;
      const suspicion = 'may have exited, thrown outside its functions, or kept too much memory';
      throw new Error(`A thread ended: ${messageOf(error)}. The plug-in ${plugins.join(' or ')} ${suspicion}.`, {
        cause: error,
      });
    } finally {
      endWatch();
      link.close();
      signal?.removeEventListener('abort', abort);
    }
  }

  /** The next task starts new ones. */
  endThreads(): void {
    this.#ending = Promise.all([this.#ending, this.#threads?.destroy()]);
    this.#threads = undefined;
  }

  async close(): Promise<void> {
    this.endThreads();
    await Promise.all([this.#ending, this.converters.close()]);
  }
}
