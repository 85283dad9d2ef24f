// Brings the change log in line with the pages' fates. Only the pages in `unlogged` are looked at.

import { randomBytes } from 'node:crypto';
import { digestOf } from '../corpus/records/documents-file.ts';
import type { Catalog, CatalogRun } from './catalog.ts';
import { lastPosition } from './log.ts';

// A `cross join` or a `left join` makes SQLite start from the table on its left, which is the short one.
const PENDING = `unlogged left join pages using (url) left join documents_log as log using (url)`;
const IS_KEPT = 'pages.url is not null and pages.reason is null';
const IS_ANNOUNCED = '(log.digest, log.source, log.split) is (pages.digest, pages.source, pages.split)';
const LEAVING = `from ${PENDING} where log.digest is not null and not (${IS_KEPT})`;

/** The URLs that the next commit would delete. */
export function* leavingUrls(catalog: Catalog): Generator<string> {
  for (const { url } of catalog.each<{ url: string }>(`select unlogged.url ${LEAVING}`)) yield url;
}

/**
 * A log that was restored from change files has the digest of a whole line, and a page that of its Document and its
 * overlay. So such a page is read, and digested in that way too.
 */
function matchRestored(catalog: Catalog): void {
  const reader = catalog.reader();
  type Row = { url: string; cited: number; overlay: string; digest: string; logged: string };
  const doubtful = `select pages.url, pages.cited, pages.overlay, pages.digest, log.digest as logged from ${PENDING}
    where log.cited is null and log.digest != pages.digest and pages.overlay is not null order by pages.cited`;
  for (const { url, cited, overlay, digest, logged } of catalog.each<Row>(doubtful)) {
    if (digestOf(reader.document(cited, overlay)) === logged)
      catalog.run('update documents_log set digest = ? where url = ?', digest, url);
  }
}

/** How many of the exported documents the next commit would upsert. */
export function countReplaced(catalog: Catalog): number {
  matchRestored(catalog);
  return catalog.value(`select count(*) from ${PENDING} where ${IS_KEPT} and log.digest != pages.digest`) as number;
}

/** A document whose digest is as it was keeps its position, and only the shards hear of where it now lies. */
function logDocuments(catalog: Catalog, revision: number): void {
  catalog.run(`replace into documents_log (url, id) select unlogged.url, log.id ${LEAVING} order by log.position`);
  catalog.run(
    `replace into documents_log
    select
      iif(${IS_ANNOUNCED}, log.position), pages.url, versions.document_id, pages.digest,
      iif(${IS_ANNOUNCED}, coalesce(log.record, versions.record), versions.record), ?,
      pages.cited, pages.current, versions.digest, pages.rank, pages.overlay, pages.chunks_digest, versions.bytes,
      versions.facets, pages.overlay ->> 'opt_outs', pages.opt_outs_unknown, versions.fetched_at, versions.words,
      now.tokens, iif(now.chunks is not null, (select count(*) from json_each(now.chunks))), now.chunk_tokens, pages.source,
      pages.split
    from ${PENDING} cross join versions on versions.id = pages.cited cross join versions as now on now.id = pages.current
    where ${IS_KEPT} and (
      (log.digest, log.cited, log.current, log.rank, log.chunks_digest, log.opt_outs_unknown, log.fetched_at, log.source,
        log.overlay) is not
      (pages.digest, pages.cited, pages.current, pages.rank, pages.chunks_digest, pages.opt_outs_unknown, versions.fetched_at, pages.source,
        pages.overlay)
    )
    order by pages.cited`,
    revision,
  );
}

/** Chunks come from the current version, whose anchors may not be those of the version that is cited. */
function logChunks(catalog: Catalog): void {
  catalog.exec(`
    create temp table chunks_now (url text, id text, digest text, unique (url, id));
    insert into chunks_now
      select pages.url, chunk.key, chunk.value || pages.source
      from unlogged cross join pages using (url) cross join versions on versions.id = pages.current, json_each(chunks) as chunk
      where pages.reason is null order by pages.current, chunk.id;
    replace into chunks_log (url, id)
      select url, id from unlogged cross join chunks_log as log using (url) left join chunks_now as now using (url, id)
      where log.digest is not null and now.digest is null order by log.position;
    replace into chunks_log (url, id, digest)
      select url, id, now.digest from chunks_now as now left join chunks_log as log using (url, id)
      where log.digest is not now.digest order by now.rowid;
    drop table chunks_now`);
}

/** Marks how far the logs reach. The token tells this history from one that went on from a backup. */
export function closeCommit(catalog: Catalog): void {
  const token = randomBytes(6).toString('hex');
  const ends = [lastPosition(catalog, 'documents'), lastPosition(catalog, 'chunks')];
  catalog.run('insert into commits (token, documents, chunks) values (?, ?, ?)', token, ...ends);
}

/** From here on, the kept pages are what the corpus has announced, and every sink will follow. */
export function commit({ catalog, options }: CatalogRun): Promise<void> {
  return catalog.transaction(() => {
    if (!catalog.get('select 1 from unlogged')) return;
    matchRestored(catalog);
    logDocuments(catalog, catalog.value('select coalesce(max(number), 0) + 1 from commits') as number);
    if (options.chunk !== null || lastPosition(catalog, 'chunks') > 0) logChunks(catalog);
    catalog.run('delete from unlogged');
    closeCommit(catalog);
  });
}
