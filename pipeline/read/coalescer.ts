/** Rejects as soon as the signal aborts, and leaves the work to go on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

interface Flight<T> {
  result: Promise<T>;
  stop: AbortController;
  waiting: number;
}

/** Does a piece of work once for all who ask for it at the same time. It is stopped when the last of them leaves. */
export class Flights<T> {
  readonly #flights = new Map<string, Flight<T>>();

  async join(key: string, signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    let flight = this.#flights.get(key);
    if (!flight) {
      const stop = new AbortController();
      flight = { result: work(stop.signal), stop, waiting: 0 };
      this.#flights.set(key, flight);
    }
    flight.waiting++;
    try {
      return await unlessAborted(flight.result, signal);
    } finally {
      if (--flight.waiting === 0) {
        this.#flights.delete(key);
        if (signal?.aborted) flight.stop.abort();
      }
    }
  }
}
