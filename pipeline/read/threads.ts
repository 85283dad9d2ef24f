import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import type { Chunk } from '../corpus/records/chunk.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { DOCUMENT_LIMITS, overLimit } from '../corpus/run/units.ts';
import { ThreadPool } from '../engine/threads/pool.ts';
import type { Task } from '../engine/threads/thread.ts';
import type { Extraction } from '../extract/page.ts';
import type { CutInput, PageInput } from './tasks.ts';

/** Two at least, so that one slow page does not hold up all others. */
const THREADS = Math.max(2, availableParallelism());

/** Extracts and chunks single pages off the event loop, within the limits on one document. */
export class PageExtractor {
  /** Pages wait here and not in the pool, so that each has a watch only while it has a thread. */
  readonly #turns = new PQueue({ concurrency: THREADS });
  readonly #limits: typeof DOCUMENT_LIMITS;
  readonly #pool: ThreadPool;

  constructor(limits = DOCUMENT_LIMITS) {
    this.#limits = limits;
    this.#pool = new ThreadPool(limits, THREADS, 600_000);
  }

  extract(
    { pluginFiles, ...input }: PageInput & Pick<Task, 'pluginFiles'>,
    signal?: AbortSignal,
  ): Promise<Extraction | Failure> {
    return this.#run({ name: 'extract-page', root: '', pluginFiles, input }, 'extraction', signal);
  }

  cut(input: CutInput, signal?: AbortSignal): Promise<Chunk[] | Failure> {
    return this.#run({ name: 'cut-page', root: '', pluginFiles: {}, input }, 'chunking', signal);
  }

  async #run<Result>(task: Task, work: string, signal?: AbortSignal): Promise<Result | Failure> {
    const outcome = await this.#turns.add(() => this.#pool.run<Result>(task, signal), { signal });
    return 'result' in outcome ? outcome.result : overLimit(outcome.exceeded.limit, work, this.#limits);
  }
}
