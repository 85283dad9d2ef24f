import { type Declaration, flagOf, OPTION_NAMES, OPTIONS, type OptionName } from '../corpus/options/declarations.ts';
import type { Command, OwnFlag } from './command.ts';

export interface Flag extends OwnFlag {
  /** Without the dashes. */
  name: string;
  repeats: boolean;
  /** The option that it sets, if it sets one. */
  option?: OptionName;
  default?: string;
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
  const { type, placeholder, help, default: initial }: Declaration = OPTIONS[option];
  const shown = type.form === 'switch' ? '' : [initial ?? []].flat().join(',');
  return {
    name: flagOf(option),
    option,
    placeholder,
    help,
    repeats: type.form === 'repeated',
    default: shown || undefined,
  };
}

/** Every flag that a command takes. */
export function flagsOf(command: Command): Flag[] {
  const own = Object.entries(command.flags ?? {}).map(([name, flag]) => ({ name, repeats: true, ...flag }));
  const options = OPTION_NAMES.filter((name) => command.groups.includes(OPTIONS[name].group)).map(optionFlag);
  const stores = options.some(({ option }) => option && OPTIONS[option].lifetime === 'stored');
  return [...own, ...options, ...(stores ? [UNSET] : []), ...COMMON];
}
