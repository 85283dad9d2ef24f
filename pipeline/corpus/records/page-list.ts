import { existsSync } from 'node:fs';
import { AppendableFile } from '../files/appendable.ts';
import type { Layout } from '../files/layout.ts';
import { readJsonLines } from '../files/lines.ts';
import type { PageStatus, Reason } from './reasons.ts';

/** Why today's seeds and options shut a page out. */
export type Bar = 'removed' | 'out-of-scope' | 'pruned' | 'blocked';

/**
 * One line of `raw/pages.jsonl.gz`, which is all that the later stages know of the crawl.
 * The lines are in no order. What a page does not have is left out.
 */
export interface PageEntry {
  url: string;
  status: PageStatus;
  reason?: Reason;
  detail?: string;
  /** The last good version: its raw segment and WARC-Record-ID. */
  segment?: number;
  record?: string;
  first_run?: number;
  first_depth?: number;
  depth: number;
  /** For a superseded row or record, the URL that it had. */
  requested_url?: string;
  /** Those of the site, and of answers that were not taken. The page's own are in its record. An ingested page has an empty list if it is known to have none. */
  opt_outs?: string[];
  /** The hashes of a forgotten page's text. See `hashesIn`. */
  erased?: string;
  /** The rest lets a lost state database be rebuilt. */
  seed: string;
  /** What is sent in place of `url`. It holds credentials, so nothing may publish it. */
  address?: string;
  /** For a page with an `address`: the page that gave it. */
  via?: string;
  barred?: Bar;
  shape?: string;
  source?: string;
  target?: string;
  landed?: string;
  listing?: 1;
  attempted_at?: number;
  /** The last run that asked for a web page. */
  run?: number;
  /** The status of an `http-error`, if the page itself answered with it. */
  http_status?: number;
  /** For a page that has failed or is withheld: since when its host has served nothing. */
  host_down_since?: number;
}

/** A page that failed tonight keeps its last good version. */
export function isCurrent(page: PageEntry): page is PageEntry & { record: string; segment: number } {
  return page.record !== undefined && (page.status === 'fetched' || page.status === 'failed');
}

/** Its latest answer was part of a mass delete, so its last good version stands. `reason` says what the answer was. */
export function isWithheld(page: Pick<PageEntry, 'status' | 'reason'>): boolean {
  return page.status === 'fetched' && page.reason !== undefined;
}

/** A later line for a URL replaces the earlier ones. One that is `removed` need not have had any. */
export type ListLine = PageEntry | { url: string; removed: true };

type Lines = AsyncIterable<ListLine[]>;

function openList(layout: Layout): AppendableFile {
  if (existsSync(layout.pages)) return new AppendableFile(layout.pages);
  throw new Error(`${layout.pages} is missing: no crawl has ended here yet. Run the crawl or ingest again first.`);
}

function withList<T>(layout: Layout, use: (list: AppendableFile) => T): T {
  const list = openList(layout);
  try {
    return use(list);
  } finally {
    list.close();
  }
}

async function* readList<T>(layout: Layout, read: (list: AppendableFile) => AsyncIterable<T>): AsyncGenerator<T> {
  const list = openList(layout);
  try {
    yield* read(list);
  } finally {
    list.close();
  }
}

export function isListIntact(layout: Layout): boolean {
  return withList(layout, (list) => list.isIntact());
}

/** Names the list as it is now, without reading it. */
export function listCursor(layout: Layout): string {
  return withList(layout, (list) => list.cursorAt(list.end));
}

/** The lines that were appended since a cursor. If the list does not continue that one, it is all of its lines. */
export function readListSince(layout: Layout, cursor: string | null): { isWhole: boolean; lines: Lines } {
  const start = Number.parseInt(cursor ?? '', 10);
  const isWhole = withList(layout, (list) => !(start <= list.end && list.cursorAt(start) === cursor));
  return { isWhole, lines: readList(layout, (list) => list.lines<ListLine>(isWhole ? 0 : start, list.end)) };
}

/** The lines by which the list that the gate is to judge differs from the published one. Each URL comes once. */
export function readProposal(layout: Layout): Lines {
  return readJsonLines(layout.proposedPages);
}

const isEntry = (line: ListLine): line is PageEntry => !('removed' in line);

/** The entries that stand once `later` is laid over `base`, which has each URL once. `later` is read twice. */
async function* overlay(base: Lines, later: () => Lines): AsyncGenerator<PageEntry[]> {
  const lastLines = new Map<string, number>();
  let number = 0;
  for await (const lines of later()) for (const { url } of lines) lastLines.set(url, number++);
  for await (const lines of base) yield lines.filter(isEntry).filter(({ url }) => !lastLines.has(url));
  number = 0;
  for await (const lines of later()) yield lines.filter(({ url }) => lastLines.get(url) === number++).filter(isEntry);
}

/** Each page once, in no order. With `proposed`, the proposal is laid over the list, which may then be missing. */
export async function* readPageList(layout: Layout, { proposed = false } = {}): AsyncGenerator<PageEntry[]> {
  if (proposed && !existsSync(layout.pages)) {
    for await (const lines of readProposal(layout)) yield lines.filter(isEntry);
    return;
  }
  const published = readList(layout, (list) =>
    overlay(list.lines(0, list.wholeEnd), () => list.lines(list.wholeEnd, list.end)),
  );
  yield* proposed ? overlay(published, () => readProposal(layout)) : published;
}

/** A page's `erased` is its `content_hash`. If it had lost repeated lines, a space and the hash of its whole text follow. */
export const hashesIn = (erased: string | null | undefined): string[] => erased?.split(' ') ?? [];
