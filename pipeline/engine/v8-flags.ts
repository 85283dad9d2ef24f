// V8's defaults suit a program that runs for days on a large heap. These flags change only how fast code runs.

import { setFlagsFromString } from 'node:v8';

/** Each flag as a run needs it, and as V8 has it by default. */
const FLAGS: [ours: string, usual: string][] = [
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

let users = 0;

/** Flags hold for the whole process. So they are taken back after the last work, and any that it was started with stays. */
export async function withV8Flags<Result>(work: () => Promise<Result>): Promise<Result> {
  const given = new Set(process.execArgv.map(nameOf));
  const flags = FLAGS.filter(([ours]) => !given.has(nameOf(ours)));
  if (users++ === 0) for (const [ours] of flags) setFlagsFromString(ours);
  try {
    return await work();
  } finally {
    if (--users === 0) for (const [, usual] of flags) setFlagsFromString(usual);
  }
}
