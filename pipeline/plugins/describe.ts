import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { builtFile } from '../corpus/built.ts';
import { causeOf, messageOf, UsageError } from '../corpus/errors.ts';
import { sha256 } from '../corpus/records/document.ts';
import type { PluginFiles } from './load.ts';
import type { PluginRecord } from './record.ts';

export interface GivenPlugins {
  plugins: PluginRecord[];
  pluginFiles: PluginFiles;
}

/** By hash and path, so that a program that reads many pages does not start a thread for each. */
const described = new Map<string, PluginRecord>();

/** A plug-in may open a connection or a timer as it loads. On a thread of its own, that ends with the thread. */
async function loadOnThread(path: string, hash: string, signal: AbortSignal | undefined): Promise<PluginRecord> {
  const script = builtFile('engine/threads/describe-plugin.js');
  const thread = new Worker(script, { workerData: { path, hash }, execArgv: [] });
  const endsEarly = once(thread, 'exit', { signal }).then(() =>
    Promise.reject(new Error('it ended before it had loaded')),
  );
  try {
    const [record] = await Promise.race([once(thread, 'message'), endsEarly]);
    return record;
  } finally {
    await thread.terminate();
  }
}

function adviceOn(error: unknown, path: string): string {
  if (/^(Unexpected token 'export'|Cannot use import statement)/.test(messageOf(error)))
    return ' Give it the extension .mjs.';
  // Node does not tell a program where a module's syntax error is.
  return error instanceof SyntaxError ? ` node --check ${path} shows the line.` : '';
}

async function describe(path: string, signal: AbortSignal | undefined): Promise<PluginRecord> {
  try {
    const hash = sha256(readFileSync(path));
    const record = described.get(hash + path) ?? (await loadOnThread(path, hash, signal));
    described.set(hash + path, record);
    return record;
  } catch (error) {
    signal?.throwIfAborted();
    throw new UsageError(`The plug-in ${path} does not load: ${causeOf(error)}.${adviceOn(error, path)}`, {
      cause: error,
    });
  }
}

function requireDistinct(kind: string, names: string[]): void {
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) throw new UsageError(`Two ${kind} are called ${repeated}. Rename one.`);
}

/** Finds out what the files of `--plugin` hold. One that does not load is a usage error. */
export async function describePlugins(typed: readonly string[], signal?: AbortSignal): Promise<GivenPlugins> {
  const paths = [...new Set(typed.map((path) => resolve(path)))];
  const plugins: PluginRecord[] = [];
  for (const path of paths) plugins.push(await describe(path, signal));
  requireDistinct(
    'plug-ins',
    plugins.map(({ name }) => name),
  );
  requireDistinct(
    'formats',
    plugins.flatMap(({ formats }) => formats.map(({ name }) => name)),
  );
  requireDistinct(
    'transforms',
    plugins.flatMap(({ transforms = [] }) => transforms),
  );
  requireDistinct(
    'filters',
    plugins.flatMap(({ filters }) => filters),
  );
  return { plugins, pluginFiles: Object.fromEntries(plugins.map((plugin, at) => [plugin.sha256, paths[at]])) };
}
