import type { CatalogRun } from '../catalog/catalog.ts';
import type { Log } from '../catalog/log.ts';
import { funnelOf } from '../catalog/pages.ts';
import { counted } from '../corpus/counted.ts';
import { sweep } from '../corpus/files/atomic.ts';
import { cachePath } from '../corpus/files/cache.ts';
import type { Manifest, ManifestFile } from '../corpus/records/manifest.ts';
import { jsonWithoutCredentials } from '../corpus/records/redact.ts';
import type { Run } from '../corpus/run/context.ts';
import { FORMAT_VERSION, VERSION } from '../corpus/version.ts';
import { dedupMode } from '../options/dedup-mode.ts';
import { storedPart } from '../options/resolve.ts';
import { datasetCard } from './card.ts';
import { filtersOf, inputsOf } from './recipe.ts';
import { buildShards, type Shard } from './shards.ts';
import type { Sink } from './sink.ts';
import { type Statistics, statisticsOf } from './statistics.ts';
import { swapIn } from './swap.ts';

const NOTABLE_REPEATS = 0.02;

function mentionOptOuts({ options, emit }: Run, { opted_out_of, opt_outs_unknown: unknown }: Statistics): void {
  const { train = 0, rag = 0 } = opted_out_of;
  if (options.purpose === 'train' && unknown > 0) {
    const message = `--purpose could not judge ${counted(unknown, 'ingested document')}: no row and no captured robots.txt says whether they opt out.`;
    emit({ type: 'notice', code: 'opt-outs', message });
  }
  if (options.purpose !== null || train + rag === 0) return;
  const message = `${train} exported documents opt out of AI training, and ${rag} of retrieval. --purpose train or --purpose rag drops them.`;
  emit({ type: 'notice', code: 'opt-outs', message });
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function mentionRepeats({ options, emit }: Run, shards: Shard[]): void {
  const probed = shards.filter(({ repeatedShare }) => repeatedShare !== undefined);
  const share =
    sum(probed.map(({ repeatedShare = 0, words = 0 }) => repeatedShare * words)) /
    sum(probed.map(({ words = 0 }) => words));
  if (options.stripRepeats || !(share > NOTABLE_REPEATS)) return;
  const message = `About ${Math.round(share * 100)}% of the text is passages that a host repeats on many pages. --strip-repeats takes them out.`;
  emit({ type: 'notice', code: 'repeats', message });
}

/** A glob may be a whole address. */
const redacted = <T>(options: T): T => JSON.parse(jsonWithoutCredentials(JSON.stringify(options)));

export function describeSettings({ options }: Run): Pick<Manifest, 'generator' | 'options' | 'sites' | 'plugins'> {
  return {
    generator: `corpusmill ${VERSION}`,
    options: redacted(
      storedPart({ ...options, dedup: dedupMode(options), ...(options.keepsShortPages && { minLength: 0 }) }),
    ),
    sites: options.sites.map(({ url, options: own }) => ({ url, options: redacted(own) })),
    plugins: options.plugins.map(({ name, version, sha256 }) => ({ name, version, sha256 })),
  };
}

function listFiles<Unit extends string>(
  shards: Shard[],
  unit: Unit,
): (Omit<ManifestFile, 'documents'> & Record<Unit, number>)[] {
  return shards.flatMap(({ files, rows }) =>
    files.map(({ name, format, bytes, sha256 }) => ({
      name,
      format,
      ...({ [unit]: rows } as Record<Unit, number>),
      bytes,
      sha256,
    })),
  );
}

function manifestOf(run: CatalogRun, statistics: Statistics, shards: Record<Log, Shard[]>): Manifest {
  const { counter, tokenizer, chunk, references } = run.options;
  const { urls, fetched, ...losses } = funnelOf(run.catalog);
  const { generator, ...settings } = describeSettings(run);
  const { documents, words, tokens, chunks, chunk_tokens, opt_outs_unknown } = statistics;
  return {
    format: FORMAT_VERSION,
    generator,
    counts: {
      urls,
      fetched,
      exported: documents,
      words,
      ...(counter && { tokens }),
      ...(chunk && { chunks, chunk_tokens }),
      ...losses,
    },
    ...(opt_outs_unknown > 0 && { opt_outs_unknown }),
    ...settings,
    ...(counter && { tokenizer: { name: tokenizer ?? counter.key, sha256: counter.path ? counter.key : null } }),
    ...(references.length > 0 && {
      references: references.map(({ option, name, sha256 }) => ({ option, name, sha256 })),
    }),
    files: listFiles(shards.documents, 'documents'),
    ...(chunk && { chunk_files: listFiles(shards.chunks, 'chunks') }),
  };
}

/** `export/`: the shards, the manifest and the card. It is built beside the old one and swapped in. */
export const dataset: Sink = {
  name: 'dataset',
  async write(run) {
    const { layout, catalog } = run;
    const shards = await buildShards(run);
    const statistics = statisticsOf(catalog);
    const manifest = manifestOf(run, statistics, shards);
    const texts = {
      'README.md': datasetCard(manifest, statistics, {
        inputs: inputsOf(run.config),
        filters: redacted(filtersOf(run)),
        exemptions: catalog.setting('exemptions') ?? [],
      }),
      'manifest.json': `${JSON.stringify(manifest, null, 2)}\n`,
    };
    const all = [...shards.documents, ...shards.chunks];
    const rewritten = await swapIn(
      layout,
      all.flatMap(({ files }) => files),
      texts,
    );
    // Only the summaries stay. The files are in the export now.
    const keys = new Set(all.map(({ key }) => key));
    sweep(cachePath(layout, 'shards'), (name) => !keys.has(name));
    mentionOptOuts(run, statistics);
    mentionRepeats(run, shards.documents);
    return { exported: statistics.documents, rewritten };
  },
};
