import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isTemporary, keepOnly, namesIn } from '../corpus/files/atomic.ts';
import { hexKey, type Key, KeyIndex } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { rowsWhere, Table, writeTable } from '../corpus/files/table.ts';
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
    .map(Table.open);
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

/** Puts `token_count` in the candidates' overlays. A text that the last run counted is not counted again. */
export async function addTokenCounts(run: Run): Promise<void> {
  const { layout, options } = run;
  await shareTokenizer(layout, options.counter);
  if (!options.counter) {
    rmSync(countsFolder(layout), { recursive: true, force: true });
    return;
  }
  const candidates = Table.open(layout.candidates);
  const tokenizer = options.counter.key;
  const keyOf = (row: number, column: number): Key => [candidates.get(row, column), candidates.get(row, column + 1)];
  const seen = knownCounts(layout, tokenizer, candidates.length);
  const due = rowsWhere(candidates.length, (row) => {
    const isNew = seen.get(...keyOf(row, CANDIDATE.contentHash)) < 0;
    if (isNew) seen.set(...keyOf(row, CANDIDATE.contentHash), 0);
    return isNew;
  });
  const selections = selectionsOf(candidates, inFileOrder(candidates, due), partsOf(layout, options));
  const units = Array.from(selections, ({ part, picks }) => ({
    part,
    lines: Uint32Array.from(picks, ({ line }) => line),
  }));
  await eachUnit(run, 'filter', units, ({ part, lines }) =>
    run.executor.run('count', { tokenizer, part, lines: [...lines] } satisfies CountInput),
  );

  const counts = due.length > 0 ? knownCounts(layout, tokenizer, 0) : seen;
  const countOf = (row: number): number => counts.get(...keyOf(row, CANDIDATE.contentHash));
  const path = countsPath(layout, tokenizer, 'all');
  await writeTable(path, COUNTED.columns, (add) => {
    for (let row = 0; row < candidates.length; row++) add([...keyOf(row, CANDIDATE.contentHash), countOf(row)]);
  });
  keepOnly(countsFolder(layout), [path]);
  await writeTable(layout.candidates, CANDIDATE.columns, (add) => {
    for (let row = 0; row < candidates.length; row++) {
      const token_count = countOf(row);
      const words = candidates.words(row);
      words.set(hexKey(sha256(`${keyOf(row, CANDIDATE.digest)} ${token_count}`)), CANDIDATE.digest);
      const [url, overlay = '{}'] = candidates.text(row).split('\n');
      add(words, candidateText(url, { ...JSON.parse(overlay), token_count }));
    }
  });
}
