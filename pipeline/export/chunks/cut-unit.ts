import { join } from 'node:path';
import { hexKey } from '../../corpus/files/keys.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { jsonLine } from '../../corpus/files/lines.ts';
import { memberFiles, readMembers, writeMembers } from '../../corpus/files/members.ts';
import { Table } from '../../corpus/files/table.ts';
import { readDocumentLines } from '../../corpus/records/documents-file.ts';
import { type Facts, factsPath } from '../../corpus/records/parts.ts';
import type { Unit } from '../../corpus/run/units.ts';
import { loadShared } from '../../corpus/tokens/shared.ts';
import type { ChunkSize } from './cut.ts';

export interface ChunkSettings extends ChunkSize {
  tokenizer: string;
}

/** Where a document's chunks are: a pack, and the line in it that holds them as a JSON array. */
export type Place = [pack: string, line: number];

/** The documents of a pack, in order. Those that have a `place` are copied from there, and the others are cut. */
export interface CutInput {
  settings: ChunkSettings;
  part: string;
  pack: string;
  documents: { line: number; key: string; place?: Place }[];
}

export const packsFolder = (layout: Layout): string => join(layout.cache, 'chunks');

/** The key of each line of a pack. It is written last. */
export const keysPath = (layout: Layout, pack: string): string => join(packsFolder(layout), `${pack}.keys`);

export function packFiles(layout: Layout, pack: string): string[] {
  return [...memberFiles(join(packsFolder(layout), pack)), keysPath(layout, pack)];
}

/** Gives `take` the line at each place, with the place's position. Each pack is read once. */
export function readPlaces(
  layout: Layout,
  places: (Place | undefined)[],
  take: (line: Buffer, at: number) => void,
): void {
  const byPack = new Map<string, [line: number, at: number][]>();
  for (const [at, place] of places.entries())
    if (place && !byPack.get(place[0])?.push([place[1], at])) byPack.set(place[0], [[place[1], at]]);
  for (const [pack, wanted] of byPack) {
    const numbers = wanted.sort(([a], [b]) => a - b).map(([line]) => line);
    let next = 0;
    for (const line of readMembers(join(packsFolder(layout), pack), numbers)) take(line, wanted[next++][1]);
  }
}

/** Writes the chunks of some Documents of one part. */
export const cutPart: Unit<CutInput> = async ({ settings, part, pack, documents }, { layout }) => {
  const lines: Buffer[] = [];
  const places = documents.map(({ place }) => place);
  readPlaces(layout, places, (line, at) => {
    lines[at] = Buffer.from(line);
  });
  const { cutDocument } = await import('./cut.ts');
  const due = documents.flatMap(({ line, place }) => (place ? [] : line));
  const count = await loadShared(layout, settings.tokenizer);
  const facts = Table.read(factsPath(layout, part));
  const sources = readDocumentLines(layout, part, due);
  const keys = new Table(2);
  try {
    await writeMembers(join(packsFolder(layout), pack), async (add) => {
      for (const [at, { line, key }] of documents.entries()) {
        const cut = (): Buffer => {
          const { signposts = [] }: Facts = JSON.parse(facts.text(line));
          return Buffer.from(
            jsonLine(cutDocument(JSON.parse(String(sources.next().value)), signposts, settings, count)),
          );
        };
        add(lines[at] ?? cut());
        keys.add(hexKey(key));
      }
    });
  } finally {
    sources.return(undefined);
  }
  await keys.write(keysPath(layout, pack));
};
