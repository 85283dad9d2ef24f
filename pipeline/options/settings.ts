// How flags, stored options, the config file and the defaults combine, in that order of rank. Protections add up.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Blocklist } from '../corpus/blocklists/lookup.ts';
import { type Config, type ConfigFile, sitePaths } from '../corpus/config.ts';
import { causeOf, UsageError } from '../corpus/errors.ts';
import { actualPath, asOnDisk, type Layout, storedPath } from '../corpus/files/layout.ts';
import { REFERENCE_OPTIONS, type ReferenceFile } from '../corpus/records/reference.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { isEncoding, type Tokenizer } from '../corpus/tokens/load.ts';
import { describePlugins } from '../plugins/describe.ts';
import type { PluginFiles } from '../plugins/load.ts';
import type { PluginRecord } from '../plugins/record.ts';
import { withPathValues } from './columns.ts';
import { readCookiesFile, type SavedCookie } from './cookies-file.ts';
import { flagOf, type OptionName, type Options } from './declarations.ts';
import { noticeUnknownValues, requireKnownValues } from './known-values.ts';
import { addUp, isProtection, leftBehind, noticeStillHeld, PATH_LISTS, protectionsInFile } from './protections.ts';
import { storedPart, withDefaults } from './resolve.ts';
import type { Site } from './site.ts';
import { isOnSite, splitSite } from './site-values.ts';
import { checkOverlap, findTokenizer } from './tokenizer.ts';

/** All that a run goes by. The options are the general ones: `Sites` gives those that hold for a URL. */
export interface Settings extends Options {
  sites: Site[];
  plugins: PluginRecord[];
  pluginFiles: PluginFiles;
  /** The cookies in the file of `--cookies`. */
  login: SavedCookie[];
  /** Null if no tokens are counted. */
  counter: Tokenizer | null;
  /** The files of `--against` and `--decontaminate`. Only a command that writes to a corpus looks for them. */
  references: ReferenceFile[];
  /** The files of `--block-domains`. Likewise. */
  blocklists: Blocklist[];
  /** Under `--purpose rag` with no general `--min-length`. Then `minLength` only says what the extractors look for. */
  keepsShortPages?: boolean;
  /** Even the pages that `--include` and `--exclude` drop. */
  extractsAll?: boolean;
}

export interface SettingsRequest {
  given: Partial<Options>;
  unset: readonly OptionName[];
  /** The command runs the crawl stage, which is where a removed site's pages leave. */
  crawls: boolean;
  /** Go by what the config file said when it was last read, unless another is named. */
  keepsFile?: boolean;
  /** The files and folders that it is to ingest, as they were typed. */
  paths?: readonly string[];
  signal?: AbortSignal;
  warn: Notify;
}

const isSelectorOption = (name: OptionName): name is 'select' | 'remove' => name === 'select' || name === 'remove';

/** Whether a flag takes the place of what the file sets: for one site, or with null at its top level. */
function outranks(flags: Partial<Options>, name: OptionName, siteUrl: string | null): boolean {
  // The flag caps the run and a site's value caps the site, so both can hold.
  if (name === 'maxPages' || isProtection(name) || !(name in flags)) return false;
  if (!isSelectorOption(name)) return true;
  const sites = (flags[name] as string[]).map((selector) => splitSite(selector).site);
  return (
    sites.length === 0 || sites.some((site) => site === null || (siteUrl !== null && isOnSite(site, new URL(siteUrl))))
  );
}

/** The settings by what `corpus.json` holds, with no file read and no plug-in loaded. */
export function storedSettings(config: Config, given: Partial<Options> = {}, warn: Notify = () => {}): Settings {
  const flags = { ...config.options, ...given };
  const file = config.configFile ?? { options: {}, sites: [] };
  /** By each flag that outranks the file, the items of the file's lists that it lacks. */
  const lifted = new Map<string, string[]>();
  const withoutOutranked = (
    values: Partial<Options>,
    isOutranked: (name: OptionName) => boolean,
    site?: string,
  ): Partial<Options> => {
    const names = Object.keys(values) as OptionName[];
    for (const name of names.filter(isOutranked)) {
      const flag = flagOf(name);
      if (String(values[name]) === String(flags[name])) continue;
      const [ofFile, ofFlag]: unknown[] = [values[name], flags[name]];
      const left = Array.isArray(ofFile) && Array.isArray(ofFlag) ? ofFile.filter((own) => !ofFlag.includes(own)) : [];
      lifted.set(flag, [...(lifted.get(flag) ?? []), ...left.map((item) => (site ? `${item} for ${site}` : item))]);
    }
    return Object.fromEntries(names.filter((name) => !isOutranked(name)).map((name) => [name, values[name]]));
  };

  const ofFile = withoutOutranked(file.options, (name) => outranks(flags, name, null));
  const general = withDefaults({ ...ofFile, ...flags, ...addUp(protectionsInFile(config), config.options, given) });
  // What is left of both are the file's selectors, and flags for single hosts.
  for (const name of ['select', 'remove'] as const) general[name] = [...(ofFile[name] ?? []), ...(flags[name] ?? [])];
  const sites = file.sites.map(({ url, name: source, scope, landings, options: own }): Site => {
    const options = withoutOutranked(own, (name) => outranks(flags, name, url), source ?? url);
    return { url, scope: scope ?? options.scope ?? general.scope, landings, options };
  });
  for (const [flag, left] of lifted) {
    warn(
      'flag-outranks',
      `The flag --${flag}, given now or stored, outranks ${flag} in the config file. --unset ${flag} lets the file decide.` +
        (left.length > 0 ? ` Until then, these do not hold: ${left.join(', ')}.` : ''),
    );
  }
  const keepsShortPages = general.purpose === 'rag' && (flags.minLength ?? ofFile.minLength) === undefined;
  const unloaded = { pluginFiles: {}, login: [], counter: null, references: [], blocklists: [] };
  return { ...general, sites, keepsShortPages, plugins: config.plugins, ...unloaded };
}

async function readConfigFile(layout: Layout, path: string, mayLack: (stored: string) => boolean): Promise<ConfigFile> {
  const { parseConfigFile } = await import('./config-file.ts');
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read the config file ${path}: ${causeOf(error)}.`);
  }
  return parseConfigFile(path, bytes, (typed, at) => {
    const asTyped = resolve(dirname(path), typed);
    const actual = existsSync(asTyped) ? asTyped : resolve(dirname(path), typed.replaceAll('\\', '/'));
    const stored = storedPath(layout, actual);
    if (existsSync(actual) || mayLack(stored)) return stored;
    throw new UsageError(`${at}: there is no file or folder ${actual}. A path starts from the config file's folder.`);
  });
}

/** What the config file says now, or else what it said last. */
async function currentConfigFile(
  layout: Layout,
  config: Config,
  stored: string | null | undefined,
  { given, crawls, keepsFile, warn }: SettingsRequest,
): Promise<ConfigFile> {
  const none = { options: {}, sites: [] };
  if (!config.options.config) return none;
  if (keepsFile && config.options.config === stored) return config.configFile ?? none;
  const path = given.config ?? actualPath(layout, config.options.config);
  // A new path that is missing is a slip. A known one may be on an unmounted disk.
  const known = new Set(sitePaths(config));
  if (given.config || existsSync(path)) return readConfigFile(layout, path, (own) => !crawls || known.has(own));
  warn('source-missing', `The config file ${path} is missing, so the settings that it last had are used.`);
  return config.configFile ?? none;
}

/**
 * Only the crawl stage takes pages out of the corpus. Until it runs, a site that was removed or narrowed still has its
 * pages. So it keeps its place and its scope, or those pages would lose its excludes and selectors.
 */
function mergeSites(before: ConfigFile['sites'], now: ConfigFile['sites'], crawls: boolean): ConfigFile['sites'] {
  const known = new Map(before.map((site) => [site.url, site]));
  const current = now.map(({ url, path, address, name, options }) => {
    const { scope, landings = [] } = known.get(url) ?? {};
    known.delete(url);
    return { url, path, address, name, scope: crawls ? undefined : scope, landings, options };
  });
  return crawls ? current : [...current, ...known.values()];
}

/** Takes in what a command was given. Gives the corpus's new configuration, and writes nothing. */
export async function resolveSettings(
  layout: Layout,
  stored: Config,
  request: SettingsRequest,
): Promise<{ config: Config; settings: Settings }> {
  const { unset, signal, warn } = request;
  const given = { ...request.given };
  requireKnownValues(given);
  if (given.config) given.config = storedPath(layout, given.config);
  if (given.tokenizer && !isEncoding(given.tokenizer)) {
    // A file may be called what an encoding is.
    const path = storedPath(layout, given.tokenizer);
    given.tokenizer = isEncoding(path) ? `./${path}` : path;
  }
  for (const name of PATH_LISTS) if (given[name]) given[name] = given[name].map((path) => storedPath(layout, path));
  const operands = (request.paths ?? []).map((path) => storedPath(layout, asOnDisk(path)));
  const named = operands.length > 0 ? operands : REFERENCE_OPTIONS.flatMap((name) => given[name] ?? []);
  const columns = withPathValues(stored.columns, named, given.column, unset.includes('column'));
  if (named.length > 0) delete given.column;
  const encodings = withPathValues(stored.encodings, operands, given.encoding, unset.includes('encoding'));
  if (operands.length > 0) delete given.encoding;
  // It is stored with the seeds and paths of its command, which only the crawl stage reads.
  delete given.source;
  const kept = Object.fromEntries(
    Object.entries(stored.options).filter(([name]) => !unset.includes(name as OptionName)),
  );
  const described = await describePlugins(given.plugin ?? [], signal);
  const isGiven = ({ name }: PluginRecord): boolean => described.plugins.some((plugin) => plugin.name === name);
  const config: Config = {
    ...stored,
    columns,
    encodings,
    sources: unset.includes('source') && !request.crawls ? {} : stored.sources,
    options: { ...kept, ...storedPart(given), ...addUp(kept, given) },
    needs: stored.needs.filter((name) => !unset.includes(name as OptionName)),
    plugins: unset.includes('plugin') ? stored.plugins.filter(isGiven) : stored.plugins,
    cluster: unset.includes('database') ? undefined : stored.cluster,
  };
  const file = await currentConfigFile(layout, config, stored.options.config, request);
  const sites = mergeSites(stored.configFile?.sites ?? [], file.sites, request.crawls);
  config.configFile = config.options.config || sites.length > 0 ? { options: file.options, sites } : null;
  Object.assign(config.options, addUp(config.options, leftBehind(stored, config, unset, warn)));
  noticeStillHeld(config, given, unset, warn);
  noticeUnknownValues(config, warn);
  const login = given.cookies ? readCookiesFile(given.cookies, warn) : [];
  const settings = { ...storedSettings(config, given, warn), ...described, login };
  for (const [at, site] of sites.entries()) site.scope = settings.sites[at].scope;
  checkOverlap(settings, 'chunkOverlap' in given);
  // The variable may be set for the sake of another corpus.
  if (
    settings.embed &&
    !settings.embedModel &&
    settings.embed !== process.env.CORPUSMILL_EMBED_URL?.trim() &&
    !request.keepsFile
  )
    throw new UsageError('--embed needs --embed-model NAME the first time, such as nomic-embed-text.');
  settings.counter = await findTokenizer(layout, config, settings);
  config.tokenizer = settings.counter?.path && settings.counter.key;
  if (config.tokenizer && stored.tokenizer && config.tokenizer !== stored.tokenizer)
    warn(
      'input-changed',
      `The tokenizer ${settings.counter?.path} has changed, so tokens are counted and chunks are cut again.`,
    );
  return { config, settings };
}
