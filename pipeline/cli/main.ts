#!/usr/bin/env node
import { CorpusLockedError, messageOf, UsageError } from '../corpus/errors.ts';
import { VERSION } from '../corpus/version.ts';
import { OPTIONS } from '../options/declarations.ts';
import type { Command, CommandOutput } from './command.ts';
import { COMMANDS } from './commands/index.ts';
import { commandHelp, commandNamed, overview, parseArguments } from './parse.ts';
import { openDisplay } from './progress.ts';
import { printable } from './terminal.ts';

const EXIT = { done: 0, failed: 1, usage: 2, locked: 3, SIGINT: 130, SIGTERM: 143 };

const stop = new AbortController();

function print(lines: string[]): number {
  if (lines.length > 0) process.stdout.write(`${printable(lines.join('\n'))}\n`);
  return EXIT.done;
}

function complain(message: string): void {
  process.stderr.write(`corpusmill: ${printable(message.replace(/\s*\n\s*/g, ' '))}\n`);
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
function toJson(value: object): string {
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

async function execute(command: Command, words: string[]): Promise<number> {
  const { operands, flags, options } = parseArguments(command, words, process.env);
  const { corpus = OPTIONS.corpus.default, unset = [], json } = flags;
  // npm passes on the Ctrl-C that the terminal has already sent, so a second signal cannot mean "at once".
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => stop.abort(name));
  const display = await openDisplay(process.stderr);
  let output: CommandOutput;
  try {
    output = await command.run({
      operands,
      flags,
      session: { corpus, options, unset, signal: stop.signal, onEvent: display.show },
    });
  } finally {
    display.close();
  }
  print(json ? [toJson(output.result)] : output.lines);
  for (const problem of output.problems ?? []) complain(problem);
  return output.problems?.length ? EXIT.failed : EXIT.done;
}

async function main([name, ...words]: string[]): Promise<number> {
  if (name === '--version') return print([VERSION]);
  const asksHelp = (word: string | undefined): boolean => word === '--help' || word === '-h';
  if (name === 'help' || asksHelp(name)) {
    const command = COMMANDS.find((command) => command.name === words[0]);
    return print([await (command ? commandHelp(command) : overview())]);
  }
  const command = commandNamed(name);
  return words.some(asksHelp) ? print([await commandHelp(command)]) : execute(command, words);
}

function exitFor(error: unknown): number {
  if (stop.signal.aborted) {
    complain('Stopped. The same command goes on from here.');
    return EXIT[stop.signal.reason as 'SIGINT' | 'SIGTERM'];
  }
  complain(messageOf(error));
  if (process.env.CORPUSMILL_DEBUG) console.error(error);
  if (error instanceof UsageError) return EXIT.usage;
  return error instanceof CorpusLockedError ? EXIT.locked : EXIT.failed;
}

// A reader such as `head` may leave before the end. That is no reason to stop a crawl.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
process.exitCode = await main(process.argv.slice(2)).catch(exitFor);
