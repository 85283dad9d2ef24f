import type { Log } from '../catalog/log.ts';
import { writeCached } from '../corpus/files/cache.ts';
import { jsonLine } from '../corpus/files/lines.ts';
import { CHUNK_COLUMNS } from '../corpus/records/chunk.ts';
import type { Document } from '../corpus/records/document.ts';
import { chosenColumns } from '../corpus/records/document.ts';
import { documentIn } from '../corpus/records/document-line.ts';
import { type Part, PartReader } from '../corpus/records/parts.ts';
import type { Unit } from '../corpus/run/units.ts';
import { RepeatsProbe } from './repeats-probe.ts';
import { ScatteredReader } from './scatter.ts';
import { type ShardFile, shardPath, writeFormats } from './shard-files.ts';
import type { ExportFormat } from './writers/index.ts';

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

/** Writes one shard of documents or of chunks in each format. */
export const writeShard: Unit<ShardInput> = async (input, { layout }) => {
  const { log, key, formats, fields, parts, scattered, picks, probes } = input;
  const unpacked = scattered === null ? null : new ScatteredReader(layout, scattered);
  const reader = unpacked ?? new PartReader(layout, parts);
  const columns = log === 'chunks' ? CHUNK_COLUMNS : chosenColumns(fields);
  const probe = probes && log === 'documents' ? new RepeatsProbe(picks.length) : null;
  const totals = { rows: 0, words: 0 };

  function* documents(): Generator<[Buffer, object]> {
    // Copies, since a line would hold on to its whole member.
    for (const line of readPicks(picks, (version, overlay) => Buffer.from(reader.line(version, overlay)))) {
      const document = documentIn(line);
      totals.rows++;
      totals.words += document.word_count;
      probe?.offer(document);
      const chosen =
        fields.length > 0 && Object.fromEntries(columns.map(([name]) => [name, document[name as keyof Document]]));
      yield chosen ? [Buffer.from(jsonLine(chosen)), chosen] : [line, document];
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
