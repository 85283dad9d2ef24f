import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDamage, NewerFormatError } from './errors.ts';
import { namesIn, type Output, sweep, writeAtomic } from './files/atomic.ts';
import type { Layout } from './files/layout.ts';
import { readJsonLines } from './files/lines.ts';
import { Table, writeTable } from './ledger-table.ts';
import { configWithoutCredentials, filesWithoutCredentials } from './migrate-credentials.ts';
import { FORMAT_VERSION } from './version.ts';

type Json = Record<string, unknown>;

interface Migration {
  /** Turns `corpus.json` of the format before into this one's. */
  config(older: Json): Json;
  /** Changes the other files. It must be harmless to run twice, since a kill may come before `corpus.json` is written. */
  files(layout: Layout): Promise<void>;
}

/** Format 1 told why a page was barred only by these words. */
const BARS_OF_FORMAT_1 = new Map<unknown, string>([
  ['its seed was removed', 'removed'],
  ['outside the present --scope', 'out-of-scope'],
  ['matches --prune', 'pruned'],
]);

/** It has a header of two words, then five for each row. The last of those says where the file ends. */
function isLedgerOfFormat1(file: Buffer): boolean {
  const rows = file.length >= 8 ? file.readUInt32LE(0) : Number.NaN;
  const texts = 8 + rows * 20;
  return texts <= file.length && texts + (rows > 0 ? file.readUInt32LE(texts - 4) : 0) === file.length;
}

async function filesOfFormat3(layout: Layout): Promise<void> {
  await filesWithoutCredentials(layout);
  // The catalog takes the place of these. It takes over the ledgers when it is first opened.
  const derived = ['filtered', 'dedup', 'extracted', 'cache/tokens', 'cache/chunks', 'cache/shards'];
  for (const name of derived) rmSync(join(layout.root, name), { recursive: true, force: true });
  sweep(layout.cache, (name) => /^(tokenizer-|change-counts|plugins-passed)/.test(name));
}

/** For each format, what makes it of the one before. The state database has its own, in crawl/state/migrations.ts. */
const MIGRATIONS: Record<number, Migration> = {
  2: {
    config: (older) => ({ ...older, configFile: null, plugins: [] }),
    async files(layout) {
      // Format 1 had no checksums. Its derived files would be replaced anyway, but its ledger may be all that tells
      // what was announced.
      const derived = ['extracted', 'filtered', 'dedup', 'cache/shards', 'cache/change-counts.json', 'held.json'];
      for (const name of derived) rmSync(join(layout.root, name), { recursive: true, force: true });
      const ledgers = join(layout.cache, 'ledger');
      for (const path of namesIn(ledgers).map((name) => join(ledgers, name))) {
        const file = readFileSync(path);
        if (!isLedgerOfFormat1(file)) continue;
        const ledger = Table.of(file);
        await writeTable(path, 4, (add) => {
          for (let row = 0; row < ledger.length; row++) add(ledger.words(row), ledger.text(row));
        });
      }
      if (!existsSync(layout.pages)) return;
      const rewrite = async (output: Output): Promise<void> => {
        for await (const pages of readJsonLines<Json>(layout.pages)) {
          for (const page of pages) output.line(JSON.stringify({ ...page, barred: BARS_OF_FORMAT_1.get(page.detail) }));
        }
      };
      // A damaged list stays without a checksum, and so is written again from the state database.
      await writeAtomic(layout.pages, rewrite, { trailer: true }).catch((error) => {
        if (!isDamage(error)) throw error;
      });
    },
  },
  3: { config: configWithoutCredentials, files: filesOfFormat3 },
};

function migrationsAfter(format: number): Migration[] {
  return Object.entries(MIGRATIONS).flatMap(([to, migration]) => (Number(to) > format ? migration : []));
}

export function newerFormat(subject: string, format: number): NewerFormatError {
  return new NewerFormatError(
    `${subject} has format ${format}, newer than this version reads (${FORMAT_VERSION}). Upgrade corpusmill.`,
  );
}

/** `corpus.json` in the present shape. Its `format` stays, to say which files are yet to be migrated. */
export function migrateConfig(json: Json, format: number): Json {
  return migrationsAfter(format).reduce((older, { config }) => config(older), json);
}

/** The caller holds the lock, and writes the new format into `corpus.json` afterwards. */
export async function migrateFiles(layout: Layout, format: number): Promise<void> {
  for (const { files } of migrationsAfter(format)) await files(layout);
}
