import type { Failure } from '../corpus/records/reasons.ts';
import type { ColumnMap } from './columns.ts';

/** A row as JSON, or why there is none at this place. Lines and rows count from 1. */
export type Entry = { unit: 'line' | 'row'; number: number } & (
  | { json: string; bytes?: Buffer }
  | { failure: Failure }
);

export interface RowRules {
  maxBytes: number;
  columns: ColumnMap;
  /** Names by which to know a table's header, unless `columns` has the text's. With these, a table may also have none. */
  textNames?: string[];
  /** That of a table or JSON file, if it is not UTF-8. */
  encoding?: string;
  /** Stops the check of a compressed file, which gives no rows for a long time. */
  signal?: AbortSignal;
}

/** Gives a file's rows in batches. A bad row costs only itself. It throws where nothing further can be read. */
export type RowReader = (path: string, rules: RowRules) => AsyncGenerator<Entry[]>;

/** Nothing of a file could be read. The message says why, and what to do. */
export class Refusal extends Error {
  override name = 'Refusal';
  /** The file is sound, but has no column for the text. */
  lacksColumn = false;
}

export const unreadable = (detail: string): { failure: Failure } => ({ failure: { reason: 'unreadable', detail } });
