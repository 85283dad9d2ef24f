import type { Manifest } from '../corpus/records/manifest.ts';
import { flagOf } from '../options/declarations.ts';

/** All that shaped an export, as names and values for people to read. */
export function listSettings({ options, sites, plugins }: Manifest): [name: string, value: string][] {
  const spell = (value: unknown): string => [value].flat().join(', ');
  const spellAll = (own: object): string =>
    Object.entries(own)
      .map(([name, value]) => `${flagOf(name)}: ${spell(value) || 'none'}`)
      .join('; ');
  return [
    ...Object.entries(options).map(([name, value]): [string, string] => [`--${flagOf(name)}`, spell(value)]),
    ...plugins.map(({ name, version }): [string, string] => ['--plugin', `${name} ${version}`.trim()]),
    ...sites.map(({ url, options }): [string, string] => ['site', `${url} ${spellAll(options)}`.trim()]),
  ];
}
