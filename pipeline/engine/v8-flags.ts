// V8's defaults suit a program that runs for days on a large heap. These flags change only how fast code runs.

import { setFlagsFromString } from 'node:v8';

/** A flag as we need it, and as V8 has it by default. */
type Flag = [ours: string, usual: string];

const FLAGS: Flag[] = [
  // One large page can convince V8 that the objects of a page live long. It then allocates every later page's where only
  // a full collection frees them, and extraction costs a quarter more.
  ['--no-allocation-site-pretenuring', '--allocation-site-pretenuring'],
  // A thread's heap is so small that V8 finds it nearly full all the time, and would mark it ten times a second.
  ['--no-incremental-marking-task', '--incremental-marking-task'],
  // Compiling is a quarter of a short run. These shorten it, and the code is about as fast.
  ['--no-turbo-loop-peeling', '--turbo-loop-peeling'],
  ['--max-inlined-bytecode-size-cumulative=400', '--max-inlined-bytecode-size-cumulative=920'],
  // A new thread would otherwise collect all of its heap again and again while that grows to its working size.
  ['--initial-old-space-size=64', '--initial-old-space-size=0'],
];
// Few functions of the extractors are hot enough to repay their compiling, so each must run six times as long first.
// Only Node 20 has this flag, and the others would complain of it.
if (process.versions.node.startsWith('20.')) FLAGS.push(['--interrupt-budget=400000', '--interrupt-budget=67584']);

const nameOf = (flag: string): string => flag.replaceAll('_', '-').replace(/^--(?:no-?)?|=.*/g, '');

/** Flags hold for the whole process. So they are taken back after the last work, and any that it was started with stays. */
function setterOf(all: Flag[]): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const given = new Set(process.execArgv.map(nameOf));
  const flags = all.filter(([ours]) => !given.has(nameOf(ours)));
  let users = 0;
  return async (work) => {
    if (users++ === 0) for (const [ours] of flags) setFlagsFromString(ours);
    try {
      return await work();
    } finally {
      if (--users === 0) for (const [, usual] of flags) setFlagsFromString(usual);
    }
  };
}

export const withV8Flags = setterOf(FLAGS);

/**
 * Large pages outlive the quick collections, and fill a thread's small heap every second. With room to treble, extraction
 * takes a twentieth less time. The other stages would only take more memory.
 */
export const withRoomForPages = setterOf([['--heap-growing-percent=200', '--heap-growing-percent=0']]);
