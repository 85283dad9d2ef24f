import type { Command } from './command.ts';
import { type Flag, flagsOf } from './flags.ts';

const WIDTH = 100;
const TERM_WIDTH = 28;

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S(.{0,${width - 1}})(?=\\s|$)|\\S+`, 'g')) ?? [];
}

function entry(term: string, text: string, termWidth: number): string {
  const indent = ' '.repeat(termWidth + 4);
  const lines = wrap(text, WIDTH - indent.length);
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

function flagText({ help, default: initial, environment }: Flag): string {
  const notes = [initial && `default: ${initial}`, environment && `also ${environment}`].filter(Boolean);
  return notes.length > 0 ? `${help} (${notes.join('; ')})` : help;
}

export function commandHelp(command: Command): string[] {
  const flags = flagsOf(command).map((flag) => entry(flagUsage(flag), flagText(flag), TERM_WIDTH));
  return [
    `Usage: corpusmill ${usageOf(command)} [flags]`,
    '',
    ...wrap(`${command.summary}.`, WIDTH),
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
    ...commands.map((command) => entry(usageOf(command), command.summary.split('. ', 1)[0], 16)),
    '',
    'Example:',
    `  ${commands[0].example}`,
    '',
    "corpusmill COMMAND --help lists a command's flags.",
  ];
}
