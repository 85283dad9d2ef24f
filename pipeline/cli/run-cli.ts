import { CorpusLockedError, messageOf, UsageError } from '../corpus/errors.ts';
import { VERSION } from '../corpus/version.ts';
import type { SessionRequest } from '../engine/session.ts';
import { OPTIONS } from '../options/declarations.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './commands/index.ts';
import { commandHelp, commandNamed, overview, parseArguments } from './parse.ts';
import { openDisplay } from './progress.ts';
import { printable, printableJson } from './terminal.ts';

const EXIT = { done: 0, failed: 1, usage: 2, locked: 3, SIGINT: 130, SIGTERM: 143 };

/** What a command has of the process that it runs in. */
export interface CliProcess
  extends Pick<NodeJS.Process, 'env' | 'stdout' | 'stderr'>,
    Pick<SessionRequest, 'executor'> {
  /** Aborted with the name of the system's signal. */
  signal: AbortSignal;
}

function print({ stdout }: CliProcess, lines: string[]): number {
  if (lines.length > 0) stdout.write(`${printable(lines.join('\n'))}\n`);
  return EXIT.done;
}

function complain({ stderr }: CliProcess, message: string): void {
  stderr.write(`corpusmill: ${printable(message.replace(/\s*\n\s*/g, ' '))}\n`);
}

async function execute(command: Command, words: string[], host: CliProcess): Promise<number> {
  const { operands, flags, options } = parseArguments(command, words, host.env);
  const { corpus = OPTIONS.corpus.default, unset = [], json } = flags;
  const display = await openDisplay(host.stderr);
  const session = { corpus, options, unset, signal: host.signal, executor: host.executor, onEvent: display.show };
  const output = await command.run({ operands, flags, session }).finally(display.close);
  print(host, json ? [printableJson(output.result)] : output.lines);
  for (const problem of output.problems ?? []) complain(host, problem);
  return output.problems?.length ? EXIT.failed : EXIT.done;
}

async function dispatch([name, ...words]: string[], host: CliProcess): Promise<number> {
  if (name === '--version') return print(host, [VERSION]);
  const asksHelp = (word: string | undefined): boolean => word === '--help' || word === '-h';
  if (name === 'help' || asksHelp(name)) {
    const command = COMMANDS.find((command) => command.name === words[0]);
    return print(host, [await (command ? commandHelp(command) : overview())]);
  }
  const command = commandNamed(name);
  return words.some(asksHelp) ? print(host, [await commandHelp(command)]) : execute(command, words, host);
}

/** Runs one command line, and gives its exit status. */
export async function runCli(words: string[], host: CliProcess): Promise<number> {
  try {
    return await dispatch(words, host);
  } catch (error) {
    if (host.signal.aborted) {
      complain(host, 'Stopped. The same command goes on from here.');
      return EXIT[host.signal.reason as 'SIGINT' | 'SIGTERM'];
    }
    complain(host, messageOf(error));
    if (host.env.CORPUSMILL_DEBUG) console.error(error);
    if (error instanceof UsageError) return EXIT.usage;
    return error instanceof CorpusLockedError ? EXIT.locked : EXIT.failed;
  }
}
