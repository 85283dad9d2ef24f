import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { damagedFile } from '../errors.ts';
import { namesIn, syncFolder, writeAtomic } from '../files/atomic.ts';
import { type Layout, serial } from '../files/layout.ts';
import { readBytes } from '../files/lines.ts';
import type { RawPage } from '../records/raw-page.ts';
import { publishedUrl } from '../urls/credentials.ts';
import { withLabelsJoined } from './copies.ts';
import { parseResponse, readWarc, type WarcRecord } from './read.ts';
import { warcMember } from './write.ts';

/** A closed file of `raw/`. It only ever changes by losing records or by taking in the segments after it, so its size tells its versions apart. */
export interface Segment {
  id: number;
  bytes: number;
}

/**
 * A segment is a unit of work for the later stages. Where there is little in all, segments are small, so that every core
 * has work. They grow with the whole, so that a large corpus does not have countless files.
 */
export function segmentBytes(bytesInAll: number): number {
  return Math.min(2 ** 24, Math.max(2 ** 18, bytesInAll / 6));
}

export function segmentPath(layout: Layout, id: number): string {
  return join(layout.raw, `${serial(id)}.warc.gz`);
}

/** Oldest first. */
export function listSegments(layout: Layout): Segment[] {
  return namesIn(layout.raw)
    .filter((name) => /^\d+\.warc\.gz$/.test(name))
    .map((name) => ({ id: Number.parseInt(name, 10), bytes: statSync(join(layout.raw, name)).size }))
    .sort((a, b) => a.id - b.id);
}

async function* recordsOf(path: string): AsyncGenerator<WarcRecord & { block: Buffer }> {
  for await (const record of withLabelsJoined(readWarc(readBytes(path)))) {
    if ('damage' in record) throw damagedFile(path, `at byte ${record.offset}: ${record.damage}`);
    yield record as WarcRecord & { block: Buffer };
  }
}

export async function* readSegment(layout: Layout, id: number): AsyncGenerator<RawPage> {
  for await (const { fields, block } of recordsOf(segmentPath(layout, id))) {
    const response = fields['warc-type'] === 'response' ? parseResponse(block) : null;
    yield {
      // A record of format 1 or 2 has the address, with its credentials.
      url: publishedUrl(fields['warc-target-uri']),
      recordId: fields['warc-record-id'],
      fetchedAt: fields['warc-date'],
      kind: fields['corpusmill-kind'],
      headers: response?.headers ?? { 'content-type': fields['content-type'] },
      body: response?.body ?? block,
      origin: fields['corpusmill-origin'],
    };
  }
}

/** Rewrites a segment with only the records at these positions. The state refers to records by id and not by position, so it stays valid. */
export async function rewriteSegment(layout: Layout, id: number, kept: ReadonlySet<number>): Promise<void> {
  const path = segmentPath(layout, id);
  if (kept.size === 0) {
    rmSync(path);
    return syncFolder(layout.raw);
  }
  await writeAtomic(
    path,
    async (output) => {
      let position = 0;
      for await (const { head, block } of recordsOf(path)) {
        if (kept.has(position++)) output.write(await warcMember(head, block));
      }
    },
    { compress: false },
  );
}
