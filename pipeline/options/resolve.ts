import { UsageError } from '../corpus/errors.ts';
import { type Declaration, flagOf, OPTION_NAMES, OPTIONS, type OptionName, type Options } from './declarations.ts';

/** An option by either spelling: `maxPages` or `max-pages`. */
export function optionNamed(spelling: string): OptionName {
  const name = OPTION_NAMES.find((candidate) => [candidate, flagOf(candidate)].includes(spelling.replace(/^--/, '')));
  if (!name) throw new UsageError(`There is no option "${spelling}".`);
  return name;
}

/** Checks options as a person or a program gave them. `origin` says where one came from, for the message. */
export function parseOptions(
  given: Readonly<Record<string, unknown>>,
  origin: (name: OptionName) => string = (name) => `--${flagOf(name)}`,
): Partial<Options> {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([spelling, value]) => {
      const name = optionNamed(spelling);
      const { type }: Declaration = OPTIONS[name];
      const parsed = type.schema.safeParse(value);
      if (parsed.success) return [name, parsed.data];
      // These may hold a password.
      const secret = OPTIONS[name].lifetime === 'access' && name !== 'allowNet';
      throw new UsageError(`${origin(name)} needs ${type.expected}${secret ? '' : `, not "${value}"`}.`);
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
