import type { Command } from './command.ts';
import { type Flag, flagsOf } from './flags.ts';

const WIDTH = 100;
const TERM_WIDTH = 28;

function entry(term: string, text: string, termWidth: number): string {
  const indent = ' '.repeat(termWidth + 4);
  const lines = text.match(new RegExp(`\\S(.{0,${WIDTH - indent.length - 1}})(?=\\s|$)|\\S+`, 'g')) ?? [];
  return `  ${term.padEnd(termWidth)}  ${lines.join(`\n${indent}`)}`;
}

export function usageOf({ name, operands }: Command): string {
  if (!operands) return name;
  const words = operands.name + (operands.most > 1 ? '...' : '');
  return `${name} ${operands.least > 0 ? words : `[${words}]`}`;
}

export function flagUsage({ name, placeholder }: Flag): string {
  return `--${name}${placeholder ? ` ${placeholder}` : ''}`;
}

export function commandHelp(command: Command): string[] {
  const flags = flagsOf(command).map((flag) =>
    entry(flagUsage(flag), flag.help + (flag.default ? ` (default: ${flag.default})` : ''), TERM_WIDTH),
  );
  return [
    `Usage: corpusmill ${usageOf(command)} [flags]`,
    '',
    `${command.summary}.`,
    '',
    'Example:',
    `  ${command.example}`,
    '',
    'Flags:',
    ...flags,
  ];
}

export function overview(commands: Command[]): string[] {
  return [
    'corpusmill turns a list of sites into a clean, deduplicated text corpus, and keeps it current.',
    '',
    'Usage: corpusmill COMMAND [flags]',
    '',
    'Commands:',
    ...commands.map((command) => entry(usageOf(command), command.summary, 16)),
    '',
    'Example:',
    `  ${commands[0].example}`,
    '',
    "corpusmill COMMAND --help lists a command's flags.",
  ];
}
