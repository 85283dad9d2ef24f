#!/usr/bin/env node
import { withV8Flags } from '../engine/v8-flags.ts';
import { runCli } from './run-cli.ts';

const stop = new AbortController();
// npm passes on the Ctrl-C that the terminal has already sent, so a second signal cannot mean "at once".
for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => stop.abort(name));
const { argv, env, stdout, stderr } = process;
// A reader such as `head` may leave before the end. That is no reason to stop a crawl.
for (const stream of [stdout, stderr]) stream.on('error', () => {});
process.exitCode = await withV8Flags(() =>
  runCli(argv.slice(2), { env, stdout, stderr, signal: stop.signal, startedAt: 0 }),
);
