// How a worker thread reaches the converters, which the main thread keeps.

import { once } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { Convert, Job } from '../../corpus/run/converter.ts';
import { ownThreadId, type Reading, usageOfThread } from '../../corpus/run/time-limit.ts';
import type { Converters } from './index.ts';

/** The main thread's end, for one task. The task takes `port` with it. */
export class Link {
  readonly port: MessagePort;
  readonly #own: MessagePort;
  readonly #closed = new AbortController();
  /** Null until a thread has taken the task. */
  #threadId: number | null = null;
  #isConverting = false;
  #conversions = 0;

  constructor(converters: Converters) {
    ({ port1: this.#own, port2: this.port } = new MessageChannel());
    this.#own.on('message', async (message: Job | number) => {
      if (typeof message === 'number') {
        this.#threadId = message;
        return;
      }
      this.#isConverting = true;
      this.#conversions++;
      // A Buffer arrives as a plain Uint8Array.
      const job = { ...message, bytes: Buffer.from(message.bytes.buffer) };
      const result = await converters.convert(job, this.#closed.signal);
      this.#isConverting = false;
      if (!this.#closed.signal.aborted) this.#own.postMessage(result);
    });
  }

  /** For the time limit of the task's thread at a step. A converter has a limit of its own, so this one starts anew after it. */
  reading(step: number): Reading | null {
    if (this.#threadId === null || this.#isConverting) return null;
    return { step: `${step} ${this.#conversions}`, ...usageOfThread(this.#threadId) };
  }

  /** Also ends a converter that is still at work. */
  close(): void {
    this.#closed.abort();
    this.#own.close();
  }
}

/** The worker thread's end. It says which thread has taken the task. */
export function joinLink(port: MessagePort): Convert {
  port.postMessage(ownThreadId());
  return async (job) => {
    // A copy, as the body is a view of a buffer that holds other pages too.
    const bytes = new Uint8Array(job.bytes);
    port.postMessage({ ...job, bytes }, [bytes.buffer]);
    return (await once(port, 'message'))[0];
  };
}
