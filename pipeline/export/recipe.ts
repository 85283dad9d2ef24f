// How a corpus was made, for its dataset card: what went in, and what each filter took out.

import type { CatalogRun } from '../catalog/catalog.ts';
import { census, countOf, dropCounts } from '../catalog/pages.ts';
import { type Config, sitePaths } from '../corpus/config.ts';
import type { Exemptions } from '../corpus/records/exemptions.ts';
import type { Reason } from '../corpus/records/reasons.ts';
import { flagOf, type Options } from '../options/declarations.ts';
import { dedupMode } from '../options/dedup-mode.ts';

export interface Recipe {
  /** The paths that were ingested. */
  inputs: string[];
  /** In the order in which they are asked. */
  filters: [name: string, dropped: number][];
  exemptions: Exemptions[];
}

export function inputsOf(config: Config): string[] {
  const { seedFiles, ingested } = config;
  return [...new Set([...seedFiles.flatMap(({ paths }) => paths), ...ingested, ...sitePaths(config)])].sort();
}

/** The filters that are turned on, also those that dropped nothing. */
export function filtersOf({ catalog, options }: CatalogRun): Recipe['filters'] {
  const groups = census(catalog);
  const dropped = dropCounts(groups);
  const flags = (names: (keyof Options)[]): string => {
    const general = names.flatMap((name) =>
      String(options[name] ?? '') === '' ? [] : `--${flagOf(name)} ${options[name]}`,
    );
    const own = names.filter((name) => options.sites.some((site) => name in site.options));
    // One count is of all that a rule of this kind has dropped, so no single value may stand for it.
    return own.length > 0 ? `${names.map(flagOf).join(', ')}: as each source has it, under Options` : general.join(' ');
  };
  // A site of the config file may turn on what the general options leave off.
  const row = (reason: Reason, ...names: (keyof Options)[]): Recipe['filters'] =>
    flags(names) || dropped[reason] ? [[flags(names) || reason, dropped[reason] ?? 0]] : [];

  const ofPlugins = options.plugins.flatMap(({ filters }) => filters);
  const byPlugin = (name: string): number =>
    countOf(groups, ({ drop }) => drop?.reason === 'filtered' && drop.detail?.startsWith(`${name}:`));
  const { duplicate: exact = 0, 'near-duplicate': near = 0 } = dropCounts(
    groups.filter(({ note }) => note === 'reference'),
  );
  const mode = dedupMode(options);
  const filters: Recipe['filters'] = [
    ...row('blocked-domain', 'blockDomains'),
    ...row('excluded', 'include', 'exclude'),
    [options.keepsShortPages ? 'too-short' : flags(['minLength']), dropped['too-short'] ?? 0],
    ...row('language', 'language'),
    ...row('license', 'license'),
    ...row('quality', 'dropFlags'),
    ...ofPlugins.map((name): [string, number] => [name, byPlugin(name)]),
    ...row('opt-out', 'purpose'),
    ...row('score', 'require'),
    ...row('contaminated', 'decontaminate'),
    [flags(['against']), exact + near],
    [mode === 'off' ? '' : 'exact duplicates', (dropped.duplicate ?? 0) - exact],
    [
      mode === 'off' || mode === 'exact' ? '' : `near-duplicates, --dedup ${mode} ${flags(['threshold'])}`,
      (dropped['near-duplicate'] ?? 0) - near,
    ],
  ];
  return filters.filter(([name]) => name !== '');
}
