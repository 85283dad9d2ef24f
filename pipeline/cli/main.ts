#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { runCli } from './run-cli.ts';

// One large page can convince V8 that the objects of a page live long. It then allocates every later page's where only
// a full collection frees them, and extraction costs a quarter more. The library leaves its host's flags alone.
setFlagsFromString('--no-allocation-site-pretenuring');

const stop = new AbortController();
// npm passes on the Ctrl-C that the terminal has already sent, so a second signal cannot mean "at once".
for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => stop.abort(name));
const { argv, env, stdout, stderr } = process;
// A reader such as `head` may leave before the end. That is no reason to stop a crawl.
for (const stream of [stdout, stderr]) stream.on('error', () => {});
process.exitCode = await runCli(argv.slice(2), { env, stdout, stderr, signal: stop.signal });
