import type { Layout } from '../files/layout.ts';
import { sha256 } from '../records/document.ts';
import type { Failure } from '../records/reasons.ts';
import { VERSION } from '../version.ts';

export type UnitName = 'extract' | 'judge' | 'sign' | 'buckets' | 'shard';

export interface UnitContext {
  layout: Layout;
  /** Says which document the unit is at, or with null that it is at none. The limits on one document count from here. */
  step(index: number | null): void;
}

/** A piece of a stage's work. It takes JSON, writes its files atomically, and is harmless to run twice. */
export type Unit<Input> = (input: Input, context: UnitContext) => Promise<void>;

/** A unit leaves its result in files. All that comes back is whether one document ended it. */
export type LimitExceeded = { step: number; limit: 'time' | 'heap' };

/** Runs units: on this machine's threads, or on other machines. */
export interface Executor {
  /** How many units are worth running at once. */
  width: number;
  run(name: UnitName, input: unknown): Promise<LimitExceeded | undefined>;
}

export const DOCUMENT_LIMITS = { seconds: 30, heapMiB: 1024 };

/** What becomes of a document that runs past a limit. */
export function overLimit(limit: LimitExceeded['limit'], { seconds, heapMiB } = DOCUMENT_LIMITS): Failure {
  return limit === 'time'
    ? { reason: 'timeout', detail: `extraction took over the limit of ${seconds} s` }
    : { reason: 'too-large', detail: `extraction needed over the limit of ${heapMiB} MiB` };
}

/**
 * Names a unit's output after all that it depends on, the code's version included. So a unit is done if its file
 * exists, and a unit that runs late can only write the same bytes again, or a file that nobody reads.
 */
export function unitKey(...dependencies: unknown[]): string {
  return sha256(JSON.stringify([VERSION, ...dependencies])).slice(0, 12);
}
