import { existsSync } from 'node:fs';
import { writeAtomic } from '../files/atomic.ts';
import { cachePath } from '../files/cache.ts';
import type { Layout } from '../files/layout.ts';
import { readJsonLines } from '../files/lines.ts';
import { isExtracted } from '../records/documents-file.ts';

/** One line of `raw/repeats.jsonl.gz`. */
export interface HostRepeats {
  host: string;
  /** Stands for the versions that were last looked at. */
  sample: string;
  /** From `learnFurniture`, oldest first. */
  keys: string[];
}

/** What was taken out of a stripped part: for each host, the text of each key. */
export type StrippedPassages = [host: string, passages: [key: string, text: string][]][];

/** Null for a file, which belongs to no site. */
export function siteHost(url: string): string | null {
  return /^https?:\/\/([^/?#]+)/.exec(url)?.[1] ?? null;
}

export function passagesPath(layout: Layout, part: string): string {
  return cachePath(layout, 'strip', `${part}.passages`);
}

export function isStripped(layout: Layout, part: string): boolean {
  return isExtracted(layout, part) && existsSync(passagesPath(layout, part));
}

export async function readRepeats(layout: Layout): Promise<Map<string, HostRepeats>> {
  const hosts = new Map<string, HostRepeats>();
  if (existsSync(layout.repeats))
    for await (const lines of readJsonLines<HostRepeats>(layout.repeats))
      for (const line of lines) hosts.set(line.host, line);
  return hosts;
}

export function writeRepeats(layout: Layout, hosts: Iterable<HostRepeats>): Promise<void> {
  const sorted = [...hosts].sort((a, b) => (a.host < b.host ? -1 : 1));
  return writeAtomic(
    layout.repeats,
    (output) => {
      for (const host of sorted) output.line(JSON.stringify(host));
    },
    { trailer: true },
  );
}
