import { readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { readableShards } from '../corpus/records/exported.ts';
import { filesOf, type Manifest, TOKENS } from '../corpus/records/manifest.ts';
import { unpacked } from './columns.ts';
import { rowFormatOf } from './index.ts';

/** What `datasets` saves beside its rows. The caches hold earlier states of the same rows. */
const OF_DATASETS = /^(?:dataset_(?:info|infos|dict)\.json|state\.json|cache-\w+\.arrow)$/;
/** Keys that the front matter of a card on the Hugging Face Hub has, and that of a document has not. */
const CARD_KEYS = /^(?:configs|dataset_info|task_categories|size_categories|pretty_name):/m;
const FRONT_MATTER = /^\ufeff?---\r?\n.*?(?:\n---|$)/s;

/** A file that cannot be read says nothing of its folder. Whoever reads it next reports that. */
const textIn = (...names: string[]): Promise<string> => readFile(join(...names), 'utf8').catch(() => '');

async function manifestIn(folder: string): Promise<Manifest | null> {
  const manifest = unpacked(await textIn(folder, 'manifest.json')) as Manifest;
  return /^corpusmill /.test(manifest.generator) && Array.isArray(manifest.files) ? manifest : null;
}

/** The export whose shards lie in a folder. `prefix` begins their names in the manifest, if it is the folder of a split. */
export async function exportAt(folder: string): Promise<{ manifest: Manifest; prefix: string } | null> {
  const own = await manifestIn(folder);
  if (own) return { manifest: own, prefix: '' };
  const prefix = `${basename(resolve(folder))}/`;
  const above = await manifestIn(dirname(resolve(folder)));
  return above?.files.some(({ name }) => name.startsWith(prefix)) ? { manifest: above, prefix } : null;
}

/** Those of the names in a folder that are to be read. Of a data set, that is each row once, and not what describes it. */
export async function contentsOf(folder: string, names: string[]): Promise<string[]> {
  if (names.includes('corpus.json') && (await manifestIn(join(folder, 'export')))) return ['export'];
  const found = names.some((name) => /^(?:manifest\.json$|documents-\d)/.test(name)) ? await exportAt(folder) : null;
  if (found) {
    const { manifest, prefix } = found;
    // A copy of an export may have only some of its formats.
    const here = new Set(names.map((name) => prefix + name));
    const shards = new Set(readableShards(manifest.files.filter(({ name }) => here.has(name))).map(({ name }) => name));
    const ours = new Set([
      'manifest.json',
      'README.md',
      `${prefix}chunks`,
      ...filesOf(manifest).map(({ name }) => name),
    ]);
    if (manifest.token_files) ours.add(TOKENS);
    return names.filter((name) => !ours.has(prefix + name) || shards.has(prefix + name));
  }
  const isSaved = names.some((name) => name.startsWith('dataset_') && OF_DATASETS.test(name));
  const start = names.includes('README.md') ? (await textIn(folder, 'README.md')).slice(0, 1 << 16) : '';
  const frontMatter = FRONT_MATTER.exec(start)?.[0] ?? '';
  const hasData = names.some((name) => name === 'data' || rowFormatOf(name));
  const hasCard =
    CARD_KEYS.test(frontMatter) || (hasData && /^license:/m.test(frontMatter) && !/^title:/m.test(frontMatter));
  return names.filter((name) => !(isSaved && OF_DATASETS.test(name)) && !(hasCard && name === 'README.md'));
}
