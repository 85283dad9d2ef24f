import { setTimeout } from 'node:timers/promises';
import type { Executor, LimitExceeded, UnitName } from '../../corpus/run/units.ts';
import type { UnitJob } from './jobs.ts';
import type { JobQueue, Submitter } from './queue.ts';

const POLL_MS = 50;

const LABELS: Record<UnitName, string> = {
  extract: 'extract a raw segment',
  learn: 'look for repeated passages',
  lines: "list a part's lines",
  match: 'match parts with a reference',
  search: 'search a part for benchmarks',
  scatter: 'unpack a part for the shuffle',
  shard: 'write an export shard',
  tokens: 'write token files',
};

export type UnitQueue = JobQueue<UnitJob, LimitExceeded | null>;

/** Submits each unit as a job, and waits for a worker to have done it. */
export class ClusterExecutor implements Executor {
  /** Jobs in the queue at once: enough for the cores of a large cluster. */
  readonly width = 512;
  readonly runHere: Executor['runHere'];
  readonly #queue: UnitQueue;
  readonly #submitter: Submitter;
  readonly #failure = new AbortController();
  #poll: Promise<Set<string>> | undefined;

  constructor(queue: UnitQueue, submitter: Submitter, local: Executor) {
    this.runHere = (...task) => local.runHere(...task);
    this.#queue = queue;
    this.#submitter = submitter;
  }

  async run(unit: UnitName, input: unknown): Promise<LimitExceeded | undefined> {
    const id = this.#queue.newId();
    try {
      await this.#submitter.patiently(() => this.#queue.add(id, LABELS[unit], { unit, input: JSON.stringify(input) }));
      while (!(await this.#finished()).has(id)) this.#failure.signal.throwIfAborted();
      return (await this.#queue.collect(id)) ?? undefined;
    } catch (error) {
      this.#failure.abort(error);
      throw error;
    }
  }

  /** One query serves all the units that wait. */
  #finished(): Promise<Set<string>> {
    const { signal, patiently } = this.#submitter;
    const look = async (): Promise<Set<string>> => {
      await this.#queue.workers();
      return new Set(await this.#queue.ids('completed', 'failed'));
    };
    this.#poll ??= setTimeout(POLL_MS, undefined, { signal })
      .then(() => patiently(look))
      .finally(() => {
        this.#poll = undefined;
      });
    return this.#poll;
  }
}
