// Reading the change log. It holds only the last change of each document and chunk, each at a position of its own.

import { readConfig } from '../corpus/config.ts';
import { UsageError } from '../corpus/errors.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { jsonLine } from '../corpus/files/lines.ts';
import { chunkIdIn } from '../corpus/records/chunk-line.ts';
import type { Document } from '../corpus/records/document.ts';
import { isExtracted } from '../corpus/records/documents-file.ts';
import { findInExportedFiles } from '../corpus/records/exported.ts';
import { idsIn } from '../corpus/records/ids.ts';
import { segmentOf } from '../corpus/records/parts.ts';
import { FORMAT_VERSION } from '../corpus/version.ts';
import { Catalog } from './catalog.ts';
import { closeCommit } from './commit.ts';
import { hostOf } from './facets.ts';

export const LOGS = ['documents', 'chunks'] as const;
export type Log = (typeof LOGS)[number];

export class LogEntry {
  readonly position: number;
  readonly op: 'upsert' | 'delete';
  /** Its line, for a sink that only copies it. */
  readonly pieces: Buffer[];

  constructor(position: number, op: LogEntry['op'], pieces: Buffer[]) {
    this.position = position;
    this.op = op;
    this.pieces = pieces;
  }

  /** The whole Document or Chunk as JSON, or what a delete has of it. */
  get line(): Buffer {
    return this.pieces.length === 1 ? this.pieces[0] : Buffer.concat(this.pieces);
  }
}

export function lastPosition(catalog: Catalog, log: Log): number {
  return catalog.value(`select coalesce(max(position), 0) from ${log}_log`) as number;
}

export const hasLog = (catalog: Catalog): boolean => catalog.get('select 1 from commits') !== undefined;

/** For a program that reads a corpus. */
export function openLog(layout: Layout): Catalog {
  const catalog = Catalog.snapshot(layout);
  if (catalog) return catalog;
  if ((readConfig(layout)?.format ?? FORMAT_VERSION) < FORMAT_VERSION)
    throw new UsageError(
      `${layout.root} is of an earlier release. Run corpusmill export there first: it upgrades the corpus offline, after which that release cannot open it.`,
    );
  throw new UsageError(
    `${layout.root} has no change log yet. Run a crawl, an ingest or corpusmill export there first.`,
  );
}

/** How many documents the corpus has announced so far, in all or of one host. */
export function countAnnounced(catalog: Catalog, host?: string): number {
  const count = (condition: string, ...values: string[]): number =>
    catalog.value(`select count(*) from documents_log where ${condition}`, ...values) as number;
  if (host === undefined) return count('digest is not null');
  const starts = host === hostOf('') ? ['file:'] : [`http://${host}/`, `https://${host}/`];
  return starts.reduce(
    (total, start) => total + count('url >= ?1 and url < ?1 || char(1114111) and digest is not null', start),
    0,
  );
}

export function isExported(catalog: Catalog, url: string): boolean {
  return catalog.get('select 1 from documents_log where url = ? and digest is not null', url) !== undefined;
}

/** Gives some entries new positions, so that every sink hears of them again. */
export function announceAgain(catalog: Catalog, log: Log, condition: string, ...values: (string | number)[]): void {
  const columns = catalog.value(`select group_concat(name) from pragma_table_info('${log}_log') where not pk`);
  const entries = `select ${columns} from ${log}_log where ${condition} order by digest is not null, position`;
  if (catalog.run(`replace into ${log}_log (${columns}) ${entries}`, ...values) > 0) closeCommit(catalog);
}

/** Where an exported document lies. */
export interface Place {
  cited: number;
  current: number;
  overlay: string | null;
  source: string;
  /** 0 once a run has extracted that version otherwise, or has moved it, and until that run has committed. */
  is_there: number;
}

/** For a query in which `log` is `documents_log`. */
export const PLACE = `log.cited, log.current, log.overlay, log.source,
  exists (select 1 from versions where versions.id = log.cited and versions.digest = log.own_digest) as is_there`;

export function outOfStep({ layout }: Catalog): Error {
  const advice = 'Wait for the run that is going, or else run corpusmill export.';
  return new Error(`The documents in ${layout.root} are being made anew. ${advice}`);
}

export function* documentsAfter(catalog: Catalog, after: number): Generator<LogEntry> {
  const reader = catalog.reader();
  type Row = Place & { position: number; id: string; url: string; digest: string | null };
  const rows = `select position, id, url, digest, ${PLACE} from documents_log as log where position > ? order by position`;
  for (const { position, id, url, digest, cited, overlay, is_there } of catalog.each<Row>(rows, after)) {
    if (digest === null) yield new LogEntry(position, 'delete', [Buffer.from(jsonLine({ id, url }))]);
    else if (is_there) yield new LogEntry(position, 'upsert', reader.pieces(cited, overlay));
    else throw outOfStep(catalog);
  }
}

export function* chunksAfter(catalog: Catalog, after: number): Generator<LogEntry> {
  const reader = catalog.reader();
  const idOf = idsIn(catalog.layout);
  type Row = Place & { position: number; id: string; url: string; digest: string | null };
  const rows = `select own.position, own.id, url, own.digest, ${PLACE}
    from chunks_log as own left join documents_log as log using (url) where own.position > ? order by own.position`;
  // The chunks of a document lie side by side.
  let last = { current: -1, chunks: new Map<string, Buffer>() };
  for (const { position, id, url, digest, current, source, is_there } of catalog.each<Row>(rows, after)) {
    if (digest === null) {
      yield new LogEntry(position, 'delete', [Buffer.from(jsonLine({ id, document_id: idOf(url), url }))]);
      continue;
    }
    if (is_there && last.current !== current)
      last = { current, chunks: new Map(reader.chunkLines(current, source).map((line) => [chunkIdIn(line), line])) };
    const line = last.chunks.get(id);
    if (!line) throw outOfStep(catalog);
    yield new LogEntry(position, 'upsert', [line]);
  }
}

/** What has changed after a position, oldest first. */
export function entriesAfter(catalog: Catalog, log: Log, after: number): Generator<LogEntry> {
  return log === 'documents' ? documentsAfter(catalog, after) : chunksAfter(catalog, after);
}

/** The Documents that these URLs have in the export. Where `extracted/` no longer has one, the exported files tell. */
export async function lastExported(catalog: Catalog, urls: Iterable<string>): Promise<Map<string, Document>> {
  const found = new Map<string, Document>();
  const missing = new Set<string>();
  const reader = catalog.reader();
  const stored = new Set(
    catalog.parts().flatMap((own) => (isExtracted(catalog.layout, own.documents) ? own.segment : [])),
  );
  for (const url of urls) {
    const place = catalog.get<Place>(
      `select ${PLACE} from documents_log as log where url = ? and digest is not null`,
      url,
    );
    if (place?.is_there && stored.has(segmentOf(place.cited)))
      found.set(url, reader.document(place.cited, place.overlay));
    else if (place) missing.add(url);
  }
  return new Map([...found, ...(missing.size > 0 ? await findInExportedFiles(catalog.layout, missing) : [])]);
}
