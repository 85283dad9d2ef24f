import type { Job } from 'bullmq';
import { type Clock, systemClock } from '../../corpus/run/clock.ts';

/**
 * A clock that calls `onLost` once a job's lock may have run out. The pacer reads the time just before it sends
 * a request, so a worker that wakes from a freeze sends none: a timer might fire only after the request had gone.
 */
export function lockedClock(job: Job, lockMs: number, onLost: () => void): Clock & { stop(): void } {
  let safeUntil = Date.now() + lockMs / 2;
  const now = (): number => {
    if (Date.now() >= safeUntil) onLost();
    return Date.now();
  };
  // BullMQ renews the lock too, but does not say from when that counts.
  const renew = async (): Promise<void> => {
    const askedAt = now();
    if ((await job.extendLock(job.token as string, lockMs)) === 0) onLost();
    else safeUntil = askedAt + lockMs;
  };
  const tryToRenew = (): void => void renew().catch(() => {});
  const timer = setInterval(tryToRenew, lockMs / 4);
  tryToRenew();
  return { now, sleep: systemClock.sleep, stop: () => clearInterval(timer) };
}
