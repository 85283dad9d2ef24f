import type { Document } from '../../corpus/records/document.ts';

/** Some documents of a shard, both as objects and as their JSONL lines. */
export interface Batch {
  documents: Document[];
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
  /** Begins one shard. Take the schema from `COLUMNS`, so that it does not depend on what the shard holds. */
  open(sink: Sink): Promise<OpenShard>;
}
