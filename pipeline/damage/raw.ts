import { existsSync, rmSync } from 'node:fs';
import { Readable } from 'node:stream';
import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { lastExported } from '../catalog/log.ts';
import { counted } from '../corpus/counted.ts';
import { writeAtomic } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { readBytes } from '../corpus/files/lines.ts';
import type { Document } from '../corpus/records/document.ts';
import { isCurrent, readPageList } from '../corpus/records/page-list.ts';
import { STAND_IN } from '../corpus/records/raw-page.ts';
import { withLabelsJoined } from '../corpus/warc/copies.ts';
import { gzipMembers } from '../corpus/warc/gzip-members.ts';
import { readWarc, type WarcRecord } from '../corpus/warc/read.ts';
import { listSegments, readSegment, segmentPath } from '../corpus/warc/segments.ts';
import { pageRecord, warcMember } from '../corpus/warc/write.ts';
import { restoreLog } from '../export/changes/restore.ts';
import { type Damage, type Inspection, isReadable, isTouched } from './damage.ts';

const MAX_RECORD_BYTES = 2 ** 30;

interface LostPage {
  url: string;
  record: string;
  source?: string;
}

/** The ids of records. There may be too many for memory, so they lie in a temporary database. */
class Found {
  readonly #database = new DatabaseSync('');
  readonly #find: StatementSyncInstance;

  constructor() {
    this.#database.exec('create table found (id text primary key) without rowid');
    this.#find = this.#database.prepare('select 1 from found where id = ?');
  }

  add(ids: string[]): void {
    this.#database.prepare('insert or ignore into found select value from json_each(?)').run(JSON.stringify(ids));
  }

  has(id: string): boolean {
    return this.#find.get(id) !== undefined;
  }
}

/** Each record is a gzip member with a CRC of its own, so those before and after a damaged one are whole. */
async function* wholeRecords(path: string): AsyncGenerator<WarcRecord> {
  async function* inMembers(): ReturnType<typeof readWarc> {
    for await (const { inflated } of gzipMembers(readBytes(path, false), MAX_RECORD_BYTES))
      if (inflated) yield* readWarc(Readable.from([inflated]));
  }
  for await (const record of existsSync(path) ? withLabelsJoined(inMembers()) : []) if ('head' in record) yield record;
}

/** Adds the ids of a segment's records to `found`. Says whether the file is whole. */
async function listRecords(layout: Layout, id: number, found: Found): Promise<boolean> {
  const ids: string[] = [];
  const isWhole = await isReadable(async () => {
    for await (const { recordId } of readSegment(layout, id)) ids.push(recordId);
    return ids.length > 0;
  });
  if (!isWhole) {
    ids.length = 0;
    for await (const { fields } of wholeRecords(segmentPath(layout, id))) ids.push(fields['warc-record-id']);
  }
  found.add(ids);
  return isWhole;
}

/** The current pages whose records are not among those found, by their segments. */
async function lostPages(layout: Layout, found: Found, trusted: Set<number>): Promise<Map<number, LostPage[]>> {
  const lost = new Map<number, LostPage[]>();
  for await (const pages of readPageList(layout)) {
    for (const page of pages) {
      // A page that is shut out for now keeps its record, and so may lose it.
      if (!isCurrent(page) && !(page.barred && page.record)) continue;
      const { url, record, segment } = page as LostPage & { segment: number };
      if (trusted.has(segment) || found.has(record)) continue;
      if (!lost.has(segment)) lost.set(segment, []);
      lost.get(segment)?.push({ url, record, source: page.source });
    }
  }
  return lost;
}

/** Rewrites a segment with its whole records. A lost page's exported Document stands in for it, under the same id. */
async function salvage(layout: Layout, id: number, lost: LostPage[], exported: Map<string, Document>): Promise<void> {
  const members: Buffer[] = [];
  const path = segmentPath(layout, id);
  for await (const { head, block } of wholeRecords(path)) members.push(await warcMember(head, block as Buffer));
  for (const { url, record, source } of lost) {
    const document = exported.get(url);
    if (!document) continue;
    const body = Buffer.from(JSON.stringify(document));
    const headers = { 'content-type': 'application/json' };
    const page = { url, recordId: record, fetchedAt: document.fetched_at, kind: STAND_IN, headers, body };
    members.push(await pageRecord({ ...page, origin: source }, null));
  }
  if (members.length === 0) return rmSync(path, { force: true });
  await writeAtomic(path, (output) => output.write(Buffer.concat(members)), { compress: false });
}

/** Of the raw segments. `hasPageList` is false if that cannot be read, so that nothing says which records are needed. */
export async function* rawDamage(inspection: Inspection, hasPageList: boolean): AsyncGenerator<Damage> {
  const { layout, since } = inspection;
  const present = listSegments(layout).map(({ id }) => id);
  const trusted = new Set(present.filter((id) => !isTouched(inspection, segmentPath(layout, id))));
  if (since.at > 0 && [...present, ...since.segments].every((id) => trusted.has(id))) return;

  const found = new Found();
  const broken = new Set<number>();
  const read = async (ids: Iterable<number>): Promise<void> => {
    for (const id of ids) if (!(await listRecords(layout, id, found))) broken.add(id);
  };
  await read(present.filter((id) => !trusted.has(id)));
  let lost = hasPageList ? await lostPages(layout, found, trusted) : new Map<number, LostPage[]>();
  if (lost.size > 0 && trusted.size > 0) {
    // A `compact` that was killed may have moved records to another segment.
    await read(trusted);
    lost = await lostPages(layout, found, new Set());
  }

  let exported: Promise<Map<string, Document>> | undefined;
  for (const id of [...new Set([...broken, ...lost.keys()])].sort((a, b) => a - b)) {
    const path = segmentPath(layout, id);
    const pages = lost.get(id) ?? [];
    const state = existsSync(path) ? 'is cut short or altered' : 'is missing';
    yield {
      path,
      problem: pages.length > 0 ? `${state}, and with it the records of ${counted(pages.length, 'page')}` : state,
      remedy: 'Restore it from a backup. Or run corpusmill recrawl, which fetches or ingests the lost pages again.',
      async mend(run) {
        const urls = [...lost.values()].flat().map(({ url }) => url);
        exported ??= restoreLog(run).then(() => lastExported(run.catalog, urls));
        await salvage(layout, id, pages, await exported);
        if (pages.length === 0) return 'Its whole records are kept, and no current page was in the others.';
        return 'Those that were exported keep their text, until a crawl or recrawl has fetched or ingested them again.';
      },
    };
  }
}
