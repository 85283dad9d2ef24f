// A thread of each converter process. It stays awake while native code holds the others, and no heap limit counts that
// code's memory.

import { writeSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { killGroup, OUT_OF_MEMORY } from './kill.ts';

const WATCH_EVERY_MS = 25;
const { mebibytes, parent } = workerData as { mebibytes: number; parent: number };

function isWithinLimits(): boolean {
  try {
    // This sends nothing, but throws if the run has been killed.
    process.kill(parent, 0);
    if (process.memoryUsage.rss() <= mebibytes * 2 ** 20) return true;
    writeSync(2, OUT_OF_MEMORY);
  } catch {}
  return false;
}

parentPort?.postMessage('watching');
// Waiting on what never changes is a sleep, and cheaper than a timer.
const never = new Int32Array(new SharedArrayBuffer(4));
while (isWithinLimits()) Atomics.wait(never, 0, 0, WATCH_EVERY_MS);
killGroup(process.pid);
