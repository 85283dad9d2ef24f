import { writeCached } from '../corpus/files/cache.ts';
import { readSelection, type Selection } from '../corpus/records/candidates.ts';
import { COLUMNS, type Document } from '../corpus/records/document.ts';
import { documentIn } from '../corpus/records/document-line.ts';
import type { Unit } from '../corpus/run/units.ts';
import { RepeatsProbe } from './repeats-probe.ts';
import { Sampler } from './report/samples.ts';
import { type ShardFile, shardPath, writeFormats } from './shard-files.ts';
import { countDocument, emptyStatistics, type Statistics } from './statistics.ts';
import type { ExportFormat } from './writers/index.ts';

export interface ShardInput {
  key: string;
  formats: ExportFormat[];
  selections: Selection[];
  /** Whether to measure `repeatedShare`. */
  probes: boolean;
}

export interface ShardSummary {
  files: ShardFile[];
  statistics: Statistics;
  /** How much of its text `--strip-repeats` would take, from 0 to 1, by a sample. */
  repeatedShare?: number;
}

/** Writes one shard in each format, its documents in dedup's order. */
export const writeShard: Unit<ShardInput> = async ({ key, formats, selections, probes }, { layout }) => {
  const picked: { line: Buffer; rank: number }[] = [];
  for (const selection of selections) readSelection(layout, selection, (line, rank) => picked.push({ line, rank }));
  const statistics = emptyStatistics();
  const sampler = new Sampler();
  const probe = probes ? new RepeatsProbe(picked.length) : null;
  function* rows(): Generator<[Buffer, Document]> {
    for (const { line } of picked.sort((a, b) => a.rank - b.rank)) {
      const document = documentIn(line);
      countDocument(statistics, document);
      sampler.offer(document);
      probe?.offer(document);
      yield [line, document];
    }
  }
  const files = await writeFormats((format) => shardPath(layout, key, format), formats, COLUMNS, rows());
  await writeCached(shardPath(layout, key, 'samples'), sampler.samples());
  await writeCached(shardPath(layout, key, 'json'), {
    files,
    statistics,
    repeatedShare: probe?.share(),
  } satisfies ShardSummary);
};
