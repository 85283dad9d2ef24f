import type { Config } from '../../corpus/config.ts';
import { UsageError } from '../../corpus/errors.ts';
import { flagOf, OPTION_NAMES, OPTIONS, type OptionName, type Options } from '../../options/declarations.ts';
import { bindHeaders } from '../../web/headers.ts';
import { webSeeds } from './sources.ts';

/** The options of this run that grant access to pages. They may hold secrets, so a corpus remembers only their names. */
export function accessGiven(options: Options): OptionName[] {
  return OPTION_NAMES.filter((name) => {
    const { lifetime, group } = OPTIONS[name];
    return lifetime === 'access' && group === 'network' && [options[name] ?? []].flat().length > 0;
  });
}

/** Without an option that the corpus needed before, every page would fail, or turn into a login page. */
export function requireAccess(config: Config, options: Options): void {
  const given: string[] = accessGiven(options);
  const missing = config.needs.filter((name) => !given.includes(name)).map(flagOf);
  if (missing.length > 0) {
    const flags = missing.map((flag) => `--${flag}`).join(' and ');
    const unset = missing.map((flag) => `--unset ${flag}`).join(' ');
    throw new UsageError(
      `This corpus was fetched with ${flags}, which is never stored. Give it again, or go without by ${unset}.`,
    );
  }
  bindHeaders(options.header, webSeeds(config));
}
