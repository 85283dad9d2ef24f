#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { runCli } from './run-cli.ts';

// V8's defaults suit a program that runs for days on a large heap. The library leaves its host's flags alone.
const V8_FLAGS = [
  // One large page can convince V8 that the objects of a page live long. It then allocates every later page's where only
  // a full collection frees them, and extraction costs a quarter more.
  '--no-allocation-site-pretenuring',
  // A thread's heap is so small that V8 finds it nearly full all the time, and would mark it ten times a second.
  '--no-incremental-marking-task',
  // Compiling is a quarter of a short run. These shorten it, and the code is about as fast.
  '--no-turbo-loop-peeling',
  '--max-inlined-bytecode-size-cumulative=400',
  // Few functions of the extractors are hot enough to repay their compiling, so each must run six times as long first.
  // Only Node 20 has this flag, and the others would complain of it.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=400000'] : []),
  // A new thread would otherwise collect all of its heap again and again while that grows to its working size.
  '--initial-old-space-size=64',
];
for (const flag of V8_FLAGS) setFlagsFromString(flag);

const stop = new AbortController();
// npm passes on the Ctrl-C that the terminal has already sent, so a second signal cannot mean "at once".
for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => stop.abort(name));
const { argv, env, stdout, stderr } = process;
// A reader such as `head` may leave before the end. That is no reason to stop a crawl.
for (const stream of [stdout, stderr]) stream.on('error', () => {});
process.exitCode = await runCli(argv.slice(2), { env, stdout, stderr, signal: stop.signal, startedAt: 0 });
