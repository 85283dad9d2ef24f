// The catalog follows `raw/pages.jsonl.gz` by a cursor, and so reads only the lines that the crawl has added.

import { existsSync } from 'node:fs';
import type { CatalogRun } from '../catalog/catalog.ts';
import { hostOf } from '../catalog/facets.ts';
import type { Listed } from '../catalog/schema.ts';
import { type ListLine, listCursor, readListSince, readProposal } from '../corpus/records/page-list.ts';
import { decidePages } from './decide.ts';

/** The fields that only rebuild a lost state stay out. One of them holds credentials. */
function listedOf(line: ListLine): Listed {
  if ('removed' in line) return { url: line.url, entry: null, run: null, attempted_at: null };
  const { url, run = null, attempted_at = null, status, reason, detail, segment, record, first_run, erased } = line;
  const { requested_url, opt_outs, barred, source, target, http_status, host_down_since } = line;
  const depth = line.first_depth ?? line.depth;
  // It bears on a page's source only if it lies on another host.
  const seed = source || hostOf(line.seed) === hostOf(url) ? undefined : line.seed;
  const entry = JSON.stringify({
    ...{ status, reason, detail, segment, record, first_run, depth, erased, requested_url, opt_outs },
    ...{ barred, source, target, http_status, host_down_since, seed },
  });
  return { url, entry, run, attempted_at };
}

/** A page that was only asked for again needs no new decision. */
function take(run: CatalogRun, pages: Listed[]): void {
  const update = 'update pages set run = ?, attempted_at = ? where url = ? and entry = ?';
  const isAsBefore = (page: Listed): boolean =>
    run.catalog.run(update, page.run, page.attempted_at, page.url, page.entry) > 0;
  decidePages(
    run,
    pages.filter((page) => !isAsBefore(page)),
  );
}

/** Of several lines on one URL, the last counts. */
const latestOf = (lines: ListLine[]): Listed[] => [
  ...new Map(lines.map((line) => [line.url, listedOf(line)])).values(),
];

async function takeNewLines(run: CatalogRun): Promise<void> {
  const { layout, catalog } = run;
  const [known, cursor] = [catalog.setting<string>('page list') ?? null, listCursor(layout)];
  if (known === cursor) return;
  const { isWhole, lines } = readListSince(layout, known);
  const seeksRemoved = isWhole && catalog.get('select 1 from pages') !== undefined;
  catalog.exec('drop table if exists temp.listed; create temp table listed (url text primary key) without rowid');
  for await (const batch of lines) {
    run.signal.throwIfAborted();
    const pages = latestOf(batch);
    const urls = JSON.stringify(pages.map(({ url }) => url));
    await catalog.transaction(() => {
      take(run, pages);
      if (catalog.get('select 1 from proposed'))
        catalog.run('delete from proposed where url in (select value from json_each(?))', urls);
      if (seeksRemoved) catalog.run('insert or ignore into listed select value from json_each(?)', urls);
    });
  }
  await catalog.transaction(() => {
    const removed = 'select url, null as entry from pages where url not in temp.listed';
    if (seeksRemoved) decidePages(run, catalog.all(removed));
    if (isWhole) catalog.run('delete from proposed');
    catalog.set('page list', cursor);
  });
}

/** Notes what the page list says of these pages, and then takes what the crawl proposes in its place. */
function tryOut(run: CatalogRun, pages: Listed[]): void {
  const { catalog } = run;
  const differing = pages.filter(
    ({ url, entry }) => !catalog.get('select 1 from pages where url = ? and entry = ?', url, entry),
  );
  const listed = 'select value, entry, run, attempted_at from json_each(?) left join pages on url = value';
  catalog.run(`insert or ignore into proposed ${listed}`, JSON.stringify(differing.map(({ url }) => url)));
  decidePages(run, differing);
}

/** Decides the pages whose lines have changed, and takes back what was only tried out. */
export async function takePageList(run: CatalogRun): Promise<void> {
  const { layout, catalog } = run;
  if (!run.proposed || existsSync(layout.pages)) await takeNewLines(run);
  await catalog.transaction(() => {
    // Emptying a table writes to the file even if it has no rows.
    if (!catalog.get('select 1 from proposed')) return;
    for (const page of catalog.each<Listed>('select * from proposed')) take(run, [page]);
    catalog.run('delete from proposed');
  });
  for await (const lines of run.proposed ? readProposal(layout) : [])
    await catalog.transaction(() => tryOut(run, latestOf(lines)));
}
