// What OCR has read is kept for as long as the record that it was read from, whatever options change.

import { isTemporary, namesIn, sweep } from '../../corpus/files/atomic.ts';
import { cachePath } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { sha256 } from '../../corpus/records/document.ts';

const keyOf = (record: string): string => sha256(record).slice(0, 24);

/** What the paths of a record's pages start with. */
export const ocrCacheOf = (layout: Layout, record: string): string => cachePath(layout, 'ocr', keyOf(record));

/** Erases the pages of all but these records, as when `forget` or `compact` has taken some out of `raw/`. */
export function sweepOcrCache(layout: Layout, records: () => Iterable<string>): void {
  const stale = new Set(namesIn(cachePath(layout, 'ocr')).map((name) => name.split('-')[0]));
  for (const record of stale.size > 0 ? records() : []) stale.delete(keyOf(record));
  sweep(cachePath(layout, 'ocr'), (name) => stale.has(name.split('-')[0]) || isTemporary(name));
}
