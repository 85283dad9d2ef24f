import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from './errors.ts';
import { writeAtomic } from './files/atomic.ts';
import type { Layout } from './files/layout.ts';
import { readJsonLines } from './files/lines.ts';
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

/** For each format, what makes it of the one before. The state database has its own, in crawl/state/migrations.ts. */
const MIGRATIONS: Record<number, Migration> = {
  2: {
    config: (older) => ({ ...older, configFile: null, plugins: [] }),
    async files(layout) {
      const unreported = join(layout.root, 'held.json');
      if (existsSync(unreported)) renameSync(unreported, join(layout.root, 'withheld.json'));
      if (!existsSync(layout.pages)) return;
      await writeAtomic(layout.pages, async (output) => {
        for await (const pages of readJsonLines<Json>(layout.pages)) {
          for (const page of pages) output.line(JSON.stringify({ ...page, barred: BARS_OF_FORMAT_1.get(page.detail) }));
        }
      });
    },
  },
};

function migrationsAfter(format: number): Migration[] {
  return Object.entries(MIGRATIONS).flatMap(([to, migration]) => (Number(to) > format ? migration : []));
}

export function newerFormat(subject: string, format: number): UsageError {
  return new UsageError(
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
