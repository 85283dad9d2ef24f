import { inspect } from 'node:util';
import { CorpusLockedError, messageOf, UsageError } from '../corpus/errors.ts';
import type { Problem } from '../corpus/run/problems.ts';
import { withoutCredentials } from '../corpus/urls/credentials.ts';
import { VERSION } from '../corpus/version.ts';
import type { SessionRequest } from '../engine/session.ts';
import { OPTIONS } from '../options/declarations.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './commands/index.ts';
import { jsonLog } from './log/json.ts';
import type { CommandEvent, Log } from './log/log.ts';
import { textLog } from './log/text.ts';
import { asksForJsonLog, commandHelp, commandNamed, overview, parseArguments } from './parse.ts';
import { printable, printableJson } from './terminal.ts';

const EXIT = { done: 0, failed: 1, usage: 2, locked: 3, SIGINT: 130, SIGTERM: 143 };

/** What a command has of the process that it runs in. */
export interface CliProcess
  extends Pick<NodeJS.Process, 'env' | 'stdout' | 'stderr'>,
    Pick<SessionRequest, 'executor' | 'startedAt'> {
  /** Aborted with the name of the system's signal. */
  signal: AbortSignal;
}

function print({ stdout }: CliProcess, lines: string[]): number {
  if (lines.length > 0) stdout.write(`${printable(lines.join('\n'))}\n`);
  return EXIT.done;
}

async function execute(command: Command, words: string[], host: CliProcess, log: Log): Promise<number> {
  const { operands, flags, options } = parseArguments(command, words, host.env);
  const { corpus = OPTIONS.corpus.default, unset = [], json } = flags;
  // These wait for the result, so that they are the last thing on the screen.
  const problems: Problem[] = [];
  const onEvent = (event: CommandEvent): void => {
    if (event.type === 'problem') problems.push({ code: event.code, message: event.message });
    else log.show(event);
  };
  const session = {
    corpus,
    options,
    unset,
    signal: host.signal,
    executor: host.executor,
    startedAt: host.startedAt,
    onEvent,
  };
  const output = await command.run({ operands, flags, session }).finally(log.endProgress);
  print(host, json ? [printableJson(output.result)] : output.lines);
  problems.push(...(output.problems ?? []));
  for (const problem of problems) log.complain(problem);
  return problems.length > 0 ? EXIT.failed : EXIT.done;
}

async function dispatch([name, ...words]: string[], host: CliProcess, log: Log): Promise<number> {
  if (name === '--version') return print(host, [VERSION]);
  const asksHelp = (word: string | undefined): boolean => word === '--help' || word === '-h';
  if (name === 'help' || asksHelp(name)) {
    const command = COMMANDS.find((command) => command.name === words[0]);
    return print(host, [await (command ? commandHelp(command) : overview())]);
  }
  const command = commandNamed(name);
  return words.some(asksHelp) ? print(host, [await commandHelp(command)]) : execute(command, words, host, log);
}

/** Runs one command line, and gives its exit status. */
export async function runCli(words: string[], host: CliProcess): Promise<number> {
  const log = asksForJsonLog(words) ? jsonLog(host.stderr) : await textLog(host.stderr, words[0]);
  try {
    return await dispatch(words, host, log);
  } catch (error) {
    if (host.signal.aborted) {
      log.complain({ code: 'stopped', message: 'Stopped. The same command goes on from here.' });
      return EXIT[host.signal.reason as 'SIGINT' | 'SIGTERM'];
    }
    const code = error instanceof UsageError ? 'usage' : error instanceof CorpusLockedError ? 'locked' : 'failed';
    const trace = host.env.CORPUSMILL_DEBUG ? withoutCredentials(inspect(error)) : undefined;
    log.complain({ code, message: withoutCredentials(messageOf(error)), trace });
    return EXIT[code];
  }
}
