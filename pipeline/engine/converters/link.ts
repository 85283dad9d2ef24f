// How a worker thread reaches the converters, which the main thread keeps.

import { once } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { Convert, Job } from '../../corpus/run/converter.ts';
import type { Converters } from './index.ts';

/** The main thread's end, for one task. The task takes `port` with it. */
export class Link {
  readonly port: MessagePort;
  /** A converter is at work. It has a time limit of its own, so the thread's does not run. */
  isBusy = false;
  readonly #own: MessagePort;
  readonly #closed = new AbortController();

  constructor(converters: Converters, onAnswer = (): void => {}) {
    ({ port1: this.#own, port2: this.port } = new MessageChannel());
    this.#own.on('message', async (job: Job) => {
      this.isBusy = true;
      // A Buffer arrives as a plain Uint8Array.
      const result = await converters.convert({ ...job, bytes: Buffer.from(job.bytes.buffer) }, this.#closed.signal);
      this.isBusy = false;
      if (this.#closed.signal.aborted) return;
      onAnswer();
      this.#own.postMessage(result);
    });
  }

  /** Also ends a converter that is still at work. */
  close(): void {
    this.#closed.abort();
    this.#own.close();
  }
}

/** The worker thread's end. */
export function convertThrough(port: MessagePort): Convert {
  return async (job) => {
    // A copy, as the body is a view of a buffer that holds other pages too.
    const bytes = new Uint8Array(job.bytes);
    port.postMessage({ ...job, bytes }, [bytes.buffer]);
    return (await once(port, 'message'))[0];
  };
}
