import type { Part } from '../corpus/records/parts.ts';
import type { Drop, Failure } from '../corpus/records/reasons.ts';

/** Why outside data rules out the Document in a line of a part. */
export type Excluded = { line: number } & Failure & Partial<Pick<Drop, 'duplicate_of' | 'similarity'>>;

/** Data against which the candidates are held, before any is compared with another. */
export interface OutsideData {
  /** Stands for the data and for how it is used. Null if there is none. */
  key: string | null;
  /** Searches the parts that have not been searched yet, and gives what reads each one's result. */
  search(parts: Part[]): Promise<(part: Part) => Excluded[]>;
}

export const NO_DATA: OutsideData = { key: null, search: async () => () => [] };
