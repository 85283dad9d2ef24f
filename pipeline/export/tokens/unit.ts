import { setImmediate } from 'node:timers/promises';
import { BlobReader } from '../../corpus/files/blobs.ts';
import { cachePath, writeCached } from '../../corpus/files/cache.ts';
import { lineInSegment, type Part, segmentOf } from '../../corpus/records/parts.ts';
import type { Unit } from '../../corpus/run/units.ts';
import { DTYPES, packed, type TokenFormat } from '../../corpus/tokens/token-format.ts';
import { type ShardFile, shardPath, writeHashed } from '../shard-files.ts';
import { writeIndex } from './megatron.ts';

export interface TokensInput {
  key: string;
  format: TokenFormat;
  parts: Part[];
  /** The versions of a split's documents, in the order of its shards and their rows. */
  shards: number[][];
}

export interface TokensSummary {
  files: ShardFile<'bin' | 'idx'>[];
  documents: number;
  /** With the end-of-text tokens. */
  tokens: number;
}

/** Writes the `.bin` and `.idx` of one split. It holds the ids of one shard at a time. */
export const writeTokens: Unit<TokensInput> = async ({ key, format, parts, shards }, { layout }) => {
  const { dtype } = format;
  const paths = new Map(parts.map(({ segment, tokens }) => [segment, cachePath(layout, 'tokens', tokens as string)]));
  const end = packed([format.end_of_text], dtype);
  const reader = new BlobReader();
  const lengths: number[] = [];

  const bin = await writeHashed(shardPath(layout, key, 'bin'), async (output) => {
    for (const versions of shards) {
      const rows = new Array<Buffer>(versions.length);
      for (const at of [...versions.keys()].sort((a, b) => versions[a] - versions[b]))
        rows[at] = reader.at(paths.get(segmentOf(versions[at])) as string, lineInSegment(versions[at]));
      for (const ids of rows) {
        output.write(ids);
        output.write(end);
        lengths.push(ids.length / DTYPES[dtype].bytes + 1);
      }
      await setImmediate();
    }
  }).finally(() => reader.close());
  const idx = await writeHashed(shardPath(layout, key, 'idx'), (output) => writeIndex(output, dtype, lengths));

  await writeCached(shardPath(layout, key), {
    files: [
      { format: 'bin', ...bin },
      { format: 'idx', ...idx },
    ],
    documents: lengths.length,
    tokens: bin.bytes / DTYPES[dtype].bytes,
  } satisfies TokensSummary);
};
