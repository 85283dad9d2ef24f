// The only code that runs a plug-in. It is called on worker threads alone, which can be ended whatever a plug-in does.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type * as z from 'zod';
import type { Converted } from '../corpus/records/content.ts';
import { type Document, sha256 } from '../corpus/records/document.ts';
import type { Format } from '../formats/format.ts';
import type { PluginRecord } from './record.ts';
import type { Plugin, PluginBatchFilter, PluginFilter } from './types.ts';

/** The plug-ins that this command or worker was given: the path of each, by the SHA-256 of its content. */
export type PluginFiles = Record<string, string>;

export interface LoadedFilter {
  name: string;
  plugin: string;
  /** The most documents that one call takes. */
  batchSize: number;
  judge(documents: Readonly<Document>[]): Promise<{ drop?: string | false; scores?: Record<string, number> }[]>;
}

export interface LoadedTransform {
  name: string;
  plugin: string;
  apply(document: Readonly<Document>): Promise<{ text?: string; markdown?: string }>;
}

export interface LoadedPlugin {
  record: PluginRecord;
  formats: Format[];
  transforms: LoadedTransform[];
  filters: LoadedFilter[];
}

function checked<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new Error(`${subject} is wrong${path.length > 0 ? ` at ${path.join('.')}` : ''}: ${message}`);
}

const BATCH_SIZE = 32;

const takesBatches = (filter: PluginFilter): filter is PluginBatchFilter =>
  'judgeBatch' in filter && Boolean(filter.judgeBatch);

async function answersOf(filter: PluginFilter, documents: Readonly<Document>[]): Promise<unknown[]> {
  if (!takesBatches(filter)) return [await filter.judge(documents[0])];
  // A copy, as the filter may empty or sort its list.
  const answers = await filter.judgeBatch([...documents]);
  if (!Array.isArray(answers) || answers.length !== documents.length)
    throw new Error('what it gave is wrong: expected a list with one answer for each document');
  return [...answers];
}

/** Imports a plug-in, and gives its formats and filters the shape of the built-in ones. Their answers are checked. */
export async function loadPlugin(path: string, hash: string): Promise<LoadedPlugin> {
  if (sha256(readFileSync(path)) !== hash)
    throw new Error(`The plug-in ${path} has changed since the command started.`);
  const { contentSchema, editSchema, judgementSchema, pluginSchema } = await import('./schemas.ts');
  // A thread may have loaded an earlier content of this file, as an ES module or as CommonJS.
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve(path)];
  const exported: Plugin = (await import(`${pathToFileURL(path)}?${hash}`)).default;
  const { name: plugin, version, formats, transforms, filters } = checked(pluginSchema, exported, 'its default export');

  const traits = formats.map(({ name, mediaTypes, extensions }) => ({ name, mediaTypes, extensions }));
  return {
    record: {
      name: plugin,
      version,
      sha256: hash,
      formats: traits,
      filters: filters.map(({ name }) => name),
      ...(transforms.length > 0 && { transforms: transforms.map(({ name }) => name) }),
    },
    // The functions are called on the user's own objects, so that `this` is what they expect.
    formats: (exported.formats ?? []).map((own, at) => ({
      ...traits[at],
      plugin,
      // A copy, as the body is a view of a buffer that holds other pages too.
      read: async (bytes, { url, contentType }) =>
        checked(
          contentSchema,
          await own.read(Buffer.from(new Uint8Array(bytes).buffer), { url, contentType }),
          'what it gave',
        ) as Converted,
    })),
    transforms: (exported.transforms ?? []).map((own) => ({
      name: own.name,
      plugin,
      apply: async (document) => checked(editSchema, (await own.apply(document)) ?? {}, 'what it gave'),
    })),
    filters: (exported.filters ?? []).map((own) => ({
      name: own.name,
      plugin,
      batchSize: takesBatches(own) ? (own.batchSize ?? BATCH_SIZE) : 1,
      judge: async (documents) =>
        (await answersOf(own, documents)).map((answer) => checked(judgementSchema, answer ?? {}, 'what it gave')),
    })),
  };
}

const loaded = new Map<string, Promise<LoadedPlugin>>();

/** Each is loaded once on a thread. */
export function loadPlugins(records: readonly PluginRecord[], files: PluginFiles): Promise<LoadedPlugin[]> {
  const load = ({ sha256: hash }: PluginRecord): Promise<LoadedPlugin> => {
    const key = `${hash} ${files[hash]}`;
    const plugin = loaded.get(key) ?? loadPlugin(files[hash], hash);
    loaded.set(key, plugin);
    plugin.catch(() => loaded.delete(key));
    return plugin;
  };
  return Promise.all(records.map(load));
}
