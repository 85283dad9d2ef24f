import type { IncomingMessage, ServerResponse } from 'node:http';
import { LIMITS, Refusal } from './contract.ts';

/** How long a caller has to take the answer that says its time is up. */
const LAST_ANSWER_MS = 1000;

/**
 * Holds a request, with the sending of its answer, to the time limit. The signal aborts when the time is up or the
 * caller leaves. `onEnd` is called once, however the request ends.
 */
export function limitTime(request: IncomingMessage, response: ServerResponse, onEnd: () => void): AbortSignal {
  const { socket } = request;
  const stop = new AbortController();
  let timer = setTimeout(() => {
    stop.abort(new Refusal('timeout', `Over the limit of ${LIMITS.seconds} s for one request.`));
    const callerIsSlow = !request.complete || response.headersSent;
    timer = setTimeout(() => socket.destroy(), callerIsSlow ? 0 : LAST_ANSWER_MS);
  }, LIMITS.seconds * 1000);

  let hasEnded = false;
  const end = (): void => {
    if (hasEnded) return;
    hasEnded = true;
    socket.off('close', end);
    clearTimeout(timer);
    if (!response.writableFinished) stop.abort();
    onEnd();
  };
  response.on('close', end);
  // A pipelined response that waits for its turn has no socket yet, and is not told when the connection closes.
  if (!response.socket) socket.setMaxListeners(0).on('close', end);
  return stop.signal;
}

/** Stops waiting for some work, which itself goes on. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
  });
}
