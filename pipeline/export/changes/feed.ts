import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Log } from '../../catalog/log.ts';
import { namesIn, writeAtomic } from '../../corpus/files/atomic.ts';
import { type Layout, serial } from '../../corpus/files/layout.ts';
import { readLines } from '../../corpus/files/lines.ts';
/** A folder of numbered change files. Documents have one, and chunks another. */
export class Feed {
  readonly log: Log;
  readonly folder: string;

  constructor(layout: Layout, log: Log) {
    this.log = log;
    this.folder = log === 'documents' ? layout.changes : layout.chunkChanges;
  }

  path(number: number): string {
    return join(this.folder, `${serial(number)}.jsonl`);
  }

  /** Of the files that are there, oldest first. The user may have deleted those that were applied. */
  numbers(): number[] {
    const names = namesIn(this.folder).filter((name) => /^\d+\.jsonl$/.test(name));
    return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
  }

  paths(): string[] {
    return this.numbers().map((number) => this.path(number));
  }

  /** The last file that the catalog knows to have been written, and the position in the log that it reaches. */
  last(catalog: Catalog): { number: number; position: number } {
    // A kill may have come between noting a file and giving it its name.
    const planned = catalog.setting<{ number: number; position: number }>(`next ${this.log} file`);
    if (planned && existsSync(this.path(planned.number))) return planned;
    const last = 'select number, position from change_files where log = ? order by number desc limit 1';
    return catalog.get(last, this.log) ?? { number: 0, position: 0 };
  }

  /** Takes some lines out of the files. */
  async erase(isErased: (line: Buffer) => boolean, paths = this.paths()): Promise<void> {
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
