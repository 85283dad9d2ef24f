import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readCached } from '../corpus/files/cache.ts';
import { type Layout, serial } from '../corpus/files/layout.ts';
import type { Table } from '../corpus/files/table.ts';
import { CANDIDATE, inFileOrder, selectionsOf } from '../corpus/records/candidates.ts';
import { type ManifestFile, readManifest } from '../corpus/records/manifest.ts';
import { partsOf } from '../corpus/records/parts.ts';
import { eachUnit, type Run } from '../corpus/run/context.ts';
import { unitKey } from '../corpus/run/units.ts';
import { type ShardSummary, shardPath, shardRecords } from './shard-unit.ts';

/** As JSONL. A shard is sorted in memory, and Arrow's offsets end at 2 GiB. */
const SHARD_BYTES = 2 ** 25;

export interface Shard {
  key: string;
  summary: ShardSummary;
  /** Each file, and where it is now: newly built, or in the present export. */
  files: (ManifestFile & { path: string })[];
}

/** An empty corpus has one empty shard. */
function cut(candidates: Table, rows: Uint32Array): Uint32Array[] {
  const shards: Uint32Array[] = [];
  let start = 0;
  let bytes = 0;
  for (const [at, row] of rows.entries()) {
    if (at > start && bytes + candidates.get(row, CANDIDATE.bytes) > SHARD_BYTES) {
      shards.push(rows.subarray(start, at));
      start = at;
      bytes = 0;
    }
    bytes += candidates.get(row, CANDIDATE.bytes);
  }
  return [...shards, rows.subarray(start)];
}

/** Stands for a shard's bytes: which versions it holds, in which order. */
function contentKey(candidates: Table, rows: Uint32Array): string {
  const columns = [CANDIDATE.record, CANDIDATE.digest, CANDIDATE.digest + 1];
  const words = new Uint32Array(rows.length * columns.length);
  let at = 0;
  for (const row of rows.toSorted()) for (const column of columns) words[at++] = candidates.get(row, column);
  return createHash('sha256').update(words).digest('hex');
}

/** The files of the present export that are still there, by checksum. */
function exportedFiles(layout: Layout): Map<string, string> {
  const intact = (readManifest(layout)?.files ?? []).filter(
    ({ name, bytes }) => statSync(join(layout.export, name), { throwIfNoEntry: false })?.size === bytes,
  );
  return new Map(intact.map(({ name, sha256 }) => [sha256, join(layout.export, name)]));
}

/** Cuts the kept documents into shards, and writes those that are neither built nor exported yet. */
export async function buildShards(run: Run, candidates: Table, kept: Uint32Array): Promise<Shard[]> {
  const { layout } = run;
  const formats = run.options.format;
  const parts = partsOf(layout, run.options);
  const exported = exportedFiles(layout);
  const plans = cut(candidates, inFileOrder(candidates, kept)).map((rows, index) => ({
    rows,
    index,
    key: unitKey(formats, contentKey(candidates, rows)),
  }));

  const locate = ({ key, index }: (typeof plans)[number]): Shard => {
    const summary = readCached<ShardSummary>(shardPath(layout, key, 'json'));
    const files = summary.files.map(({ format, bytes, sha256 }) => {
      const file = {
        name: `documents-${serial(index)}.${format}`,
        format,
        documents: summary.statistics.documents,
        bytes,
        sha256,
      };
      return { ...file, path: exported.get(sha256) ?? shardPath(layout, key, format) };
    });
    return { key, summary, files };
  };
  const due = plans.filter(
    (plan) =>
      !shardRecords(layout, plan.key).every(existsSync) || !locate(plan).files.every(({ path }) => existsSync(path)),
  );
  await eachUnit(run, 'export', due, ({ key, rows }) =>
    run.executor.run('shard', { key, formats, selections: [...selectionsOf(candidates, rows, parts)] }),
  );
  return plans.map(locate);
}
