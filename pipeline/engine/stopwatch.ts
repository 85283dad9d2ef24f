import type { Phase, RunResult } from '../library/types.ts';

/** Shares a command's whole time out among its phases. */
export class Stopwatch {
  readonly #milliseconds: Partial<Record<Phase, number>> = {};
  #phase: Phase = 'start';
  #since: number;

  constructor(startedAt: number) {
    this.#since = startedAt;
  }

  /** Ends the phase before. */
  enter(phase: Phase): void {
    const now = performance.now();
    this.#milliseconds[this.#phase] = (this.#milliseconds[this.#phase] ?? 0) + now - this.#since;
    [this.#phase, this.#since] = [phase, now];
  }

  seconds(): RunResult['seconds'] {
    this.enter(this.#phase);
    return Object.fromEntries(
      Object.entries(this.#milliseconds).map(([phase, took]) => [phase, Math.round(took) / 1000]),
    );
  }
}
