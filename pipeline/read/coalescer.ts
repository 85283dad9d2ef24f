/** Rejects as soon as the signal aborts, and leaves the work to go on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

interface SharedWork<T> {
  result: Promise<T>;
  stop: AbortController;
  waiting: number;
}

/** Does a piece of work once for all who ask for it at the same time. It is stopped when the last of them leaves. */
export class Coalescer<T> {
  readonly #inProgress = new Map<string, SharedWork<T>>();

  async join(key: string, signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    let shared = this.#inProgress.get(key);
    if (!shared) {
      const stop = new AbortController();
      shared = { result: work(stop.signal), stop, waiting: 0 };
      this.#inProgress.set(key, shared);
    }
    shared.waiting++;
    try {
      return await unlessAborted(shared.result, signal);
    } finally {
      if (--shared.waiting === 0) {
        this.#inProgress.delete(key);
        if (signal?.aborted) shared.stop.abort();
      }
    }
  }
}
