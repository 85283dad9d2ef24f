import { existsSync } from 'node:fs';
import { AS_LISTED, FATES } from '../catalog/pages.ts';
import { writeAtomic } from '../corpus/files/atomic.ts';
import { onOneLine } from '../corpus/files/lines.ts';
import type { Sink } from './sink.ts';

/** SQLite makes the lines, as there may be millions. The drops of dedup come last. */
const LINES = `
  select json_object(
    'url', url, 'reason', reason, 'detail', detail, 'duplicate_of', duplicate_of, 'similarity', similarity
  ) as line from (${FATES} where reason is not null order by failure is null, ${AS_LISTED})`;

/** `dropped.jsonl`: every known URL that is not exported. */
export const dropped: Sink = {
  name: 'dropped',
  async write({ layout, catalog }, { hasChanged }) {
    if (!hasChanged && existsSync(layout.dropped)) return;
    await writeAtomic(layout.dropped, (output) => {
      for (const { line } of catalog.each<{ line: string }>(LINES)) output.line(onOneLine(line));
    });
  },
};
