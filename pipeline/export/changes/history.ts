import { rmSync } from 'node:fs';
import { KeyIndex } from '../../corpus/files/keys.ts';
import { Table, writeTable } from '../../corpus/files/table.ts';
import { LEDGER } from './feed.ts';

/** A change file upserts or deletes. After damage, the earlier ledger or the export is heard too, as a witness. */
const OPS = ['upsert', 'delete', 'witness'] as const;
const OP_COLUMN = LEDGER.columns;

export interface LedgerRow {
  words: number[];
  text: string;
}

/** One thing that is said of a document. */
export interface Statement extends LedgerRow {
  op: (typeof OPS)[number];
}

export function* witnessesIn(ledger: Table): Generator<Statement> {
  for (let row = 0; row < ledger.length; row++)
    yield { op: 'witness', words: [...ledger.words(row)], text: ledger.text(row) };
}

/** The statements on each document, oldest first. */
function* byDocument(history: Table): Generator<Statement[]> {
  const idOf = (row: number) => [history.get(row, LEDGER.id), history.get(row, LEDGER.id + 1)] as const;
  const latest = new KeyIndex(history.length);
  const previous = new Int32Array(history.length);
  for (let row = 0; row < history.length; row++) {
    previous[row] = latest.get(...idOf(row));
    latest.set(...idOf(row), row);
  }
  for (let last = 0; last < history.length; last++) {
    if (latest.get(...idOf(last)) !== last) continue;
    const own: Statement[] = [];
    for (let row = last; row >= 0; row = previous[row]) {
      const words = [...history.words(row).subarray(0, OP_COLUMN)];
      own.push({ op: OPS[history.get(row, OP_COLUMN)], words, text: history.text(row) });
    }
    yield own.reverse();
  }
}

/** Writes a ledger with the row, if any, that `sum` makes of each document's statements. They wait on disk meanwhile. */
export async function sumUp(
  path: string,
  sources: (AsyncIterable<Statement> | Iterable<Statement>)[],
  sum: (own: Statement[]) => LedgerRow | undefined,
): Promise<void> {
  const history = `${path}.history`;
  try {
    await writeTable(history, OP_COLUMN + 1, async (add) => {
      for (const source of sources)
        for await (const { op, words, text } of source) add([...words, OPS.indexOf(op)], text);
    });
    await writeTable(path, LEDGER.columns, (add) => {
      for (const own of byDocument(Table.open(history))) {
        const row = sum(own);
        if (row) add(row.words, row.text);
      }
    });
  } finally {
    rmSync(history, { force: true });
  }
}
