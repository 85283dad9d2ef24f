import { parseArgs } from 'node:util';
import { UsageError } from '../corpus/errors.ts';
import { type Declaration, OPTIONS } from '../options/declarations.ts';
import { parseOptions } from '../options/resolve.ts';
import type { Command, Invocation } from './command.ts';
import { DEFAULT_CORPUS, type Flag, flagsOf } from './flags.ts';
import { usageOf } from './help.ts';

export interface Arguments extends Pick<Invocation, 'operands' | 'flags'> {
  corpus: string;
  options: Record<string, unknown>;
  unset: string[];
  json: boolean;
}

function readFlags(command: Command, words: string[]): Pick<Invocation, 'operands' | 'flags'> {
  const known = new Map(flagsOf(command).map((flag) => [flag.name, flag]));
  const options = Object.fromEntries(
    [...known].map(([name, flag]) => [name, { type: flag.placeholder ? 'string' : 'boolean' } as const]),
  );
  const flags: Invocation['flags'] = {};
  const operands: string[] = [];
  // Not strict: the checks below say what is wrong in this program's terms.
  for (const token of parseArgs({ args: words, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') operands.push(token.value);
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const flag = known.get(name);
    if (!flag) throw new UsageError(`${command.name} has no flag ${rawName}. See corpusmill ${command.name} --help.`);
    if (!flag.placeholder && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
    if (flag.placeholder && (!value || (!inlineValue && value.startsWith('--'))))
      throw new UsageError(`${rawName} needs a value: ${flag.placeholder}.`);
    const earlier = flags[name];
    flags[name] = value === undefined ? true : [...(flag.repeats && Array.isArray(earlier) ? earlier : []), value];
  }
  return { operands, flags };
}

function optionFrom(
  { option, name, repeats }: Flag,
  flags: Invocation['flags'],
  environment: NodeJS.ProcessEnv,
): object {
  if (!option) return {};
  const given = flags[name];
  if (given) return parseOptions({ [option]: given === true || repeats ? given : given[0] });
  const { environment: variable }: Declaration = OPTIONS[option];
  const value = variable && environment[variable]?.trim();
  return value ? parseOptions({ [option]: repeats ? value.split(/\s*\n\s*/) : value }, () => variable) : {};
}

/** A flag outranks its environment variable. Given twice, a flag for one value takes the last. */
export function parseArguments(command: Command, words: string[], environment: NodeJS.ProcessEnv): Arguments {
  const { operands, flags } = readFlags(command, words);
  const { least, most } = command.operands ?? { least: 0, most: 0 };
  if (operands.length < least || operands.length > most) {
    const fault =
      operands.length < least ? `${command.operands?.name} is missing` : `"${operands[most]}" is one word too many`;
    throw new UsageError(`${fault}. Usage: corpusmill ${usageOf(command)} [flags]`);
  }
  const values = (name: string): string[] => (Array.isArray(flags[name]) ? flags[name] : []);
  const options = Object.assign({}, ...flagsOf(command).map((flag) => optionFrom(flag, flags, environment)));
  return {
    operands,
    flags,
    options,
    corpus: values('corpus')[0] ?? DEFAULT_CORPUS,
    unset: values('unset'),
    json: flags.json === true,
  };
}
