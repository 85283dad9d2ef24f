// What a row of the table is made of.
import type { Measured } from '../support/measure.ts';
import { settings } from './settings.ts';

export type Size = 'small' | 'large';

export interface Work {
  /** The pages, rows or requests that were taken. Both sides of a row must have the same number. */
  taken: number;
  /** The documents, chunks, hits or characters that came out. If both sides have it, they must nearly agree. */
  given?: number;
  /** How the run has missed its job. The row fails, and keeps its figures. */
  fault?: string;
  /** Shown if this is our side. */
  note?: string;
  /** Shown if this is the other side. */
  remark?: string;
}

export type Outcome = Omit<Measured<unknown>, 'result'> & Work;
export type Side = (size: Size) => Promise<Outcome>;

export interface Row {
  name: string;
  way: 'command' | 'library' | 'HTTP' | 'MCP';
  /** What is timed, in Markdown. */
  what: string;
  ours: Side;
  beside?: [name: string, side: Side];
  /** The row is about waiting, so the clock's seconds are noted too. */
  byClock?: boolean;
}

export const faultUnless = (found: unknown, expected: number): string | undefined =>
  found === expected ? undefined : `found ${found} where ${expected} was expected`;

/** Its row is skipped, and is no failure. */
export class MissingInput extends Error {}

/** How many items an input has, if the large one has `large` at a scale of 1. */
export function countOf(size: Size, large: number): number {
  const scaled = Math.max(10, Math.round(large * settings.scale));
  return size === 'large' ? scaled : Math.round(scaled / 10);
}

/** That share of a fixed list, at even steps through it. */
export function shareOf<T>(size: Size, all: T[], large = all.length): T[] {
  const count = Math.round(Math.min(all.length, countOf('large', large)) / (size === 'large' ? 1 : 10));
  return Array.from({ length: count }, (_, at) => all[Math.floor(((at + 0.5) * all.length) / count)]);
}

/** Makes each value once, however many rows ask for it. */
export function shared<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}
