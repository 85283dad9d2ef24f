import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { cachePath } from '../files/cache.ts';
import type { Layout } from '../files/layout.ts';
import { LineReader } from '../files/members.ts';
import type { Chunk } from './chunk.ts';
import { chunkLines } from './chunk-line.ts';
import type { Document } from './document.ts';
import { overlaid } from './document-line.ts';
import { unpacked } from './measures.ts';

/** What a visit makes of one raw segment. Each name stands for all that its files depend on. */
export interface Part {
  segment: number;
  /** Of the visit's own results, which the catalog takes in. */
  name: string;
  /** Of its Documents in `extracted/`, its signatures, and its chunks if there are any. */
  documents: string;
  signed: string;
  chunks: string | null;
  /** Of its token ids, under `--format tokens`. */
  tokens: string | null;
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
export type Overlay = Partial<
  Pick<Document, 'requested_url' | 'opt_outs' | 'token_count' | 'scores' | 'source' | 'split'>
> & {
  /** The packed quality measures, if they are exported. With their names they would double the catalog. */
  measures?: string;
};

function fieldsOf(overlay: string): Partial<Document> {
  const { measures, ...fields }: Overlay = JSON.parse(overlay);
  if (measures) fields.scores = JSON.stringify({ ...unpacked(measures), ...JSON.parse(fields.scores ?? '{}') });
  return fields;
}

/** Reads the Documents and chunks of versions, best in their order. */
export class PartReader {
  readonly #layout: Layout;
  readonly #parts: Map<number, Part>;
  readonly #readers = new LRUCache<string, LineReader>({ max: 16, memoMethod: (base) => new LineReader(base) });

  constructor(layout: Layout, parts: Part[]) {
    this.#layout = layout;
    this.#parts = new Map(parts.map((part) => [part.segment, part]));
  }

  /** The JSON of a version's Document or of its chunks, with nothing laid over it. */
  stored(what: 'documents' | 'chunks', version: number): Buffer {
    const { documents, chunks } = this.#parts.get(segmentOf(version)) as Part;
    const base =
      what === 'chunks' ? cachePath(this.#layout, 'cut', chunks as string) : join(this.#layout.extracted, documents);
    return this.#readers.memo(base).at(lineInSegment(version));
  }

  /** The line that is exported. The overlay is JSON. */
  line(version: number, overlay: string | null = null): Buffer {
    const line = this.stored('documents', version);
    return overlay ? overlaid(line, fieldsOf(overlay)) : line;
  }

  document(version: number, overlay: string | null = null): Document {
    return { ...JSON.parse(this.line(version).toString()), ...fieldsOf(overlay ?? '{}') };
  }

  /** The lines that are exported. */
  chunkLines(version: number, source: string): Buffer[] {
    return chunkLines(this.stored('chunks', version), source);
  }

  chunks(version: number, source: string): Chunk[] {
    const chunks: Chunk[] = JSON.parse(this.stored('chunks', version).toString());
    return chunks.map((chunk) => Object.assign(chunk, { source }));
  }
}
