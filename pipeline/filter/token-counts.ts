import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isTemporary, keepOnly, namesIn } from '../corpus/files/atomic.ts';
import { hexKey, type Key, KeyIndex } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Table } from '../corpus/files/table.ts';
import { CANDIDATE, candidateText, inFileOrder, selectionsOf } from '../corpus/records/candidates.ts';
import { sha256 } from '../corpus/records/document.ts';
import { partsOf } from '../corpus/records/parts.ts';
import { eachUnit, type Run } from '../corpus/run/context.ts';
import { shareTokenizer } from '../corpus/tokens/shared.ts';
import { COUNTED, type CountInput, countsFolder, countsPath } from './count-unit.ts';

/** The counts of the last run and of the units since, by the hash of the text. `room` is for as many more. */
function knownCounts(layout: Layout, tokenizer: string, room: number): KeyIndex {
  const start = countsPath(layout, tokenizer, '').replace(/\.table$/, '');
  const tables = namesIn(countsFolder(layout))
    .map((name) => join(countsFolder(layout), name))
    .filter((path) => path.startsWith(start) && !isTemporary(path))
    .map(Table.read);
  const counts = new KeyIndex(tables.reduce((total, { length }) => total + length, room));
  for (const table of tables) {
    for (let row = 0; row < table.length; row++)
      counts.set(
        table.get(row, COUNTED.contentHash),
        table.get(row, COUNTED.contentHash + 1),
        table.get(row, COUNTED.tokens),
      );
  }
  return counts;
}

/** The candidates with `token_count` in their overlays. A text that the last run counted is not counted again. */
export async function withTokenCounts(run: Run, candidates: Table): Promise<Table> {
  const { layout, options } = run;
  await shareTokenizer(layout, options.counter);
  if (!options.counter) {
    rmSync(countsFolder(layout), { recursive: true, force: true });
    return candidates;
  }
  const tokenizer = options.counter.key;
  const keyOf = (row: number, column: number): Key => [candidates.get(row, column), candidates.get(row, column + 1)];
  const rows = Uint32Array.from({ length: candidates.length }, (_, row) => row);
  const seen = knownCounts(layout, tokenizer, rows.length);
  const due = rows.filter((row) => {
    const isNew = seen.get(...keyOf(row, CANDIDATE.contentHash)) < 0;
    if (isNew) seen.set(...keyOf(row, CANDIDATE.contentHash), 0);
    return isNew;
  });
  const selections = [...selectionsOf(candidates, inFileOrder(candidates, due), partsOf(layout, options))];
  await eachUnit(run, 'filter', selections, ({ part, picks }) =>
    run.executor.run('count', { tokenizer, part, lines: picks.map(({ line }) => line) } satisfies CountInput),
  );

  const counts = due.length > 0 ? knownCounts(layout, tokenizer, 0) : seen;
  const kept = new Table(COUNTED.columns, rows.length);
  const counted = new Table(CANDIDATE.columns, rows.length);
  for (const row of rows) {
    const token_count = counts.get(...keyOf(row, CANDIDATE.contentHash));
    kept.add([...keyOf(row, CANDIDATE.contentHash), token_count]);
    const words = candidates.words(row);
    words.set(hexKey(sha256(`${keyOf(row, CANDIDATE.digest)} ${token_count}`)), CANDIDATE.digest);
    const [url, overlay = '{}'] = candidates.text(row).split('\n');
    counted.add(words, candidateText(url, { ...JSON.parse(overlay), token_count }));
  }
  const path = countsPath(layout, tokenizer, 'all');
  await kept.write(path);
  keepOnly(countsFolder(layout), [path]);
  return counted;
}
