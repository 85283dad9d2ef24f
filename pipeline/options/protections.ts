// Masks, benchmarks, blocklists and other corpora keep something out of the export. Lifting one by accident would publish
// that, so they add up, wherever they were given, and only `--unset` takes one away.

import { dirname, isAbsolute, join, sep } from 'node:path';
import type { Config } from '../corpus/config.ts';
import { REFERENCE_OPTIONS } from '../corpus/records/reference.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { flagOf, type OptionName, type Options } from './declarations.ts';

/** Those whose values are paths. */
export const PATH_LISTS = [...REFERENCE_OPTIONS, 'blockDomains'] as const;
const LISTS = ['mask', ...PATH_LISTS] as const;
const PROTECTIONS = ['maskPii', ...LISTS] as const;

type Protections = Partial<Pick<Options, (typeof PROTECTIONS)[number]>>;

export function isProtection(name: string): boolean {
  return PROTECTIONS.some((protection) => protection === name);
}

/** All that any of them protects. An option that none of them has is left out. */
export function addUp(...sources: Protections[]): Protections {
  const lists = LISTS.filter((name) => sources.some((source) => source[name])).map((name) => [
    name,
    [...new Set(sources.flatMap((source) => source[name] ?? []))],
  ]);
  return { ...Object.fromEntries(lists), ...(sources.some(({ maskPii }) => maskPii) && { maskPii: true }) };
}

/** The config file's protections. Its paths start from its own folder, and are given as a flag's are stored. */
export function protectionsInFile({ options, configFile }: Config): Protections {
  const own = addUp(configFile?.options ?? {});
  const asStored = (path: string): string =>
    (isAbsolute(path) ? path : join(dirname(options.config ?? ''), path)).split(sep).join('/');
  for (const name of PATH_LISTS) if (own[name]) own[name] = own[name].map(asStored);
  return own;
}

/** Those that were in the config file, and would be lifted with no `--unset`. A file may be half written. */
export function leftBehind(before: Config, now: Config, unset: readonly OptionName[], warn: Notify): Protections {
  const had = protectionsInFile(before);
  const has = addUp(now.options, protectionsInFile(now));
  const left: [name: OptionName, value: true | string[]][] = [];
  if (had.maskPii && !has.maskPii) left.push(['maskPii', true]);
  for (const name of LISTS) {
    const present = new Set(has[name]);
    const gone = (had[name] ?? []).filter((value) => !present.has(value));
    if (gone.length > 0) left.push([name, gone]);
  }
  const kept = left.filter(([name]) => !unset.includes(name));
  for (const [name, value] of kept) {
    const flag = flagOf(name);
    const what = value === true ? flag : `${flag} ${value.join(', ')}`;
    warn('protection-kept', `No config file has ${what} any more, and it still holds. --unset ${flag} lifts it.`);
  }
  return Object.fromEntries(kept);
}

/** Tells where a command asks to go without a protection, and does not get that. */
export function noticeStillHeld(config: Config, given: Protections, unset: readonly OptionName[], warn: Notify): void {
  const inFile = protectionsInFile(config);
  for (const name of PROTECTIONS) {
    const flag = flagOf(name);
    const value = given[name];
    const isEmptied = value === false || (Array.isArray(value) && value.length === 0);
    if (unset.includes(name) && isOn(inFile[name]))
      warn('protection-kept', `The config file has ${flag}, so that still holds. Take it out there too.`);
    else if (isEmptied && (isOn(config.options[name]) || isOn(inFile[name])))
      warn('protection-kept', `The corpus's ${flag} still holds. Only --unset ${flag} lifts it.`);
  }
  if (unset.includes('mask') && !given.maskPii && config.options.maskPii)
    warn('protection-kept', '--mask-pii still holds. --unset mask-pii lifts it.');
  if (unset.includes('maskPii') && !given.mask && isOn(config.options.mask))
    warn('protection-kept', `--mask ${config.options.mask} still holds. --unset mask lifts it.`);
}

function isOn(value: boolean | string[] | undefined): boolean {
  return Array.isArray(value) ? value.length > 0 : value === true;
}
