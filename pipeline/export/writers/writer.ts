import type { EscapedText } from '../../corpus/records/document-line.ts';
import type { Columns } from '../../corpus/records/fields.ts';

/** Some documents or chunks of a shard, both as objects and as their JSONL lines. */
export interface Batch {
  /** `escaped` has a document's long texts as they stand in its line, for a writer that can spare decoding them. */
  rows: (Record<string, unknown> & { escaped?: Record<string, EscapedText | undefined> })[];
  lines: Uint8Array[];
}

/** Takes the bytes of a shard's file, in order. */
export type Sink = (bytes: Uint8Array) => void;

export interface OpenShard {
  add(batch: Batch): void | Promise<void>;
  finish(): void | Promise<void>;
}

/** An export format. Every command loads the list of them, so a writer imports its library in `open`. */
export interface Writer {
  /** For `--format`, and the extension of its files. */
  name: string;
  /** Its files state their columns' types. */
  hasSchema?: boolean;
  /** Begins one shard. Take the schema from `columns`, so that it does not depend on what the shard holds. */
  open(sink: Sink, columns: Columns): Promise<OpenShard>;
}
