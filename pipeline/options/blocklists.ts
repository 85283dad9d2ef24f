// The files that `--block-domains` names. Each is parsed once, into a table in the cache.

import { existsSync, statSync } from 'node:fs';
import { type Blocklist, tableName, tablePath } from '../corpus/blocklists/lookup.ts';
import type { TableWriter } from '../corpus/blocklists/table.ts';
import { counted } from '../corpus/counted.ts';
import { causeOf, UsageError } from '../corpus/errors.ts';
import { cachePath, keepCached, readCached, writeCached } from '../corpus/files/cache.ts';
import { matchesTrailer, sha256Of } from '../corpus/files/checksum.ts';
import { actualPath, type Layout } from '../corpus/files/layout.ts';
import type { Notify } from '../corpus/run/notices.ts';

/** In the cache: each file's hash by its name, size and times, so that one that has not changed is not read. */
const HASHES = 'hashes';

interface Context {
  signal: AbortSignal;
  warn: Notify;
}

export interface FoundLists {
  lists: Blocklist[];
  /** Puts the tables of the new ones into the cache. */
  store(): Promise<void>;
}

const isWhole = (path: string): boolean => existsSync(path) && matchesTrailer(path);

async function parse(path: string, { signal, warn }: Context): Promise<TableWriter> {
  const { readBlocklist } = await import('../corpus/blocklists/read.ts');
  const { table, hasComments, skipped, examples } = await readBlocklist(path, signal);
  // A download that failed leaves an empty file or an error page, which must not lift the list.
  if (table.size === 0 && (skipped > 0 || !hasComments))
    throw new Error(`it names no domain (${examples[0] ?? 'one that is meant to be empty needs a # comment'})`);
  if (skipped > 0) {
    const message = `--block-domains ${path} skips ${counted(skipped, 'line')} with no whole domain to block, such as ${examples.join('; ')}.`;
    warn('line-skipped', message);
  }
  return table;
}

/** Hashes the files, and parses those that are new. Changes nothing on disk. */
export async function findBlocklists(layout: Layout, names: readonly string[], context: Context): Promise<FoundLists> {
  const hashesPath = cachePath(layout, 'blocklist', HASHES);
  const known = new Map(isWhole(hashesPath) ? readCached<[string, string][]>(hashesPath) : []);
  const hashes: [stamp: string, sha256: string][] = [];
  const lists: Blocklist[] = [];
  const parsed = new Map<string, TableWriter>();
  for (const name of names) {
    const path = actualPath(layout, name);
    try {
      if (!existsSync(path))
        throw new Error('there is no such file. Put it back, or give --unset block-domains with the lists that stay');
      const stats = statSync(path);
      if (!stats.isFile()) throw new Error('it must be a file, as every run looks at it again');
      const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${name}`;
      const list = { name, sha256: known.get(stamp) ?? (await sha256Of(path)) };
      if (!isWhole(tablePath(layout, list))) parsed.set(tablePath(layout, list), await parse(path, context));
      hashes.push([stamp, list.sha256]);
      lists.push(list);
    } catch (error) {
      context.signal.throwIfAborted();
      throw new UsageError(`--block-domains ${path}: ${causeOf(error)}.`);
    }
  }
  const store = async (): Promise<void> => {
    for (const [path, table] of parsed) await table.write(path);
    parsed.clear();
    if (JSON.stringify(hashes) !== JSON.stringify([...known])) await writeCached(hashesPath, hashes);
  };
  return { lists, store };
}

/** Removes the tables of all other lists. */
export function sweepBlocklists(layout: Layout, lists: readonly Blocklist[]): void {
  keepCached(layout, 'blocklist', [HASHES, ...lists.map(tableName)]);
}
