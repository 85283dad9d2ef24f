import { type Key, KeyIndex, recordKey } from '../corpus/files/keys.ts';
import type { Table } from '../corpus/files/table.ts';
import { JUDGED, type Remarks } from './judgements.ts';

/** Every stored version of every page, numbered from the oldest. */
export class Versions {
  readonly count: number;
  readonly #tables: Table[];
  readonly #starts: number[] = [];
  readonly #parts: Uint32Array;
  readonly #byRecord: KeyIndex;
  readonly #firstAlike: Uint32Array;

  /** `tables` are the parts' judgements, oldest first. */
  constructor(tables: Table[]) {
    this.#tables = tables;
    this.count = tables.reduce((total, table) => total + table.length, 0);
    this.#parts = new Uint32Array(this.count);
    this.#firstAlike = new Uint32Array(this.count);
    this.#byRecord = new KeyIndex(this.count);
    const latest = new KeyIndex(this.count);
    let version = 0;
    for (const [part, table] of tables.entries()) {
      this.#starts.push(version);
      for (let line = 0; line < table.length; line++, version++) {
        this.#parts[version] = part;
        if (this.isRepeat(version)) continue;
        this.#byRecord.set(table.get(line, JUDGED.record), table.get(line, JUDGED.record + 1), version);
        const [high, low] = this.key(version, JUDGED.id);
        const before = latest.get(high, low);
        const isAlike =
          before >= 0 && String(this.key(before, JUDGED.digest)) === String(this.key(version, JUDGED.digest));
        this.#firstAlike[version] = isAlike ? this.#firstAlike[before] : version;
        latest.set(high, low, version);
      }
    }
  }

  /** The version in a record, or -1. */
  find(recordId: string): number {
    const [high, low] = recordKey(recordId);
    return this.#byRecord.get(high, low);
  }

  /** Whether an earlier segment has the same record, as after a `compact` that was killed. */
  isRepeat(version: number): boolean {
    const first = this.#byRecord.get(this.get(version, JUDGED.record), this.get(version, JUDGED.record + 1));
    return first >= 0 && first !== version;
  }

  /**
   * The version that the export cites for this one: the first since which the page has given the same Document.
   * So a new timestamp in a footer changes no byte of the export, and a replay still agrees with it.
   */
  cited(version: number): number {
    return this.#firstAlike[version];
  }

  part(version: number): number {
    return this.#parts[version];
  }

  line(version: number): number {
    return version - this.#starts[this.#parts[version]];
  }

  get(version: number, column: number): number {
    return this.#tables[this.part(version)].get(this.line(version), column);
  }

  key(version: number, column: number): Key {
    return [this.get(version, column), this.get(version, column + 1)];
  }

  remarks(version: number): Remarks {
    const text = this.#tables[this.part(version)].text(this.line(version));
    return text === '' ? {} : JSON.parse(text);
  }
}
