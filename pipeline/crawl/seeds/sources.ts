import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Config, sitePaths } from '../../corpus/config.ts';
import { messageOf, UsageError } from '../../corpus/errors.ts';
import { actualPath, asOnDisk, isInside, type Layout, storedPath } from '../../corpus/files/layout.ts';
import type { Run } from '../../corpus/run/context.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { publishedUrl, withoutCredentials } from '../../corpus/urls/credentials.ts';
import { parseTypedUrl } from '../../corpus/urls/normalize.ts';
import { withPathValues } from '../../options/columns.ts';
import { parseSeeds } from './seeds-file.ts';

type SeedFile = Config['seedFiles'][number];
/** What one command adds to a corpus. */
export interface NewSources {
  urls?: readonly string[];
  /** Paths of seeds files, which are remembered and read again. */
  seedFiles?: readonly string[];
  /** A seeds list that has no path: standard input. */
  seedList?: Buffer;
  /** Files and folders to ingest. */
  paths?: readonly string[];
  /** The name for all of these. Null takes theirs away, or every name if the command adds nothing. */
  source?: string | null;
}

/** The seeds as they were given, with their credentials. */
export function seedAddresses(config: Config): string[] {
  const sites = config.configFile?.sites.flatMap(({ url, path, address }) => (path ? [] : (address ?? url))) ?? [];
  return [...new Set([...config.seeds, ...config.seedFiles.flatMap((file) => file.urls), ...sites])];
}

/** The URLs of the seeds' pages. */
export function webSeeds(config: Config): string[] {
  return [...new Set(seedAddresses(config).map(publishedUrl))];
}

/** A seed that is given again with another signature or password takes the place of the stored one. */
function withSeeds(stored: string[], given: string[]): string[] {
  const renewed = new Set(given.map(publishedUrl));
  const again = new Set(given);
  return [...new Set([...stored.filter((seed) => again.has(seed) || !renewed.has(publishedUrl(seed))), ...given])];
}

/** The stored paths that `file:` lines name. */
function seedPaths(config: Config): string[] {
  return config.seedFiles.flatMap((file) => file.paths);
}

/** Every stored path that the corpus reads from disk. */
export function localPaths(config: Config): string[] {
  return [...new Set([...seedPaths(config), ...config.ingested, ...sitePaths(config)])];
}

/** A seeds file may come from someone else, so it reaches only what lies beside it. */
function readList(layout: Layout, name: string, bytes: Buffer, folder: string, warn: Notify): Omit<SeedFile, 'path'> {
  const { urls, files, warnings } = parseSeeds(bytes);
  const paths = files.flatMap(({ path, line }) => {
    const full = resolve(folder, path);
    if (isInside(folder, full) && (!existsSync(full) || isInside(realpathSync(folder), realpathSync(full))))
      return storedPath(layout, full);
    warnings.push(`line ${line}: file:${path} lies outside the folder of the seeds file, and is refused`);
    return [];
  });
  if (urls.length + paths.length === 0) {
    throw new UsageError(
      `${name} has no usable line${warnings.length > 0 ? ` (${warnings[0]})` : ''}. Put one URL on each line.`,
    );
  }
  for (const warning of warnings) warn('line-skipped', `${name}, ${warning}`);
  return { urls, paths };
}

function readSeedFile(layout: Layout, path: string, warn: Notify): SeedFile {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new UsageError(
      `Cannot read the seeds file ${path}: ${messageOf(error).replace(/^\w+: |, \w+( '.*')?$/g, '')}.`,
    );
  }
  return { path: storedPath(layout, path), ...readList(layout, path, bytes, dirname(resolve(path)), warn) };
}

function givenPaths(layout: Layout, sources: NewSources): string[] {
  return (sources.paths ?? []).map((path) => {
    if (!existsSync(asOnDisk(path))) throw new UsageError(`There is no file or folder ${path}.`);
    return storedPath(layout, asOnDisk(path));
  });
}

/** `ingest` reads what it is given, or else the config file's paths. A crawl or recrawl brings every path of the corpus up to date. */
export function pathsToRead({ layout, config }: Run, command: string, sources: NewSources): string[] {
  if (command !== 'ingest') return localPaths(config);
  return sources.paths?.length ? [...new Set(givenPaths(layout, sources))] : sitePaths(config);
}

/** The configuration with new sources added and, if `reread`, with its seeds files as they are now. Changes nothing on disk. */
export function withSources(
  layout: Layout,
  config: Config,
  sources: NewSources,
  reread: boolean,
  warn: Notify,
): Config {
  const urls = (sources.urls ?? []).map((typed) => {
    const url = parseTypedUrl(typed);
    if (url && !(existsSync(typed) && /\.(txt|csv|tsv)$/i.test(typed))) return url;
    const advice = existsSync(typed) ? ` Give a list of URLs with --seeds ${typed}, or documents to ingest.` : '';
    throw new UsageError(`"${withoutCredentials(typed)}" is no http or https URL.${advice}`);
  });
  const paths = givenPaths(layout, sources);

  // A pipe, such as the shell's <(…), cannot be read again.
  const isPipe = (path: string): boolean => /^\/(dev|proc)\/(?!shm\/)/.test(path);
  const read = (sources.seedFiles ?? []).map((path) => ({
    once: isPipe(path),
    file: readSeedFile(layout, path, warn),
  }));
  const unnamed: Omit<SeedFile, 'path'>[] = read.filter(({ once }) => once).map(({ file }) => file);
  if (sources.seedList) unnamed.push(readList(layout, 'standard input', sources.seedList, process.cwd(), warn));
  const given = new Map(read.filter(({ once }) => !once).map(({ file }) => [file.path, file]));

  const remembered = config.seedFiles
    .filter((file) => !given.has(file.path))
    .map((file) => {
      const path = actualPath(layout, file.path);
      if (!reread) return file;
      if (existsSync(path)) return readSeedFile(layout, path, warn);
      warn('source-missing', `The seeds file ${path} is missing, so the seeds that it last held are used.`);
      return file;
    });
  const seeds = [...urls, ...unnamed.flatMap((list) => list.urls)];
  const ingested = [...paths, ...unnamed.flatMap((list) => list.paths)];
  const named = [...seeds.map(publishedUrl), ...given.keys(), ...ingested];
  if (sources.source && named.length === 0)
    throw new UsageError('--source names the seeds or paths of its command. Give them again with it.');
  return {
    ...config,
    sources: withPathValues(config.sources, named, sources.source, sources.source === null),
    seeds: withSeeds(config.seeds, seeds),
    seedFiles: [...remembered, ...given.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
    ingested: [...new Set([...config.ingested, ...ingested])],
  };
}
