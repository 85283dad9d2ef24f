import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { cachePath } from '../files/cache.ts';
import type { Layout } from '../files/layout.ts';
import { jsonLine } from '../files/lines.ts';
import { LineReader } from '../files/members.ts';
import type { Chunk } from './chunk.ts';
import type { Document } from './document.ts';
/** What a visit makes of one raw segment. Each name stands for all that its files depend on. */
export interface Part {
  segment: number;
  /** Of the visit's own results, which the catalog takes in. */
  name: string;
  /** Of its Documents in `extracted/`, its signatures, and its chunks if there are any. */
  documents: string;
  signed: string;
  chunks: string | null;
}

/** A segment has far fewer records than this. */
export const SEGMENT_VERSIONS = 2 ** 20;

/** A version is numbered by its segment and its line there, so the numbers run from the oldest to the newest. */
export const versionAt = (segment: number, line: number): number => segment * SEGMENT_VERSIONS + line;
/** The lowest and the highest that a segment may have. */
export const versionsOf = (segment: number): [number, number] => [versionAt(segment, 0), versionAt(segment + 1, -1)];
export const segmentOf = (version: number): number => Math.floor(version / SEGMENT_VERSIONS);
export const lineInSegment = (version: number): number => version % SEGMENT_VERSIONS;

/** Fields that are laid over an extracted Document on export: the crawl and the filters know them, extraction does not. */
export type Overlay = Partial<Pick<Document, 'requested_url' | 'opt_outs' | 'token_count' | 'scores'>>;

/** Reads the Documents and chunks of versions, best in their order. */
export class PartReader {
  readonly #layout: Layout;
  readonly #parts: Map<number, Part>;
  readonly #readers = new LRUCache<string, LineReader>({ max: 16, memoMethod: (base) => new LineReader(base) });

  constructor(layout: Layout, parts: Part[]) {
    this.#layout = layout;
    this.#parts = new Map(parts.map((part) => [part.segment, part]));
  }

  /** The line that is exported. Only one with an overlay, which is JSON, may need parsing. */
  line(version: number, overlay: string | null = null): Buffer {
    const base = join(this.#layout.extracted, this.#partOf(version).documents);
    const line = this.#readers.memo(base).at(lineInSegment(version));
    // Most overlays only repeat the coverage, with which the line ends.
    if (!overlay || line.subarray(-overlay.length).toString() === `,${overlay.slice(1)}`) return line;
    return Buffer.from(jsonLine({ ...JSON.parse(line.toString()), ...JSON.parse(overlay) }));
  }

  document(version: number, overlay: string | null = null): Document {
    return { ...JSON.parse(this.line(version).toString()), ...JSON.parse(overlay ?? '{}') };
  }

  chunks(version: number, source: string): Chunk[] {
    const base = cachePath(this.#layout, 'cut', this.#partOf(version).chunks as string);
    const chunks: Chunk[] = JSON.parse(this.#readers.memo(base).at(lineInSegment(version)).toString());
    return chunks.map((chunk) => Object.assign(chunk, { source }));
  }

  #partOf(version: number): Part {
    return this.#parts.get(segmentOf(version)) as Part;
  }
}
