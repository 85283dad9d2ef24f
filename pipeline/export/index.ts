import { keepOnly, writeAtomic } from '../corpus/files/atomic.ts';
import { readChunks } from '../corpus/files/lines.ts';
import { Table } from '../corpus/files/table.ts';
import { keptRows } from '../corpus/records/candidates.ts';
import type { Manifest } from '../corpus/records/manifest.ts';
import type { Run } from '../corpus/run/context.ts';
import { FORMAT_VERSION, VERSION } from '../corpus/version.ts';
import { storedPart } from '../options/resolve.ts';
import { datasetCard } from './card.ts';
import { shardRecords, shardsFolder } from './shard-unit.ts';
import { buildShards } from './shards.ts';
import { type Statistics, sumStatistics } from './statistics.ts';
import { swapIn } from './swap.ts';

/** What the earlier stages counted. */
export type Funnel = Omit<Manifest['counts'], 'exported' | 'words'>;

export interface ExportResult {
  documents: number;
  /** False if the shards were left as they were. */
  rewritten: boolean;
}

function mentionOptOuts(run: Run, { opted_out_of: { train = 0, rag = 0 } }: Statistics): void {
  if (run.options.purpose !== null || train + rag === 0) return;
  const message = `${train} exported documents opt out of AI training, and ${rag} of retrieval. --purpose train or --purpose rag drops them.`;
  run.emit({ type: 'notice', message });
}

export function describeSettings({ options }: Run): Pick<Manifest, 'generator' | 'options' | 'sites' | 'plugins'> {
  return {
    generator: `corpusmill ${VERSION}`,
    options: storedPart(options),
    sites: options.sites.map(({ url, options: own }) => ({ url, options: own })),
    plugins: options.plugins.map(({ name, version, sha256 }) => ({ name, version, sha256 })),
  };
}

/** Builds the export beside the old one and swaps it in. Shards that would come out the same are not written. */
export async function exportCorpus(run: Run, funnel: Funnel): Promise<ExportResult> {
  const { layout } = run;
  const shards = await buildShards(run, Table.read(layout.candidates), keptRows(layout));
  const files = shards.flatMap((shard) => shard.files);
  const statistics = sumStatistics(shards.map((shard) => shard.summary.statistics));
  const { generator, ...settings } = describeSettings(run);
  const manifest: Manifest = {
    format: FORMAT_VERSION,
    generator,
    counts: {
      urls: funnel.urls,
      fetched: funnel.fetched,
      exported: statistics.documents,
      words: statistics.words,
      dropped: funnel.dropped,
    },
    ...settings,
    files: files.map(({ path: _, ...file }) => file),
  };

  const texts = {
    'README.md': datasetCard(manifest, statistics),
    'manifest.json': `${JSON.stringify(manifest, null, 2)}\n`,
  };
  const rewritten = await swapIn(layout, files, texts);
  keepOnly(
    shardsFolder(layout),
    shards.flatMap(({ key }) => shardRecords(layout, key)),
  );
  await writeAtomic(layout.dropped, async (output) => {
    for (const path of [layout.filterDrops, layout.dedupDrops])
      for await (const chunk of readChunks(path)) output.write(chunk);
  });
  mentionOptOuts(run, statistics);
  return { documents: statistics.documents, rewritten };
}
