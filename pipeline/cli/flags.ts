import { UsageError } from '../corpus/errors.ts';
import { type Declaration, flagOf, OPTION_NAMES, OPTIONS, type OptionName } from '../options/declarations.ts';
import type { Command, Invocation, OwnFlag } from './command.ts';

export interface Flag extends OwnFlag {
  /** Without the dashes. */
  name: string;
  repeats: boolean;
  /** The option that it sets, if it sets one. */
  option?: OptionName;
  environment?: string;
}

export const DEFAULT_CORPUS = 'corpus';

const COMMON: Flag[] = [
  { name: 'corpus', placeholder: 'DIR', help: 'The corpus folder', repeats: false, default: DEFAULT_CORPUS },
  { name: 'json', help: 'Print the result as one JSON object', repeats: false },
  { name: 'help', help: 'Show this help', repeats: false },
];

const UNSET: Flag = {
  name: 'unset',
  placeholder: 'NAME',
  help: 'Put a stored option back to its default',
  repeats: true,
};

export function optionFlag(option: OptionName): Flag {
  const { type, placeholder, help, environment, default: initial }: Declaration = OPTIONS[option];
  const shown = type.form === 'switch' ? '' : [initial ?? []].flat().join(',');
  return {
    name: flagOf(option),
    option,
    placeholder,
    help,
    environment,
    repeats: type.form === 'repeated',
    default: shown || undefined,
  };
}

/** Every flag that a command takes. */
export function flagsOf(command: Command): Flag[] {
  const own = Object.entries(command.flags ?? {}).map(([name, flag]) => ({ name, repeats: true, ...flag }));
  const options = OPTION_NAMES.filter((name) => command.groups.includes(OPTIONS[name].group)).map(optionFlag);
  const stores = options.some(({ option }) => option && OPTIONS[option].lifetime === 'stored');
  const common = COMMON.filter(({ name }) => !command.flags?.[name]);
  return [...own, ...options, ...(stores ? [UNSET] : []), ...common];
}

/** The last value given for one of a command's own flags. */
export function ownText(flags: Invocation['flags'], name: string): string | undefined {
  const values = flags[name];
  return Array.isArray(values) ? values.at(-1) : undefined;
}

export function ownNumber(
  flags: Invocation['flags'],
  name: string,
  expected: string,
  accepts: (value: number) => boolean,
): number | undefined {
  const text = ownText(flags, name);
  if (text === undefined) return undefined;
  if (text.trim() && accepts(Number(text))) return Number(text);
  throw new UsageError(`--${name} needs ${expected}, not "${text}".`);
}
