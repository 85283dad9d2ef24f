import { UsageError } from '../corpus/errors.ts';
import { type FlagName, flagOf, OPTION_NAMES, OPTIONS, type OptionName, type Options } from './declarations.ts';
import { suggestion } from './suggest.ts';
import type { Declaration } from './types.ts';

/** An option by either spelling: `maxPages` or `max-pages`. */
export function optionNamed(spelling: string): OptionName {
  const bare = spelling.replace(/^--/, '');
  const name = OPTION_NAMES.find((candidate) => [candidate, flagOf(candidate)].includes(bare));
  if (!name) throw new UsageError(`There is no option "${spelling}".${suggestion(bare, OPTION_NAMES.map(flagOf))}`);
  return name;
}

/** Checks one value as a person or a program gave it. `origin` says where it came from, for the message. */
export function parseValue(name: FlagName, value: unknown, origin = `--${flagOf(name)}`): unknown {
  const { type, isSecret }: Declaration = OPTIONS[name];
  const parsed = type.schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const shown = [value].flat().some((item) => typeof item === 'object') ? JSON.stringify(value) : `"${value}"`;
  const { choices } = type;
  const wrong =
    choices &&
    String(value)
      .split(/[\s,;]+/)
      .find((word) => !choices.includes(word.toLowerCase()));
  const advice = wrong ? suggestion(wrong, choices) : '';
  throw new UsageError(`${origin} needs ${type.expected}${isSecret ? '' : `, not ${shown}`}.${advice}`);
}

export function parseOptions(
  given: Readonly<Record<string, unknown>>,
  origin?: (name: OptionName) => string,
): Partial<Options> {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([spelling, value]) => {
      const name = optionNamed(spelling);
      return [name, parseValue(name, value, origin?.(name))];
    }),
  );
}

export function withDefaults(options: Partial<Options>): Options {
  return { ...(Object.fromEntries(OPTION_NAMES.map((name) => [name, OPTIONS[name].default])) as Options), ...options };
}

export function storedPart(options: Partial<Options>): Partial<Options> {
  const names = OPTION_NAMES.filter((name) => name in options && OPTIONS[name].lifetime === 'stored');
  return Object.fromEntries(names.map((name) => [name, options[name]]));
}
