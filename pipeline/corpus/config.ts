import { existsSync, readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import type { Options } from '../options/declarations.ts';
import { parseOptions } from '../options/resolve.ts';
import type { Site } from '../options/site.ts';
import type { PluginRecord } from '../plugins/record.ts';
import { messageOf, UsageError } from './errors.ts';
import { isTemporary, namesIn, writeJson } from './files/atomic.ts';
import type { Layout } from './files/layout.ts';
import { migrateConfig, newerFormat } from './migrations.ts';
import { FORMAT_VERSION } from './version.ts';

const strings = z.array(z.string());

const options = z.record(z.string(), z.unknown());

const pluginRecord: z.ZodType<PluginRecord> = z.object({
  name: z.string(),
  version: z.string(),
  sha256: z.string(),
  formats: z.array(z.object({ name: z.string(), mediaTypes: strings, extensions: strings })),
  filters: strings,
  transforms: strings.optional(),
});

const configSchema = z.object({
  format: z.number().int().positive(),
  /** URLs given on a command line or on standard input. */
  seeds: strings,
  /** Each seeds file, with what it held when it was last read. */
  seedFiles: z.array(z.object({ path: z.string(), urls: strings, paths: strings })),
  /** Paths given to `ingest`. */
  ingested: strings,
  /** For each path that was given with `--column`, the values of that flag. */
  columns: z.record(z.string(), strings).default({}),
  /** For each path that was given with `--encoding`, the name of that encoding. */
  encodings: z.record(z.string(), z.string()).default({}),
  /** For each seed, seeds file or path that was given with `--source`, that name. */
  sources: z.record(z.string(), z.string()).default({}),
  /** The ingested paths that have moved, by which `forget` finds a file under each name that it has had. */
  moves: z.array(z.object({ from: z.string(), to: z.string() })).optional(),
  /** The stored options that were given. The others follow the defaults. */
  options,
  /** What the config file held when it was last read. */
  configFile: z
    .object({
      options,
      sites: z.array(
        z.object({
          url: z.string().startsWith('file:').or(z.url()),
          path: z.string().optional(),
          address: z.url().optional(),
          name: z.string().optional(),
          scope: z.enum(['host', 'domain', 'prefix']),
          landings: z.array(z.url()),
          options,
        }),
      ),
    })
    .nullable(),
  /** The plug-ins that shaped the export. */
  plugins: z.array(pluginRecord),
  /** The SHA-256 of the file that `--tokenizer` names. */
  tokenizer: z.string().optional(),
  /** The SHA-256 of what each path of `--against` and `--decontaminate` held. */
  references: z.record(z.string(), z.string()).optional(),
  /** The access options without which this corpus could not be fetched. Names only. */
  needs: strings,
  /** Present once the state is in PostgreSQL: the corpus's name there. */
  cluster: z
    .string()
    .regex(/^[0-9a-f]{16}$/)
    .optional(),
});

export interface ConfigFile {
  options: Partial<Options>;
  /**
   * `scope` is that of the last crawl, and `options` are as the file has them. `address` is `url` with its credentials.
   * One with a `path` is read from disk.
   */
  sites: (Omit<Site, 'scope'> & Partial<Pick<Site, 'scope'>> & { address?: string; path?: string; name?: string })[];
}

/** `corpus.json`. Its paths are `storedPath`s. */
export type Config = Omit<z.infer<typeof configSchema>, 'options' | 'configFile'> & {
  options: Partial<Options>;
  configFile: ConfigFile | null;
};

/** The paths among the config file's sites. */
export function sitePaths({ configFile }: Config): string[] {
  return configFile?.sites.flatMap(({ path }) => path ?? []) ?? [];
}

export function emptyConfig(): Config {
  return {
    format: FORMAT_VERSION,
    seeds: [],
    seedFiles: [],
    ingested: [],
    columns: {},
    encodings: {},
    sources: {},
    options: {},
    configFile: null,
    plugins: [],
    needs: [],
  };
}

/** What may lie in a folder before its first run: left by a killed start, `read`, or the system. */
function isHarmless(name: string): boolean {
  return /^(lock\.(db|txt)|archive|lost\+found|\.DS_Store|\.gitkeep|\.gitignore)$/.test(name) || isTemporary(name);
}

/** The corpus's configuration, or null if the folder is free for a new corpus. */
export function readConfig(layout: Layout): Config | null {
  if (!existsSync(layout.config)) {
    const exists = existsSync(layout.root);
    if (!exists || (statSync(layout.root).isDirectory() && namesIn(layout.root).every(isHarmless))) return null;
    throw new UsageError(`${layout.root} holds something other than a corpus. Give --corpus a new or empty folder.`);
  }
  let json: Record<string, unknown> | null;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(layout.config)));
  } catch (error) {
    throw new UsageError(`Cannot read ${layout.config}: ${messageOf(error)}`);
  }
  if (typeof json?.format === 'number') {
    if (json.format > FORMAT_VERSION) throw newerFormat(layout.root, json.format);
    json = migrateConfig(json, json.format);
  }
  const { data, error } = configSchema.safeParse(json);
  if (error) {
    const [{ path, message }] = error.issues;
    throw new UsageError(`${layout.config} does not describe a corpusmill corpus (${path.join('.')}: ${message}).`);
  }
  const checked = <T extends { options: Record<string, unknown> }>(part: T) => ({
    ...part,
    options: parseOptions(part.options, (name) => `"${name}" in ${layout.config}`),
  });
  const file = data.configFile;
  return { ...checked(data), configFile: file && { ...checked(file), sites: file.sites.map(checked) } };
}

export function requireConfig(layout: Layout): Config {
  const config = readConfig(layout);
  if (config) return config;
  throw new UsageError(`There is no corpus in ${layout.root}. Start one with crawl or ingest, or give --corpus.`);
}

/** Without its database, a command would go by what `raw/` says of the last completed crawl, and take that for all. */
export function requireDatabase(layout: Layout, config: Config, database: string | null): void {
  if (config.cluster === undefined || database !== null) return;
  throw new UsageError(
    `The state of ${layout.root} is in PostgreSQL. Give --database, or bring the corpus back to one machine with: export --unset database.`,
  );
}

export function writeConfig(layout: Layout, config: Config): Promise<void> {
  return writeJson(layout.config, config);
}
