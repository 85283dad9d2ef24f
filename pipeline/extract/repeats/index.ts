import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { cachePath, readCached, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readExtracted } from '../../corpus/records/documents-file.ts';
import { siteHost } from '../../corpus/repeats/stored.ts';
import { learnRepeats } from './learn.ts';
export type Furniture = [host: string, keys: string[]][];

async function hostsIn(layout: Layout, name: string): Promise<string[]> {
  const path = cachePath(layout, 'strip', `${name}.hosts`);
  if (!existsSync(path))
    await writeCached(path, [
      ...new Set(readExtracted(layout, name).flatMap(({ facts }) => siteHost(facts.url) ?? [])),
    ]);
  return readCached(path);
}

/**
 * For each extracted segment, the furniture of its own hosts. So a new passage on one host leaves the other hosts'
 * parts as they are.
 */
export async function furnitureOf(run: CatalogRun, extracted: Map<number, string>): Promise<Map<number, Furniture>> {
  const repeats = await learnRepeats(run, extracted);
  const furniture = new Map<number, Furniture>();
  for (const [segment, name] of extracted) {
    const own: Furniture = (await hostsIn(run.layout, name)).map((host) => [host, repeats.get(host)?.keys ?? []]);
    furniture.set(
      segment,
      own.filter(([, keys]) => keys.length > 0),
    );
  }
  return furniture;
}
