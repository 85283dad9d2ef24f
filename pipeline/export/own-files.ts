// Which files in an export's folder are ours. The others are the user's, and outlast a swap.

import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isTemporary, namesIn } from '../corpus/files/atomic.ts';
import { folderOf, type Manifest, TOKENS } from '../corpus/records/manifest.ts';
import { TRAIN } from '../options/training.ts';
import { WRITERS } from './writers/index.ts';

/** A manifest that is missing or damaged names nothing. */
function manifestIn(folder: string): Partial<Manifest> {
  try {
    return JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')) ?? {};
  } catch {
    return {};
  }
}

/**
 * The shards and token files in a folder, and what the user keeps there, such as `.git` or a licence. A split's folder or
 * a token file is ours only by the word of a manifest: the folder's own, or that of the export which `replaces` it. So a
 * copy of some shards in a folder of the user's stays.
 */
export function filesIn(folder: string, replaces = folder): Record<'data' | 'users', string[]> {
  const manifests = [...new Set([folder, replaces])].map(manifestIn);
  const splits = [TRAIN, ...manifests.flatMap((manifest) => Object.keys(manifest.splits ?? {}))];
  const prefixes = new Set(splits.map(folderOf));
  const tokenized = manifests.some(({ token_files }) => token_files) ? splits : [];
  const tokenFiles = new Set(tokenized.flatMap((split) => [`${TOKENS}/${split}.bin`, `${TOKENS}/${split}.idx`]));
  const folders = new Set([...prefixes].flatMap((prefix) => [prefix, `${prefix}chunks/`]));
  if (tokenFiles.size > 0) folders.add(`${TOKENS}/`);

  const entriesOf = (prefix: string): string[] =>
    namesIn(join(folder, prefix)).flatMap((name) => {
      const entry = prefix + name;
      return folders.has(`${entry}/`) && lstatSync(join(folder, entry)).isDirectory() ? entriesOf(`${entry}/`) : entry;
    });
  const isData = (name: string): boolean => {
    const [, prefix, extension] = /^([^/]+\/)??(?:documents|chunks\/chunks)-\d+\.([^/]+)$/.exec(name) ?? [];
    return tokenFiles.has(name) || (prefixes.has(prefix ?? '') && WRITERS.some((writer) => writer.name === extension));
  };
  const isOurs = (name: string): boolean =>
    isData(name) || isTemporary(name) || name === 'manifest.json' || name === 'README.md';
  const entries = entriesOf('');
  return { data: entries.filter(isData), users: entries.filter((name) => !isOurs(name)) };
}
