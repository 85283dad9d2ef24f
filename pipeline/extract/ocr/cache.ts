// What OCR has read is kept for as long as the record that it was read from, whatever options change.

import { join } from 'node:path';
import { namesIn, sweep } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { sha256 } from '../../corpus/records/document.ts';
import { type Part, readFacts } from '../../corpus/records/parts.ts';

const keyOf = (record: string): string => sha256(record).slice(0, 24);

export const ocrFolder = (layout: Layout): string => join(layout.cache, 'ocr');

/** What the paths of a record's pages start with. */
export const ocrCacheOf = (layout: Layout, record: string): string => join(ocrFolder(layout), keyOf(record));

/** Erases the pages of records that `forget` or `compact` has taken out of `raw/`. */
export function sweepOcrCache(layout: Layout, parts: readonly Part[]): void {
  if (namesIn(ocrFolder(layout)).length === 0) return;
  const stale = new Set(namesIn(ocrFolder(layout)).map((name) => name.split('-')[0]));
  for (const { name } of parts) for (const { record } of readFacts(layout, name)) stale.delete(keyOf(record));
  sweep(ocrFolder(layout), (name) => stale.has(name.split('-')[0]) || name.includes('.tmp-'));
}
