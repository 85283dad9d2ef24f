// Which split a document was given cannot be worked out again: it depends on what the corpus held that night. So it is
// kept in `raw/splits.jsonl.gz`, of which the catalog's table `splits` is a copy.

import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { AppendableFile, writeWhole } from '../../corpus/files/appendable.ts';
import type { Output } from '../../corpus/files/atomic.ts';
import { sharesOf } from '../../options/training.ts';

/** A line of the file, and a row of the table. A URL's last line holds. */
export interface Settled {
  url: string;
  split: string;
  /** Stands for the text that was held against the other splits. Null once that must be done again. */
  text: string | null;
  /** 1 if that text has near copies in another split. */
  bridges: number;
}

/** The file's first line. */
type Head = { shares: string };
/** In the catalog: the shares of its table, and how much of the file that holds. */
type Copied = Head & { cursor: string };

const COPIED = 'splits copied';
const LINES_BETWEEN_PAUSES = 2 ** 14;

async function writeRows({ catalog, signal }: CatalogRun, table: string, output: Output): Promise<void> {
  let lines = 0;
  for (const row of catalog.each<Settled>(`select url, split, text, bridges from ${table}`)) {
    output.line(JSON.stringify(row));
    if (++lines % LINES_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
  }
}

function writeAll(run: CatalogRun, shares: string, table?: string): Promise<void> {
  return writeWhole(run.layout.splits, async (output) => {
    output.line(JSON.stringify({ shares } satisfies Head));
    if (table) await writeRows(run, table, output);
  });
}

async function withFile<T>({ layout }: CatalogRun, use: (file: AppendableFile) => T | Promise<T>): Promise<T> {
  const file = new AppendableFile(layout.splits);
  try {
    return await use(file);
  } finally {
    file.close();
  }
}

/** Takes what the table lacks from the file. If the file is another than it was, every page is to be decided again. */
function copyFile(run: CatalogRun): Promise<void> {
  const { catalog } = run;
  return withFile(run, async (file) => {
    let { shares = '', cursor = '' } = catalog.setting<Copied>(COPIED) ?? {};
    const known = Number.parseInt(cursor, 10);
    const start = known <= file.end && file.cursorAt(known) === cursor ? known : 0;
    if (start === 0) catalog.exec('delete from splits; insert or ignore into undecided select url from pages');
    for await (const lines of file.lines<Settled | Head>(start, file.end)) {
      if (lines.length > 0 && 'shares' in lines[0]) ({ shares } = lines.shift() as Head);
      catalog.insert('splits', lines as Settled[]);
    }
    catalog.set(COPIED, { shares, cursor: file.cursorAt(file.end) } satisfies Copied);
  });
}

/** Makes the file and the table agree, and both go by `--split`. It comes before the filter. */
export async function loadSplits(run: CatalogRun): Promise<void> {
  const { layout, catalog, options } = run;
  const shares = sharesOf(options.split)
    .map((share) => share.join('='))
    .join();
  // Another threshold makes other near copies.
  const conditions = shares && `${shares} ${options.threshold}`;
  await catalog.transaction(async () => {
    if ((catalog.setting('splitting') ?? '') !== conditions) {
      catalog.set('splitting', conditions);
      catalog.run('insert or ignore into undecided select url from pages');
    }
    if (shares === '') return;
    const copied = (): Copied | undefined => catalog.setting<Copied>(COPIED);
    if (!existsSync(layout.splits)) await writeAll(run, copied()?.shares ?? shares, 'splits');
    await copyFile(run);
    const before = copied()?.shares;
    if (before === shares) return;
    const message = `The documents were split by ${before}, and are dealt anew by ${shares}. A model that has seen the earlier train split may have seen some of the new held-out documents.`;
    run.emit({ type: 'notice', code: 'splits-dealt', message });
    await writeAll(run, shares);
    await copyFile(run);
  });
}

/** Adds the rows of a table to the file and to `splits`, within the caller's transaction. */
export async function storeSplits(run: CatalogRun, table: string): Promise<void> {
  const { layout, catalog } = run;
  if (!catalog.get(`select 1 from ${table}`)) return;
  const { shares } = catalog.setting(COPIED) as Copied;
  catalog.run(`replace into splits select * from ${table}`);
  if (await withFile(run, (file) => file.end > 2 * file.wholeEnd)) await writeAll(run, shares, 'splits');
  else await new AppendableFile(layout.splits, 'r+').append((output) => writeRows(run, table, output));
  catalog.set(COPIED, { shares, cursor: await withFile(run, (file) => file.cursorAt(file.end)) } satisfies Copied);
}
