// The one cache. A result is named after all that it depends on. So it is up to date if its file exists, and a unit
// that runs late can only write the same bytes again, or a file that nobody reads.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../records/document.ts';
import { isTemporary, namesIn, sweep, writeAtomic } from './atomic.ts';
import { readChecked } from './checksum.ts';
import type { Layout } from './layout.ts';
import { packJson, unpackJson } from './packed-json.ts';

/**
 * Each step's own version. Raise one when its code gives another result for the same input and settings. A release then
 * redoes that step, and the later ones for the documents that came out otherwise.
 */
const STEPS = {
  extract: 4,
  ocr: 1,
  strip: 2,
  judge: 2,
  sign: 3,
  count: 2,
  tokens: 1,
  cut: 3,
  visit: 1,
  against: 1,
  benchmarks: 1,
  blocklist: 1,
  dedup: 1,
  shuffle: 1,
  shards: 1,
  index: 2,
} as const;

export type Step = keyof typeof STEPS;

/** Stands for a step's version, with the settings and inputs that it is given. */
export function stepKey(step: Step, ...dependencies: unknown[]): string {
  return sha256(JSON.stringify([step, STEPS[step], ...dependencies])).slice(0, 12);
}

export const cachePath = (layout: Layout, step: Step, name = ''): string => join(layout.cache, step, name);

export const cacheFolders = (layout: Layout): string[] => Object.keys(STEPS).map((step) => join(layout.cache, step));

/** The files that a step has finished. */
export function cachedNames(layout: Layout, step: Step): string[] {
  return namesIn(cachePath(layout, step)).filter((name) => !isTemporary(name));
}

/** Removes all files of a folder but those with these names, whatever their extensions. */
export function keepNames(folder: string, names: Iterable<string>): void {
  const kept = new Set(names);
  sweep(folder, (name) => isTemporary(name) || !kept.has(name.split('.')[0]));
}

export function keepCached(layout: Layout, step: Step, names: Iterable<string>): void {
  keepNames(cachePath(layout, step), names);
}

/** Keeps a value as JSON with a checksum. */
export function writeCached(path: string, value: unknown): Promise<void> {
  return writeAtomic(path, (output) => output.write(packJson(value)), { trailer: true });
}

/** `otherwise` is for a file that may be missing. */
export function readCached<T>(path: string, otherwise?: T): T {
  return otherwise !== undefined && !existsSync(path) ? otherwise : unpackJson(readChecked(path));
}
