// A unit leaves its files and their summary in the cache. After the swap the files are in the export, and the summary stays.

import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readCached } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { filesOf, readManifest } from '../corpus/records/manifest.ts';
import { type ShardFile, shardPath } from './shard-files.ts';

type Summary = { files: ShardFile<string>[] };

/** With each file's name in the export, and where it is now: newly built, or in the present export. */
export type Built<Own extends Summary> = Omit<Own, 'files'> & {
  key: string;
  split: string;
  files: (Own['files'][number] & { name: string; path: string })[];
};

/** What is to be built. The names of its files begin with `stem`. */
export type Wanted = Record<'key' | 'split' | 'stem', string>;

export class BuiltFiles {
  readonly #layout: Layout;
  /** The names of the present export's files that are still there, by checksum. */
  readonly #exported = new Map<string, string[]>();

  constructor(layout: Layout) {
    this.#layout = layout;
    for (const { name, bytes, sha256 } of filesOf(readManifest(layout))) {
      if (statSync(join(layout.export, name), { throwIfNoEntry: false })?.size === bytes)
        this.#exported.set(sha256, [...(this.#exported.get(sha256) ?? []), name]);
    }
  }

  locate<Own extends Summary>({ key, split, stem }: Wanted): Built<Own> {
    const layout = this.#layout;
    const summary = readCached<Own>(shardPath(layout, key));
    const files = summary.files.map((file) => {
      const name = `${stem}.${file.format}`;
      const alike = this.#exported.get(file.sha256) ?? [];
      const present = alike.includes(name) ? name : alike[0];
      return { name, ...file, path: present ? join(layout.export, present) : shardPath(layout, key, file.format) };
    });
    return { ...summary, key, split, files };
  }

  lacks(wanted: Wanted): boolean {
    if (!existsSync(shardPath(this.#layout, wanted.key))) return true;
    return !this.locate(wanted).files.every(({ path }) => existsSync(path));
  }
}
