import { writeCached } from '../../corpus/files/cache.ts';
import { jsonLine } from '../../corpus/files/lines.ts';
import { CHUNK_COLUMNS, type Chunk } from '../../corpus/records/chunk.ts';
import type { Unit } from '../../corpus/run/units.ts';
import { type ShardFile, shardPath, writeFormats } from '../shard-files.ts';
import type { ExportFormat } from '../writers/index.ts';
import { type Place, readPlaces } from './cut-unit.ts';

export interface ChunkShardInput {
  key: string;
  formats: ExportFormat[];
  places: Place[];
}

export interface ChunkShardSummary {
  files: ShardFile[];
  chunks: number;
  tokens: number;
}

/** Writes the chunks of one shard's documents in each format. */
export const writeChunkShard: Unit<ChunkShardInput> = async ({ key, formats, places }, { layout }) => {
  const documents: Buffer[] = [];
  readPlaces(layout, places, (line, at) => {
    documents[at] = line;
  });
  const totals = { chunks: 0, tokens: 0 };
  function* rows(): Generator<[Buffer, Chunk]> {
    for (const line of documents) {
      for (const chunk of JSON.parse(line.toString()) as Chunk[]) {
        totals.chunks++;
        totals.tokens += chunk.token_count;
        yield [Buffer.from(jsonLine(chunk)), chunk];
      }
    }
  }
  const files = await writeFormats((format) => shardPath(layout, key, format), formats, CHUNK_COLUMNS, rows());
  await writeCached(shardPath(layout, key, 'json'), { files, ...totals } satisfies ChunkShardSummary);
};
