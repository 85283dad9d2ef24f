import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { cachePath } from '../files/cache.ts';
import type { Layout } from '../files/layout.ts';
import { LineReader } from '../files/members.ts';
import type { Chunk } from './chunk.ts';
import { chunkLines } from './chunk-line.ts';
import type { Document } from './document.ts';
import { type OverlaidField, overlaid } from './document-line.ts';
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
export type Overlay = Partial<Pick<Document, OverlaidField>> & {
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
  /** By segment, or by its complement for the chunks. */
  readonly #readers = new LRUCache<number, LineReader>({ max: 16, memoMethod: (key) => this.#open(key) });
  #last = { overlay: '{}', fields: {} };

  constructor(layout: Layout, parts: Part[]) {
    this.#layout = layout;
    this.#parts = new Map(parts.map((part) => [part.segment, part]));
  }

  /** The JSON of a version's Document or of its chunks, with nothing laid over it. */
  stored(what: 'documents' | 'chunks', version: number): Buffer {
    const segment = segmentOf(version);
    return this.#readers.memo(what === 'chunks' ? ~segment : segment).at(lineInSegment(version));
  }

  /** The line that is exported, as a copy. The overlay is JSON. */
  line(version: number, overlay: string | null = null): Buffer {
    return Buffer.concat(this.pieces(version, overlay));
  }

  /** The same in pieces, which are no copies. */
  pieces(version: number, overlay: string | null): Buffer[] {
    const line = this.stored('documents', version);
    if (!overlay) return [line];
    if (overlay !== this.#last.overlay) this.#last = { overlay, fields: fieldsOf(overlay) };
    return overlaid(line, this.#last.fields);
  }

  document(version: number, overlay: string | null = null): Document {
    return { ...JSON.parse(this.stored('documents', version).toString()), ...fieldsOf(overlay ?? '{}') };
  }

  /** The lines that are exported. */
  chunkLines(version: number, source: string): Buffer[] {
    return chunkLines(this.stored('chunks', version), source);
  }

  chunks(version: number, source: string): Chunk[] {
    const chunks: Chunk[] = JSON.parse(this.stored('chunks', version).toString());
    return chunks.map((chunk) => Object.assign(chunk, { source }));
  }

  #open(key: number): LineReader {
    const { documents, chunks } = this.#parts.get(key < 0 ? ~key : key) as Part;
    return key < 0
      ? new LineReader(cachePath(this.#layout, 'cut', chunks as string), 'chunks')
      : new LineReader(join(this.#layout.extracted, documents), 'documents');
  }
}
