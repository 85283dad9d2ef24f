import { FLAG_NAMES, type FlagName, flagOf, OPTIONS } from '../options/declarations.ts';
import type { Declaration } from '../options/types.ts';
import type { Command } from './command.ts';

/** An option's declaration as one command presents it. */
export interface Flag extends Declaration {
  name: FlagName;
  /** As the help shows it, without the dashes: `max-pages N`. */
  usage: string;
  /** Empty if there is no default to speak of. */
  shownDefault: string;
}

export function flagNamed(name: FlagName, command?: Command): Flag {
  const declared: Declaration = { ...OPTIONS[name], ...command?.own?.[name] };
  const usage = [flagOf(name), declared.placeholder].filter(Boolean).join(' ');
  const shownDefault = declared.type.form === 'switch' ? '' : [declared.default ?? []].flat().join(',');
  return { ...declared, name, usage, shownDefault };
}

const isRemembered = (name: FlagName): boolean => OPTIONS[name].lifetime === 'stored' || name === 'plugin';

/** Every flag that a command takes. */
export function flagsOf(command: Command): Flag[] {
  const groups = [...command.groups, 'common'];
  const names = FLAG_NAMES.filter((name) => groups.includes(OPTIONS[name].group) || command.own?.[name]);
  // A command whose groups have nothing that a corpus stores or needs has nothing to unset.
  const canUnset = FLAG_NAMES.some((name) => groups.includes(OPTIONS[name].group) && isRemembered(name));
  return names.filter((name) => name !== 'unset' || canUnset).map((name) => flagNamed(name, command));
}

export function usageOf({ name, operands }: Command): string {
  if (!operands) return name;
  const words = operands.name + (operands.most > 1 ? '...' : '');
  return `${name} ${operands.least > 0 ? words : `[${words}]`}`;
}
