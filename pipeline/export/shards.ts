import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import type { Log } from '../catalog/log.ts';
import { AS_RANKED } from '../catalog/pages.ts';
import { readCached, stepKey } from '../corpus/files/cache.ts';
import { type Layout, serial } from '../corpus/files/layout.ts';
import { filesOf, readManifest } from '../corpus/records/manifest.ts';
import { segmentOf } from '../corpus/records/parts.ts';
import { eachUnit } from '../corpus/run/context.ts';
import { type ShardFile, shardPath } from './shard-files.ts';
import type { ShardInput, ShardSummary } from './shard-unit.ts';
import { IN_SPAN, type Span, spansOf } from './spans.ts';
import { WRITERS } from './writers/index.ts';

/** So many are searched for repeated passages, which is enough for a notice. */
const PROBED_SHARDS = 4;
const STEMS: Record<Log, string> = { documents: 'documents', chunks: 'chunks/chunks' };

export interface Shard extends ShardSummary {
  key: string;
  /** Each file, and where it is now: newly built, or in the present export. */
  files: (ShardFile & { name: string; path: string })[];
}

/** The files of the present export that are still there, by checksum. */
function exportedFiles(layout: Layout): Map<string, string> {
  const intact = filesOf(readManifest(layout)).filter(
    ({ name, bytes }) => statSync(join(layout.export, name), { throwIfNoEntry: false })?.size === bytes,
  );
  return new Map(intact.map(({ name, sha256 }) => [sha256, join(layout.export, name)]));
}

/** A shard's documents in dedup's order. Chunks come from their current versions. */
function picksOf(catalog: Catalog, { start, end }: Span, log: Log): ShardInput['picks'] {
  const picks = `select json_group_array(json_array(${log === 'documents' ? 'cited, overlay' : 'current, source'})) from (
    select cited, current, overlay, source from documents_log as log where ${IN_SPAN} order by ${AS_RANKED})`;
  return JSON.parse(catalog.value(picks, start, end) as string);
}

/** Writes the shards that are neither built nor exported yet. Each shard of documents has one with their chunks. */
export async function buildShards(run: CatalogRun): Promise<Record<Log, Shard[]>> {
  const { layout, catalog, options } = run;
  const formats = options.format.flatMap((format) => WRITERS.find(({ name }) => name === format)?.name ?? []);
  const spans = formats.length > 0 ? spansOf(catalog) : [];
  const exported = exportedFiles(layout);

  const build = async (log: Log): Promise<Shard[]> => {
    const fields = log === 'documents' ? options.fields : [];
    const keys = spans.map(({ contents }) => stepKey('shards', log, formats, fields, contents[log]));
    const locate = (key: string, index: number): Shard => {
      const summary = readCached<ShardSummary>(shardPath(layout, key));
      const files = summary.files.map((file) => ({
        name: `${STEMS[log]}-${serial(index)}.${file.format}`,
        ...file,
        path: exported.get(file.sha256) ?? shardPath(layout, key, file.format),
      }));
      return { ...summary, key, files };
    };
    const due = [...keys.entries()].filter(
      ([index, key]) =>
        !existsSync(shardPath(layout, key)) || !locate(key, index).files.every(({ path }) => existsSync(path)),
    );
    await eachUnit(run, 'export', due, ([index, key]) => {
      const picks = picksOf(catalog, spans[index], log);
      const segments = new Set(picks.map(([version]) => segmentOf(version)));
      const parts = catalog.parts().filter(({ segment }) => segments.has(segment));
      const probes = index % Math.ceil(spans.length / PROBED_SHARDS) === 0;
      return run.executor.run('shard', { log, key, formats, fields, parts, picks, probes } satisfies ShardInput);
    });
    return keys.map(locate);
  };
  return { documents: await build('documents'), chunks: options.chunk === null ? [] : await build('chunks') };
}
