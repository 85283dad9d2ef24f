import type { Log } from '../catalog/log.ts';
import { writeCached } from '../corpus/files/cache.ts';
import { CHUNK_COLUMNS } from '../corpus/records/chunk.ts';
import type { Document } from '../corpus/records/document.ts';
import { chosenColumns } from '../corpus/records/document.ts';
import { documentIn, lineWith } from '../corpus/records/document-line.ts';
import { type Part, PartReader } from '../corpus/records/parts.ts';
import type { Unit } from '../corpus/run/units.ts';
import { RepeatsProbe } from './repeats-probe.ts';
import { ScatteredReader } from './scatter.ts';
import { type ShardFile, shardPath, writeFormats } from './shard-files.ts';
import type { ExportFormat } from './writers/index.ts';

const ROOM_BYTES = 2 ** 20;

export interface ShardInput {
  log: Log;
  key: string;
  formats: ExportFormat[];
  /** None stands for all. */
  fields: string[];
  parts: Part[];
  /** The key of the files that hold its rows in place of the parts. See scatter.ts. */
  scattered: string | null;
  /** In the order of the shard. What is laid over chunks is their source. */
  picks: [version: number, overlay: string | null][];
  /** Whether to measure `repeatedShare`. */
  probes: boolean;
}

export interface ShardSummary {
  files: ShardFile[];
  rows: number;
  /** How much of its text `--strip-repeats` would take, from 0 to 1, by a sample; and its words. */
  repeatedShare?: number;
  words?: number;
}

/** Reads the picks in the order in which they are stored, and gives them in their own. */
function readPicks<T>(picks: ShardInput['picks'], read: (version: number, overlay: string | null) => T): T[] {
  const results = new Array<T>(picks.length);
  for (const at of [...picks.keys()].sort((a, b) => picks[a][0] - picks[b][0])) results[at] = read(...picks[at]);
  return results;
}

/** Joins the pieces of lines, end to end in large buffers. In Node's pool they would keep the garbage between them alive. */
function lineJoiner(): (pieces: Buffer[]) => Buffer {
  let [room, used] = [Buffer.alloc(0), 0];
  return (pieces) => {
    const bytes = pieces.reduce((total, { length }) => total + length, 0);
    if (bytes > ROOM_BYTES / 8) return Buffer.concat(pieces);
    if (used + bytes > room.length) [room, used] = [Buffer.allocUnsafeSlow(ROOM_BYTES), 0];
    for (const piece of pieces) {
      room.set(piece, used);
      used += piece.length;
    }
    return room.subarray(used - bytes, used);
  };
}

/** Writes one shard of documents or of chunks in each format. */
export const writeShard: Unit<ShardInput> = async (input, { layout }) => {
  const { log, key, formats, fields, parts, scattered, picks, probes } = input;
  const unpacked = scattered === null ? null : new ScatteredReader(layout, scattered);
  const reader = unpacked ?? new PartReader(layout, parts);
  const columns = log === 'chunks' ? CHUNK_COLUMNS : chosenColumns(fields);
  const names = columns.map(([name]) => name as keyof Document);
  const probe = probes && log === 'documents' ? new RepeatsProbe(picks.length) : null;
  const totals = { rows: 0, words: 0 };

  function* documents(): Generator<[Buffer, object]> {
    const join = lineJoiner();
    for (const line of readPicks(picks, (version, overlay) => join(reader.pieces(version, overlay)))) {
      const document = documentIn(line);
      totals.rows++;
      totals.words += document.word_count;
      probe?.offer(document);
      yield [fields.length > 0 ? lineWith(document, names) : line, document];
    }
  }
  function* chunks(): Generator<[Buffer, object]> {
    for (const line of readPicks(picks, (version, source) => reader.chunkLines(version, source as string)).flat()) {
      totals.rows++;
      yield [line, JSON.parse(line.toString())];
    }
  }
  const rows = log === 'documents' ? documents() : chunks();
  const files = await writeFormats((format) => shardPath(layout, key, format), formats, columns, rows).finally(() =>
    unpacked?.close(),
  );
  await writeCached(shardPath(layout, key), { files, ...totals, repeatedShare: probe?.share() } satisfies ShardSummary);
};
