import type { Failure } from '../../corpus/records/reasons.ts';

/** A file within a container. `name` is its path there, with `/` between folders. */
export type Member = { name: string } & (
  | { bytes: Uint8Array }
  /** The stream throws if it is damaged, or is longer than `size`. */
  | { size: number; inflate(): AsyncIterable<Buffer> }
  /** With `breaksOff`, its container cannot be read any further. */
  | { failure: Failure; breaksOff?: true }
);

/** These hold for one file on disk, with all that is nested in it. */
export const LIMITS = {
  depth: 8,
  /** Of its zip archives. */
  entries: 100_000,
  /** What it may inflate to: so many times its size, and at least so many bytes. */
  ratio: 100,
  leastBytes: 64 * 2 ** 20,
  /** One entry that is larger than `entryBytes` may inflate so many times. */
  entryRatio: 500,
  entryBytes: 2 ** 20,
};

/** What is left of the limits. */
export interface Allowance {
  entries: number;
  bytes: number;
}

export const allowanceFor = (size: number): Allowance => ({
  entries: LIMITS.entries,
  bytes: Math.max(LIMITS.leastBytes, LIMITS.ratio * size),
});
