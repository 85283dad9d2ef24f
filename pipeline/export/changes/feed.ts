import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { keepOnly, namesIn, writeAtomic } from '../../corpus/files/atomic.ts';
import { KeyIndex } from '../../corpus/files/keys.ts';
import { serial } from '../../corpus/files/layout.ts';
import { readLines } from '../../corpus/files/lines.ts';
import { Table } from '../../corpus/files/table.ts';

/** The columns of a ledger: what an index holds that has applied the change files up to one. A row is a document. */
export const LEDGER = { id: 0, digest: 2, columns: 4 } as const;

/** Writes the ledger that follows from some change files. */
type Replay = (changePaths: string[], ledgerPath: string) => Promise<void>;

function numbersIn(folder: string, extension: string): number[] {
  const names = namesIn(folder).filter((name) => name.replace(/^\d+/, '') === extension);
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

/** A folder of numbered change files, and the ledger that sums them up. Documents have one, and chunks another. */
export class Feed {
  readonly folder: string;
  readonly #ledgers: string;
  readonly #replay: Replay;

  constructor(folder: string, ledgers: string, replay: Replay) {
    this.folder = folder;
    this.#ledgers = ledgers;
    this.#replay = replay;
  }

  changePath(number: number): string {
    return join(this.folder, `${serial(number)}.jsonl`);
  }

  /** Oldest first. */
  changePaths(): string[] {
    return numbersIn(this.folder, '.jsonl').map((number) => this.changePath(number));
  }

  /**
   * A ledger is written before its change file and the one before it is removed after, so a kill may leave two.
   * Then the newer counts only if its change file is there. A single ledger counts even if the user has deleted the files.
   */
  lastNumber(): number {
    return Math.max(numbersIn(this.folder, '.jsonl').at(-1) ?? 0, numbersIn(this.#ledgers, '.table')[0] ?? 0);
  }

  ledgerPath(number = this.lastNumber()): string {
    return join(this.#ledgers, `${serial(number)}.table`);
  }

  keepLedger(number: number): void {
    keepOnly(this.#ledgers, [this.ledgerPath(number)]);
  }

  /** The ledger of the last change file, rebuilt from the change files if it was deleted. */
  async current(): Promise<{ number: number; ledger: Table }> {
    const number = this.lastNumber();
    if (!existsSync(this.ledgerPath(number))) await this.#replay(this.changePaths(), this.ledgerPath(number));
    this.keepLedger(number);
    return { number, ledger: Table.open(this.ledgerPath(number)) };
  }

  /** Takes some lines out of every change file. */
  async erase(isErased: (line: Buffer) => boolean, paths = this.changePaths()): Promise<void> {
    for (const path of paths) {
      let holdsAny = false;
      for await (const lines of readLines(path)) holdsAny ||= lines.some(isErased);
      if (!holdsAny) continue;
      await writeAtomic(path, async (output) => {
        for await (const lines of readLines(path)) for (const line of lines) if (!isErased(line)) output.line(line);
      });
    }
  }
}

/** Finds a document's row in a ledger by its id, or gives -1. */
export function indexLedger(ledger: Table): KeyIndex {
  const index = new KeyIndex(ledger.length);
  for (let row = 0; row < ledger.length; row++)
    index.set(ledger.get(row, LEDGER.id), ledger.get(row, LEDGER.id + 1), row);
  return index;
}
