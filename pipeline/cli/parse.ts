import { createRequire } from 'node:module';
import type { Argv } from 'yargs';
import { messageOf, UsageError } from '../corpus/errors.ts';
import { type CommandFlags, flagOf } from '../options/declarations.ts';
import { parseValue } from '../options/resolve.ts';
import { suggestion } from '../options/suggest.ts';
import type { Command, Invocation } from './command.ts';
import { COMMANDS } from './commands/index.ts';
import { type Flag, flagsOf, usageOf } from './flags.ts';

// The CommonJS build: the ES module breaks lines in the middle of words. Version 18 takes twice as long to load.
const yargs: () => Argv = createRequire(import.meta.url)('yargs/yargs');

const WIDTH = 100;

export interface Arguments extends Pick<Invocation, 'operands' | 'flags'>, Pick<Invocation['session'], 'options'> {}

/** yargs splits the words and lays out the help. Values stay text, for the declarations to check. */
function program(): Argv {
  return yargs()
    .scriptName('corpusmill')
    .locale('en')
    .help(false)
    .version(false)
    .fail(false)
    .wrap(WIDTH)
    .updateStrings({
      'Options:': 'Flags:',
      'Not enough arguments following: %s': '--%s needs a value.',
      'Argument unexpected for: %s': '--%s takes no value.',
    })
    .parserConfiguration({
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'nargs-eats-options': true,
      'parse-numbers': false,
      'parse-positional-numbers': false,
    });
}

export function overview(): Promise<string> {
  const help = program()
    .usage('corpusmill turns a list of sites into a clean, deduplicated text corpus, and keeps it current.')
    .usage('\nUsage: $0 COMMAND [flags]')
    .example(COMMANDS[0].example, '')
    .epilogue("$0 COMMAND --help lists a command's flags.");
  for (const { name, summary } of COMMANDS) help.command(name, summary.split('. ', 1)[0]);
  return help.getHelp();
}

export function commandHelp(command: Command): Promise<string> {
  const help = program()
    .usage(`Usage: $0 ${usageOf(command)} [flags]\n\n${command.summary}.`)
    .example(command.example, '');
  for (const { usage, help: text, shownDefault, environment } of flagsOf(command)) {
    const notes = [shownDefault && `default: ${shownDefault}`, environment && `also ${environment}`].filter(Boolean);
    help.describe(usage, notes.length > 0 ? `${text} (${notes.join('; ')})` : text);
  }
  return help.getHelp();
}

export function commandNamed(word: string | undefined): Command {
  const command = COMMANDS.find(({ name }) => name === word);
  if (command) return command;
  if (!word) throw new UsageError('Give a command. See corpusmill --help.');
  const advice = suggestion(
    word,
    COMMANDS.map(({ name }) => name),
  );
  throw new UsageError(`There is no command "${word}".${advice} See corpusmill --help.`);
}

/** The operands, and for each flag that was given its values in order. A switch's value is `true`. */
function splitWords(command: Command, flags: Flag[], words: string[]): [string[], Record<string, unknown>] {
  const parser = program();
  for (const { name, type } of flags)
    parser.option(flagOf(name), type.form === 'switch' ? { type: 'boolean', nargs: 0 } : { type: 'string', nargs: 1 });
  let parsed: ReturnType<Argv['parseSync']>;
  try {
    parsed = parser.parseSync(words);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
  const { _: operands, $0: _program, ...values } = parsed;
  const known = flags.map(({ name }) => flagOf(name));
  const unknown = Object.keys(values).find((name) => !known.includes(name));
  if (unknown === undefined) return [operands.map(String), values];
  // yargs takes `-depth` for five flags of one letter.
  const typed = unknown.length > 1 ? `--${unknown}` : (words.find((word) => word.startsWith(`-${unknown}`)) ?? unknown);
  const asText = command.operands?.name === 'QUERY' ? ' A query that begins with a dash goes last, after --.' : '';
  const advice = suggestion(typed.replace(/^-+/, ''), known, '--') + asText;
  throw new UsageError(`${command.name} has no flag ${typed}.${advice} See corpusmill ${command.name} --help.`);
}

/** A flag outranks its environment variable. Given twice, a flag for one value takes the last. */
function flagValue(
  { name, type, placeholder, environment }: Flag,
  given: unknown,
  words: string[],
  variables: NodeJS.ProcessEnv,
): unknown {
  const repeats = type.form === 'repeated';
  if (given === undefined) {
    const value = environment && variables[environment]?.trim();
    return value ? parseValue(name, repeats ? value.split(/\s*\n\s*/) : value, environment) : undefined;
  }
  const values = [given].flat();
  const isMissing = (value: unknown): boolean =>
    value === '' || (String(value).startsWith('--') && words.includes(String(value)));
  if (values.some(isMissing)) throw new UsageError(`--${flagOf(name)} needs a value: ${placeholder}.`);
  return parseValue(name, repeats ? values : values.at(-1));
}

/** Read apart from the other flags, so that a fault in those is logged in the same format. */
export function asksForJsonLog(words: string[]): boolean {
  return [program().string('log').parseSync(words).log].flat().at(-1) === 'json';
}

export function parseArguments(command: Command, words: string[], environment: NodeJS.ProcessEnv): Arguments {
  const declared = flagsOf(command);
  const [operands, given] = splitWords(command, declared, words);
  const flags: Record<string, unknown> = {};
  const options: Record<string, unknown> = {};
  for (const flag of declared) {
    const value = flagValue(flag, given[flagOf(flag.name)], words, environment);
    if (value !== undefined) (flag.lifetime === 'command' ? flags : options)[flag.name] = value;
  }
  const { least, most } = command.operands ?? { least: 0, most: 0 };
  if (operands.length < least || operands.length > most) {
    const fault =
      operands.length < least ? `${command.operands?.name} is missing` : `"${operands[most]}" is one word too many`;
    throw new UsageError(`${fault}. Usage: corpusmill ${usageOf(command)} [flags]`);
  }
  return { operands, flags: flags as Partial<CommandFlags>, options };
}
