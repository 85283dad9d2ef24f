// How flags, stored options, the config file and the defaults combine, in that order of rank.

import { existsSync, readFileSync } from 'node:fs';
import type { Config, ConfigFile } from '../corpus/config.ts';
import { causeOf, UsageError } from '../corpus/errors.ts';
import { actualPath, type Layout, storedPath } from '../corpus/files/layout.ts';
import { describePlugins } from '../plugins/describe.ts';
import type { PluginFiles } from '../plugins/load.ts';
import type { PluginRecord } from '../plugins/record.ts';
import { flagOf, type OptionName, type Options } from './declarations.ts';
import { storedPart, withDefaults } from './resolve.ts';
import { isOnSite, splitSite } from './site-values.ts';
import type { Site } from './sites.ts';

/** All that a run goes by. The options are the general ones: `Sites` gives those that hold for a URL. */
export interface Settings extends Options {
  sites: Site[];
  plugins: PluginRecord[];
  pluginFiles: PluginFiles;
}

type Warn = (message: string) => void;

export interface SettingsRequest {
  given: Partial<Options>;
  unset: readonly OptionName[];
  /** The command runs the crawl stage, which is where a removed site's pages leave. */
  crawls: boolean;
  signal?: AbortSignal;
  warn: Warn;
}

/** Whether a flag takes the place of what a site has set. */
function outranksSite(flags: Partial<Options>, name: OptionName, siteUrl: string): boolean {
  // The flag caps the run and a site's value caps the site, so both can hold.
  if (name === 'maxPages') return false;
  if (name !== 'select' && name !== 'remove') return name in flags;
  return (flags[name] ?? []).map(splitSite).some(({ site }) => site === null || isOnSite(site, new URL(siteUrl)));
}

/** The settings by what `corpus.json` holds, with no file read and no plug-in loaded. */
export function storedSettings(config: Config, given: Partial<Options> = {}, warn: Warn = () => {}): Settings {
  const flags = { ...config.options, ...given };
  const file = config.configFile ?? { options: {}, sites: [] };
  const withoutOutranked = (values: Partial<Options>, isOutranked: (name: OptionName) => boolean): Partial<Options> => {
    const names = Object.keys(values) as OptionName[];
    for (const name of names.filter(isOutranked)) {
      const flag = flagOf(name);
      if (String(values[name]) !== String(flags[name]))
        warn(
          `The flag --${flag}, given now or stored, outranks ${flag} in the config file. --unset ${flag} lets the file decide.`,
        );
    }
    return Object.fromEntries(names.filter((name) => !isOutranked(name)).map((name) => [name, values[name]]));
  };

  const general = withDefaults({ ...withoutOutranked(file.options, (name) => name in flags), ...flags });
  const sites = file.sites.map(({ url, landings, options: own }): Site => {
    const options = withoutOutranked(own, (name) => outranksSite(flags, name, url));
    return { url, scope: options.scope ?? general.scope, landings: [...landings], options };
  });
  return { ...general, sites, plugins: config.plugins, pluginFiles: {} };
}

async function readConfigFile(path: string): Promise<ConfigFile> {
  const { parseConfigFile } = await import('./config-file.ts');
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read the config file ${path}: ${causeOf(error)}.`);
  }
  return parseConfigFile(path, bytes);
}

/** What the config file says now, or else what it said last. */
async function currentConfigFile(layout: Layout, config: Config, request: SettingsRequest): Promise<ConfigFile | null> {
  if (!config.options.config) return null;
  const path = request.given.config ?? actualPath(layout, config.options.config);
  const before = config.configFile?.sites ?? [];
  if (!request.given.config && !existsSync(path)) {
    request.warn(`The config file ${path} is missing, so the settings that it last had are used.`);
    return config.configFile;
  }
  const { options, sites } = await readConfigFile(path);
  const known = new Map(before.map((site) => [site.url, site]));
  const current = sites.map((site) => ({ ...site, landings: known.get(site.url)?.landings ?? [] }));
  for (const { url } of sites) known.delete(url);
  // Until the next crawl a removed site's pages are still there, and must not lose its excludes and selectors.
  return { options, sites: request.crawls ? current : [...current, ...known.values()] };
}

/** Takes in what a command was given. Gives the corpus's new configuration, and writes nothing. */
export async function resolveSettings(
  layout: Layout,
  stored: Config,
  request: SettingsRequest,
): Promise<{ config: Config; settings: Settings }> {
  const { unset, signal, warn } = request;
  const given = { ...request.given };
  if (given.config) given.config = storedPath(layout, given.config);
  const kept = Object.entries(stored.options).filter(([name]) => !unset.includes(name as OptionName));
  const config: Config = {
    ...stored,
    options: { ...Object.fromEntries(kept), ...storedPart(given) },
    needs: stored.needs.filter((name) => !unset.includes(name as OptionName)),
    plugins: unset.includes('plugin') ? [] : stored.plugins,
    cluster: unset.includes('database') ? undefined : stored.cluster,
  };
  config.configFile = await currentConfigFile(layout, config, request);
  const plugins = await describePlugins(given.plugin ?? [], signal);
  return { config, settings: { ...storedSettings(config, given, warn), ...plugins } };
}
