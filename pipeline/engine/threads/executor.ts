import { availableParallelism } from 'node:os';
import type { LocalTask } from '../../corpus/run/units.ts';
import { DOCUMENT_LIMITS, type Executor, type LimitExceeded, type UnitName } from '../../corpus/run/units.ts';
import type { PluginFiles } from '../../plugins/load.ts';
import type { OpenExecutor } from '../index.ts';
import { type Outcome, ThreadPool } from './pool.ts';
import type { Task } from './thread.ts';

/** An idle thread collects no garbage, so after this long it is ended. Only extraction is slow to warm up again. */
const REST_MS = 2000;
/** Compiling the extractors costs each thread about as much as extracting this much compressed HTML. */
const WARM_UP_BYTES = 24 * 2 ** 20;

export const onThreads: OpenExecutor = (root, pluginFiles, signal) => new ThreadExecutor(root, pluginFiles, signal);

/** Runs the tasks of one corpus on this machine's cores. */
export class ThreadExecutor implements Executor {
  readonly width = availableParallelism();
  readonly #corpus: Pick<Task, 'root' | 'pluginFiles'>;
  readonly #signal: AbortSignal;
  readonly #pool: ThreadPool;
  #running = 0;
  #isExtracting = false;
  #resting: NodeJS.Timeout | undefined;

  constructor(root: string, pluginFiles: PluginFiles, signal: AbortSignal, limits = DOCUMENT_LIMITS) {
    this.#corpus = { root, pluginFiles };
    this.#signal = signal;
    this.#pool = new ThreadPool(limits, this.width, 60_000);
  }

  /** A thread that warms up keeps a second core compiling. One that waits long for a converter or a plug-in does not. */
  widthFor(rawBytes: number): number {
    if (this.#pool.converters.haveMuchWork || Object.keys(this.#corpus.pluginFiles).length > 0) return this.width;
    return Math.min(this.width, Math.max(Math.ceil(this.width / 2), Math.floor(rawBytes / WARM_UP_BYTES)));
  }

  expectPdfs(): void {
    this.#pool.converters.prepare();
  }

  async run(name: UnitName, input: unknown): Promise<LimitExceeded | undefined> {
    this.#isExtracting = name === 'extract';
    const outcome = await this.#submit(name, input);
    return 'exceeded' in outcome ? outcome.exceeded : undefined;
  }

  async runHere<Result>(name: LocalTask, input: unknown, moved: ArrayBuffer[]): Promise<Result> {
    // It takes no step, so it exceeds no limit.
    return ((await this.#submit(name, input, moved)) as { result: Result }).result;
  }

  close(): Promise<void> {
    clearTimeout(this.#resting);
    return this.#pool.close();
  }

  async #submit(name: Task['name'], input: unknown, moved?: ArrayBuffer[]): Promise<Outcome<unknown>> {
    clearTimeout(this.#resting);
    this.#running++;
    try {
      return await this.#pool.run({ name, input, ...this.#corpus }, this.#signal, moved);
    } finally {
      if (--this.#running === 0 && !this.#isExtracting)
        this.#resting = setTimeout(() => this.#pool.endThreads(), REST_MS).unref();
    }
  }
}
