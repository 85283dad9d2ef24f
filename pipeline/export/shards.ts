import { rmSync } from 'node:fs';
import type { CatalogRun } from '../catalog/catalog.ts';
import type { Log } from '../catalog/log.ts';
import { cachePath, stepKey } from '../corpus/files/cache.ts';
import { serial } from '../corpus/files/layout.ts';
import { folderOf } from '../corpus/records/manifest.ts';
import { segmentOf } from '../corpus/records/parts.ts';
import { eachUnit } from '../corpus/run/context.ts';
import type { Built, BuiltFiles } from './built.ts';
import type { ScatterInput } from './scatter.ts';
import type { ShardInput, ShardSummary } from './shard-unit.ts';
import type { Span } from './spans.ts';
import { type ExportFormat, WRITERS } from './writers/index.ts';

/** So many are searched for repeated passages, which is enough for a notice. */
const PROBED_SHARDS = 4;
const STEMS: Record<Log, string> = { documents: 'documents', chunks: 'chunks/chunks' };
/** The log's columns for a shard's `picks`. Chunks come from their current versions. */
const PICKS: Record<Log, string[]> = { documents: ['cited', 'overlay'], chunks: ['current', 'source'] };

export type Shard = Built<ShardSummary>;

export function shardFormats({ options }: CatalogRun): ExportFormat[] {
  return options.format.flatMap((format) => WRITERS.find(({ name }) => name === format)?.name ?? []);
}

/** Unpacks the rows of these spans, and gives the key of the files. See scatter.ts. */
async function scatter(run: CatalogRun, log: Log, due: { key: string; span: Span }[]): Promise<string> {
  const key = stepKey('shuffle', ...due.map((shard) => shard.key));
  const inputs = new Map(
    run.catalog.parts().map((part): [number, ScatterInput] => [part.segment, { log, key, part, versions: [] }]),
  );
  for (const { span } of due) {
    for (const version of span.list<number>(PICKS[log][0]).sort((a, b) => a - b))
      inputs.get(segmentOf(version))?.versions.push(version);
  }
  const needed = [...inputs.values()].filter(({ versions }) => versions.length > 0);
  await eachUnit(run, 'export', needed, (input) => run.executor.run('scatter', input));
  return key;
}

/** Writes the shards that are neither built nor exported yet. Each shard of documents has one with their chunks. */
export async function buildShards(run: CatalogRun, spans: Span[], built: BuiltFiles): Promise<Record<Log, Shard[]>> {
  const { layout, catalog, options } = run;
  const formats = shardFormats(run);

  const build = async (log: Log): Promise<Shard[]> => {
    const fields = log === 'documents' ? options.fields : [];
    const wanted = (formats.length > 0 ? spans : []).map((span, index) => ({
      key: stepKey('shards', log, formats, fields, span.contents[log]),
      split: span.split,
      stem: `${folderOf(span.split)}${STEMS[log]}-${serial(span.number)}`,
      span,
      probes: index % Math.ceil(spans.length / PROBED_SHARDS) === 0,
    }));
    const due = wanted.filter((shard) => built.lacks(shard));
    try {
      // The splits share few members, so with one shard each there is little to save.
      const isSpread = options.shuffle !== null && new Set(due.map(({ split }) => split)).size < due.length;
      const scattered = isSpread ? await scatter(run, log, due) : null;
      await eachUnit(run, 'export', due, ({ key, span, probes }) => {
        const picks = span.list<ShardInput['picks'][number]>(...PICKS[log]);
        const segments = new Set(picks.map(([version]) => segmentOf(version)));
        const parts = scattered ? [] : catalog.parts().filter(({ segment }) => segments.has(segment));
        const input: ShardInput = { log, key, formats, fields, parts, scattered, picks, probes };
        return run.executor.run('shard', input);
      });
    } finally {
      // Also what a killed run has left, which may hold a text that is forgotten or masked by now.
      rmSync(cachePath(layout, 'shuffle'), { recursive: true, force: true, maxRetries: 5 });
    }
    return wanted.map((shard) => built.locate<ShardSummary>(shard));
  };
  return { documents: await build('documents'), chunks: options.chunk === null ? [] : await build('chunks') };
}
