import type { CatalogRun } from '../catalog/catalog.ts';
import type { Log } from '../catalog/log.ts';
import { funnelOf } from '../catalog/pages.ts';
import { counted } from '../corpus/counted.ts';
import { sweep } from '../corpus/files/atomic.ts';
import { cachePath } from '../corpus/files/cache.ts';
import type { Manifest, ManifestFile, TokenFile } from '../corpus/records/manifest.ts';
import { jsonWithoutCredentials } from '../corpus/records/redact.ts';
import type { Run } from '../corpus/run/context.ts';
import { FORMAT_VERSION, VERSION } from '../corpus/version.ts';
import { maskNames } from '../masks/index.ts';
import { optionsInEffect } from '../options/in-effect.ts';
import { BuiltFiles } from './built.ts';
import { datasetCard } from './card.ts';
import { filtersOf, inputsOf } from './recipe.ts';
import { buildShards, type Shard, shardFormats } from './shards.ts';
import type { Sink } from './sink.ts';
import { countSources } from './sources.ts';
import { spansOf } from './spans.ts';
import { shardedSplits, splitSizes } from './splits.ts';
import { type Statistics, statisticsOf } from './statistics.ts';
import { swapIn } from './swap.ts';
import { buildTokens, type TokenFiles } from './tokens/index.ts';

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

export function describeSettings({
  config,
  options,
}: Run): Pick<Manifest, 'generator' | 'options' | 'sites' | 'plugins'> {
  return {
    generator: `corpusmill ${VERSION}`,
    options: redacted(optionsInEffect(config, options)),
    sites: options.sites.map(({ url, options: own }) => ({ url, options: redacted(own) })),
    plugins: options.plugins.map(({ name, version, sha256 }) => ({ name, version, sha256 })),
  };
}

function listFiles<Unit extends string>(
  shards: Shard[],
  unit: Unit,
  isSplit: boolean,
): (Omit<ManifestFile, 'documents'> & Record<Unit, number>)[] {
  return shards.flatMap(({ files, split, rows }) =>
    files.map(({ name, format, bytes, sha256 }) => ({
      name,
      ...(isSplit && { split }),
      format,
      ...({ [unit]: rows } as Record<Unit, number>),
      bytes,
      sha256,
    })),
  );
}

function listTokenFiles(pairs: TokenFiles[]): TokenFile[] {
  return pairs.flatMap(({ files, split, documents, tokens }) =>
    files.map(({ name, format, bytes, sha256 }) => ({ name, split, format, documents, tokens, bytes, sha256 })),
  );
}

type Files = Record<Log, Shard[]> & { tokens: TokenFiles[] };

async function buildFiles(run: CatalogRun): Promise<Files> {
  const hasFiles = shardFormats(run).length > 0 || run.options.format.includes('tokens');
  const spans = hasFiles ? spansOf(run, shardedSplits(splitSizes(run))) : [];
  const built = new BuiltFiles(run.layout);
  return { ...(await buildShards(run, spans, built)), tokens: await buildTokens(run, spans, built) };
}

function manifestOf(run: CatalogRun, statistics: Statistics, shards: Files): Manifest {
  const splits = splitSizes(run);
  const { counter, tokenizer, chunk, references } = run.options;
  const { urls, fetched, ...losses } = funnelOf(run.catalog);
  const masks = maskNames(run.options).toSorted();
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
      ...(masks.length > 0 && { masks: Object.fromEntries(masks.map((name) => [name, statistics.masks[name] ?? 0])) }),
    },
    ...(opt_outs_unknown > 0 && { opt_outs_unknown }),
    sources: countSources(run, statistics),
    ...(run.options.blocklists.length > 0 && { blocklists: run.options.blocklists }),
    ...settings,
    ...(counter && {
      tokenizer: { name: tokenizer ?? counter.key, sha256: counter.path ? counter.key : null, ...counter.format },
    }),
    ...(references.length > 0 && {
      references: references.map(({ option, name, sha256 }) => ({ option, name, sha256 })),
    }),
    ...(splits && { splits }),
    files: listFiles(shards.documents, 'documents', splits !== undefined),
    ...(chunk && { chunk_files: listFiles(shards.chunks, 'chunks', splits !== undefined) }),
    ...(counter?.format && { token_files: listTokenFiles(shards.tokens) }),
  };
}

/** `export/`: the shards, the token files, the manifest and the card. It is built beside the old one and swapped in. */
export const dataset: Sink = {
  name: 'dataset',
  async write(run) {
    const { layout, catalog } = run;
    const shards = await buildFiles(run);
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
    const all = [...shards.documents, ...shards.chunks, ...shards.tokens];
    const rewritten = await swapIn(
      layout,
      all.flatMap(({ files }): { name: string; path: string }[] => files),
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
