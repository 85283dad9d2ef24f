export const BURST = 2;

/** When a host may be asked next. It only does arithmetic: the caller brings the time and does the waiting. */
export class TokenBucket {
  /** The least time between the end of one request and the start of the next: the Crawl-delay. */
  gapMs = 0;
  /** From Retry-After. */
  pausedUntil = 0;
  /** The time that one token takes to come back. 0 does not pace. */
  intervalMs = 0;
  #tokens = BURST;
  #spentAt = Number.NEGATIVE_INFINITY;

  tokens(now: number): number {
    if (this.intervalMs === 0) return BURST;
    return Math.min(BURST, this.#tokens + Math.max(0, now - this.#spentAt) / this.intervalMs);
  }

  waitMs(now: number): number {
    // A clock that was set back must not hold the host for as long.
    this.#spentAt = Math.min(this.#spentAt, now);
    const refill = (1 - this.tokens(now)) * this.intervalMs;
    return Math.ceil(Math.max(0, refill, this.#spentAt + this.gapMs - now, this.pausedUntil - now));
  }

  /**
   * Pays for a request when it ends. Paying at its start would let a slow handshake
   * push it up against the next one, and the server would see more than the rate.
   */
  spend(now: number): void {
    this.#tokens = this.tokens(now) - 1;
    this.#spentAt = now;
  }
}
