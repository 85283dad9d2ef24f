// What `--drop-lines` has learnt depends on what the corpus held each night. So it is kept in `raw/lines.jsonl.gz`, of
// which the catalog's table `learnt_lines` is a copy.

import { existsSync, rmSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { AppendableFile, writeWhole } from '../../corpus/files/appendable.ts';

/** A line of the file, and a row of the table. A key's last line holds. */
export interface Learnt {
  key: number;
  /** The sketch of the document that keeps the line, as its near copies do. */
  holder: string | null;
  /** How many holders in a row it was handed to, none of which was then exported. */
  tries: number;
}

/** The file's first line. */
type Head = { over: number | null };
/** In the catalog: the N of its table, and how much of the file that holds. */
type Copied = Head & { cursor: string };

const COPIED = 'lines copied';
/** In the catalog: every line is to be looked at, and not only those of the pages that have changed. */
export const ALL_DUE = 'lines due';

function endOf({ layout }: CatalogRun): { cursor: string; hasDoubled: boolean } {
  const file = new AppendableFile(layout.lines);
  try {
    return { cursor: file.cursorAt(file.end), hasDoubled: file.end > 2 * file.wholeEnd };
  } finally {
    file.close();
  }
}

function noteCopied(run: CatalogRun): void {
  run.catalog.set(COPIED, { over: run.options.dropLines, cursor: endOf(run).cursor } satisfies Copied);
}

async function writeAll(run: CatalogRun): Promise<void> {
  await writeWhole(run.layout.lines, async (output) => {
    output.line(JSON.stringify({ over: run.options.dropLines } satisfies Head));
    for (const row of run.catalog.each<Learnt>('select * from learnt_lines order by holder, key'))
      output.line(JSON.stringify(row));
  });
  noteCopied(run);
}

/** Says whether the file was learnt with today's N. If not, nothing is taken from it. */
async function copyFile({ layout, catalog, options }: CatalogRun): Promise<boolean> {
  const file = new AppendableFile(layout.lines);
  try {
    for await (const lines of file.lines<Learnt | Head>(0, file.end)) {
      if (lines.length > 0 && 'over' in lines[0] && (lines.shift() as Head).over !== options.dropLines) return false;
      catalog.insert('learnt_lines', lines as Learnt[]);
    }
    return true;
  } finally {
    file.close();
  }
}

/** Makes the file and the table agree, and both go by `--drop-lines`. */
export function loadLearnt(run: CatalogRun): Promise<void> {
  const { layout, catalog, options } = run;
  return catalog.transaction(async () => {
    const copied = catalog.setting<Copied>(COPIED);
    const hasFile = existsSync(layout.lines);
    if (copied?.over === options.dropLines) {
      if (!hasFile) return writeAll(run);
      if (copied.cursor === endOf(run).cursor) return;
    }
    catalog.exec('delete from learnt_lines; update line_parts set cuts = null');
    catalog.set(ALL_DUE, true);
    if (hasFile && (await copyFile(run))) noteCopied(run);
    else await writeAll(run);
  });
}

/**
 * Brings the file up to the table, within the caller's transaction. `changed` is a table of keys. Without it the file
 * is written anew, which leaves nothing of a forgotten page.
 */
export async function storeLearnt(run: CatalogRun, changed?: string): Promise<void> {
  if (!changed || endOf(run).hasDoubled) return writeAll(run);
  await new AppendableFile(run.layout.lines, 'r+').append(async (output) => {
    for (const row of run.catalog.each<Learnt>(`select * from learnt_lines where key in ${changed}`))
      output.line(JSON.stringify(row));
  });
  noteCopied(run);
}

/** For a corpus without `--drop-lines`. */
export async function unlearn({ layout, catalog }: CatalogRun): Promise<void> {
  rmSync(layout.lines, { force: true });
  if (!catalog.setting(COPIED)) return;
  await catalog.transaction(() => {
    for (const table of ['learnt_lines', 'line_parts', 'line_versions', 'line_index'])
      catalog.run(`delete from ${table}`);
    catalog.set(COPIED, null);
  });
}
