import type { CatalogRun } from '../../catalog/catalog.ts';
import { readCached } from '../../corpus/files/cache.ts';
import { passagesPath, type StrippedPassages } from '../../corpus/repeats/stored.ts';
import { label } from './bounds.ts';
import type { ReportData } from './data.ts';

const PASSAGES_OF_HOST = 200;
const PASSAGE_CHARACTERS = 300;

/** The hosts with the most passages come first. */
export function repeatsOf({ layout, catalog }: CatalogRun): NonNullable<ReportData['repeats']> {
  const hosts = new Map<string, Map<string, string>>();
  for (const { documents } of catalog.parts()) {
    for (const [host, passages] of readCached<StrippedPassages>(passagesPath(layout, documents), []))
      if (passages.length > 0) hosts.set(host, new Map([...passages, ...(hosts.get(host) ?? [])]));
  }
  return Array.from(hosts, ([host, passages]) => ({
    host,
    passages: [...passages.values()]
      .sort()
      .slice(0, PASSAGES_OF_HOST)
      .map((text) => label(text, PASSAGE_CHARACTERS)),
  })).sort((a, b) => b.passages.length - a.passages.length || (a.host < b.host ? -1 : 1));
}
