import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readCached } from '../corpus/files/cache.ts';
import { type Layout, serial } from '../corpus/files/layout.ts';
import type { Table } from '../corpus/files/table.ts';
import { CANDIDATE, selectionsOf } from '../corpus/records/candidates.ts';
import { filesOf, readManifest } from '../corpus/records/manifest.ts';
import { partsOf } from '../corpus/records/parts.ts';
import { eachUnit, type Run } from '../corpus/run/context.ts';
import { unitKey } from '../corpus/run/units.ts';
import type { Place } from './chunks/cut-unit.ts';
import { chunkKey, chunkSettings, cutKept } from './chunks/packs.ts';
import type { ChunkShardSummary } from './chunks/shard-unit.ts';
import { type ShardFile, shardPath } from './shard-files.ts';
import type { ShardSummary } from './shard-unit.ts';

/** As JSONL. A shard is sorted in memory, and Arrow's offsets end at 2 GiB. */
const SHARD_BYTES = { least: 24 * 2 ** 20, most: 32 * 2 ** 20 };

/** So many are searched for repeated passages, which is enough for a notice. */
const PROBED_SHARDS = 4;

export interface Shard<Summary> {
  summary: Summary;
  /** Each file, and where it is now: newly built, or in the present export. */
  files: (ShardFile & { name: string; path: string })[];
  /** What stays of it in the cache once its files are in the export. */
  records: string[];
}

interface Plan {
  key: string;
  records: string[];
  write(): Promise<unknown>;
}

/**
 * Cuts rows that are in file order into shards. An empty corpus has one empty shard. A shard ends before the lowest id
 * in its last stretch, and not where it is full: else one new or lost document would move the ends of all later shards.
 */
export function cutShards(candidates: Table, rows: Uint32Array): Uint32Array[] {
  const shards: Uint32Array[] = [];
  let [start, bytes] = [0, 0];
  let end = { at: 0, id: Number.POSITIVE_INFINITY };
  for (let at = 0; at < rows.length; at++) {
    const own = candidates.get(rows[at], CANDIDATE.bytes);
    const id = candidates.get(rows[at], CANDIDATE.id);
    const isFull = at > start && bytes + own > SHARD_BYTES.most;
    if ((isFull || bytes >= SHARD_BYTES.least) && id < end.id) end = { at, id };
    bytes += own;
    if (!isFull) continue;
    shards.push(rows.subarray(start, end.at));
    [start, bytes, at] = [end.at, 0, end.at - 1];
    end = { at: 0, id: Number.POSITIVE_INFINITY };
  }
  return [...shards, rows.subarray(start)];
}

/** Stands for a shard's bytes: which versions it holds, in which order. */
function contentKey(candidates: Table, rows: Uint32Array, columns: number[]): string {
  const words = new Uint32Array(rows.length * columns.length);
  let at = 0;
  for (const row of rows.toSorted()) for (const column of columns) words[at++] = candidates.get(row, column);
  return createHash('sha256').update(words).digest('hex');
}

/** The files of the present export that are still there, by checksum. */
function exportedFiles(layout: Layout): Map<string, string> {
  const intact = filesOf(readManifest(layout)).filter(
    ({ name, bytes }) => statSync(join(layout.export, name), { throwIfNoEntry: false })?.size === bytes,
  );
  return new Map(intact.map(({ name, sha256 }) => [sha256, join(layout.export, name)]));
}

/** Writes the shards that are neither built nor exported yet. `stem` is what their names start with. */
async function build<Summary extends { files: ShardFile[] }>(
  run: Run,
  stem: string,
  plans: Plan[],
): Promise<Shard<Summary>[]> {
  const { layout } = run;
  const exported = exportedFiles(layout);
  const locate = ({ key, records }: Plan, index: number): Shard<Summary> => {
    const summary = readCached<Summary>(shardPath(layout, key, 'json'));
    const files = summary.files.map((file) => ({
      name: `${stem}-${serial(index)}.${file.format}`,
      ...file,
      path: exported.get(file.sha256) ?? shardPath(layout, key, file.format),
    }));
    return { summary, files, records };
  };
  const due = plans.filter(
    (plan, index) =>
      !plan.records.every(existsSync) || !locate(plan, index).files.every(({ path }) => existsSync(path)),
  );
  await eachUnit(run, 'export', due, (plan) => plan.write());
  return plans.map(locate);
}

export function documentShards(run: Run, candidates: Table, shards: Uint32Array[]): Promise<Shard<ShardSummary>[]> {
  const { layout, executor } = run;
  const formats = run.options.format;
  const parts = partsOf(layout, run.options);
  const plans = shards.map((rows, index): Plan => {
    const probes = index % Math.ceil(shards.length / PROBED_SHARDS) === 0;
    const key = unitKey(
      formats,
      contentKey(candidates, rows, [CANDIDATE.record, CANDIDATE.digest, CANDIDATE.digest + 1]),
    );
    return {
      key,
      records: [shardPath(layout, key, 'samples'), shardPath(layout, key, 'json')],
      write: () =>
        executor.run('shard', { key, formats, probes, selections: [...selectionsOf(candidates, rows, parts)] }),
    };
  });
  return build(run, 'documents', plans);
}

/** For each shard of documents, one with their chunks. None without `--chunk`. */
export async function chunkShards(
  run: Run,
  candidates: Table,
  kept: Uint32Array,
  shards: Uint32Array[],
): Promise<Shard<ChunkShardSummary>[]> {
  const packs = await cutKept(run, candidates, kept);
  if (!packs) return [];
  const formats = run.options.format;
  const plans = shards.map((rows): Plan => {
    const content = contentKey(candidates, rows, [CANDIDATE.chunkKey, CANDIDATE.chunkKey + 1]);
    const key = `chunks-${unitKey(formats, chunkSettings(run), content)}`;
    const places = (): Place[] => Array.from(rows.toSorted(), (row) => packs.find(chunkKey(candidates, row)) as Place);
    return {
      key,
      records: [shardPath(run.layout, key, 'json')],
      write: () => run.executor.run('chunk-shard', { key, formats, places: places() }),
    };
  });
  return build(run, 'chunks/chunks', plans);
}
