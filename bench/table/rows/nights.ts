// The nights of a corpus of rows.
import { join } from 'node:path';
import { corpusmill, requireEqual } from '../../support/measure.ts';
import { BASELINE, baseline } from '../../support/peers.ts';
import { inFolder } from '../folders.ts';
import { english, writeEnglish } from '../inputs/english.ts';
import { countOf, type Outcome, type Row, type Size, shared } from '../row.ts';

const FILES = 100;

type Nights = Record<'quiet' | 'changed', Outcome>;

/** The first run is not timed. Then nothing changes, and then one of the files. */
function nightsOf(size: Size, release?: string): Promise<Nights> {
  const rows = countOf(size, 30);
  return inFolder(async (folder) => {
    const write = (file: number, textOf: (id: number) => string): void =>
      writeEnglish(join(folder, `${file}.jsonl`), file * rows, rows, textOf);
    const night = async (stored: number): Promise<Outcome> => {
      const { result, ...cost } = await corpusmill(['recrawl'], folder, release);
      requireEqual('Rows stored', result.crawl?.stored, stored);
      return { ...cost, taken: result.exported ?? 0 };
    };
    for (let file = 0; file < FILES; file++) write(file, english);
    await corpusmill(['ingest', ...Array.from({ length: FILES }, (_, file) => `${file}.jsonl`)], folder, release);
    const quiet = await night(0);
    write(FILES / 2, (id) => english(-id - 1));
    return { quiet, changed: await night(rows) };
  });
}

const ours = shared((size: Size) => nightsOf(size));
const theirs = shared((size: Size) => nightsOf(size, baseline()));

const rowOf = (night: keyof Nights, what: string): Row => ({
  name: `night-${night}`,
  way: 'command',
  what,
  ours: async (size) => (await ours(size))[night],
  beside: [BASELINE, async (size) => (await theirs(size))[night]],
});

export const NIGHTS: Row[] = [
  rowOf('quiet', '`recrawl` with nothing new'),
  rowOf('changed', '`recrawl` with 1% changed'),
];
