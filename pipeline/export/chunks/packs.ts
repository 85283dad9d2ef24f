// The chunks of the exported documents lie in `cache/chunks/`, a pack for each part. They are found by a key that stands
// for all that they are made of. So a document is cut once, wherever `compact` moves it and however often it is fetched.

import { existsSync } from 'node:fs';
import { keepOnly, namesIn } from '../../corpus/files/atomic.ts';
import { type Key, KeyIndex } from '../../corpus/files/keys.ts';
import { Table } from '../../corpus/files/table.ts';
import { CANDIDATE } from '../../corpus/records/candidates.ts';
import { partsOf } from '../../corpus/records/parts.ts';
import { eachUnit, type Run } from '../../corpus/run/context.ts';
import { unitKey } from '../../corpus/run/units.ts';
import { type ChunkSettings, type CutInput, keysPath, type Place, packFiles, packsFolder } from './cut-unit.ts';

export function chunkSettings({ options: { chunk, chunkOverlap, counter } }: Run): ChunkSettings | null {
  return chunk === null || !counter ? null : { chunk, chunkOverlap, tokenizer: counter.key };
}

export function chunkKey(candidates: Table, row: number): Key {
  return [candidates.get(row, CANDIDATE.chunkKey), candidates.get(row, CANDIDATE.chunkKey + 1)];
}

/** A pack is named after its settings and its part. */
const packName = (settings: ChunkSettings, part = '', content = ''): string => `${unitKey(settings)}_${part}${content}`;

/** The packs that are there for some settings. */
export class Packs {
  readonly names: string[];
  readonly #index: KeyIndex;
  readonly #packs: Uint32Array;
  readonly #starts: number[] = [];

  constructor({ layout }: Run, settings: ChunkSettings) {
    this.names = namesIn(packsFolder(layout))
      .flatMap((file) => /^(.*)\.keys$/.exec(file)?.[1] ?? [])
      .filter((name) => name.startsWith(packName(settings)) && packFiles(layout, name).every(existsSync));
    const tables = this.names.map((name) => Table.open(keysPath(layout, name)));
    this.#packs = new Uint32Array(tables.reduce((total, { length }) => total + length, 0));
    this.#index = new KeyIndex(this.#packs.length);
    let entry = 0;
    for (const [pack, table] of tables.entries()) {
      this.#starts.push(entry);
      for (let line = 0; line < table.length; line++, entry++) {
        this.#packs[entry] = pack;
        this.#index.set(table.get(line, 0), table.get(line, 1), entry);
      }
    }
  }

  find(key: Key): Place | undefined {
    const entry = this.#index.get(...key);
    return entry < 0 ? undefined : [this.names[this.#packs[entry]], entry - this.#starts[this.#packs[entry]]];
  }
}

/** Cuts the kept documents that have no chunks yet. A pack whose part is gone goes too, as `forget` may have erased from it. */
export async function cutKept(run: Run, candidates: Table, kept: Uint32Array): Promise<Packs | null> {
  const { layout } = run;
  const settings = chunkSettings(run);
  if (!settings) {
    keepOnly(packsFolder(layout), []);
    return null;
  }
  const parts = partsOf(layout, run.options).map(({ name }) => name);
  const before = new Packs(run, settings);
  const present = new Set(parts);
  const used = new Set<string>();
  const due = new Map<string, number[]>();
  for (const row of kept) {
    const place = before.find(chunkKey(candidates, row));
    if (place && present.has(place[0].split('_')[1])) {
      used.add(place[0]);
      continue;
    }
    const part = parts[candidates.get(row, CANDIDATE.currentPart)];
    if (!due.get(part)?.push(row)) due.set(part, [row]);
  }
  await eachUnit(run, 'export', [...due], ([part, rows]) => {
    const documents = rows.map((row): CutInput['documents'][number] => {
      const key = chunkKey(candidates, row);
      const hex = key.map((word) => word.toString(16).padStart(8, '0')).join('');
      return { line: candidates.get(row, CANDIDATE.currentLine), key: hex, place: before.find(key) };
    });
    documents.sort((a, b) => a.line - b.line);
    const pack = packName(settings, part, `_${unitKey(documents.map(({ key }) => key))}`);
    used.add(pack);
    return run.executor.run('chunk', { settings, part, documents, pack } satisfies CutInput);
  });
  keepOnly(
    packsFolder(layout),
    [...used].flatMap((pack) => packFiles(layout, pack)),
  );
  return new Packs(run, settings);
}
