// How V8 is set up in a converter process.

import { setFlagsFromString } from 'node:v8';

/** For its command line. With a lower limit than the process has, V8 collects its garbage in time. */
export const heapFlags = (mebibytes: number): string[] => [
  `--max-old-space-size=${Math.round(0.6 * mebibytes)}`,
  '--min-semi-space-size=16',
];

/**
 * Node's own modules come compiled, but V8 takes that code only while all flags have their defaults. Without it, a thread
 * takes twice as long to start. A heap that exists keeps its sizes.
 */
export function resetHeapFlags(): void {
  for (const flag of heapFlags(0)) setFlagsFromString(flag.replace(/\d+$/, '0'));
}

const FLAGS = [
  // On a few files, the optimising compilers cost more than they save. This keeps them for the code that runs most.
  '--wasm-tiering-budget=100000000',
  // Only Node 20 has this flag.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=600000'] : []),
  // The layout has many warm functions and no hot one, so each must be quick to compile.
  '--max-inlined-bytecode-size=100',
  '--max-inlined-bytecode-size-cumulative=120',
  '--no-turbo-loop-peeling',
  // Little outlives its page, so a collection is too short to share among threads.
  '--no-parallel-scavenge',
  '--no-allocation-site-pretenuring',
  // Most of PDFium's functions are never called, and need not be checked.
  '--wasm-lazy-validation',
];

export function tuneV8(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
