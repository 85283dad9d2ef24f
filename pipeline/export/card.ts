import { counted } from '../corpus/counted.ts';
import { CHUNK_COLUMNS } from '../corpus/records/chunk.ts';
import { chosenColumns, sha256 } from '../corpus/records/document.ts';
import type { Exemptions } from '../corpus/records/exemptions.ts';
import type { Columns, FieldType } from '../corpus/records/fields.ts';
import { folderOf, type Manifest, type SourceCounts } from '../corpus/records/manifest.ts';
import { TRAIN } from '../options/training.ts';
import { listSettings } from './list-settings.ts';
import type { Recipe } from './recipe.ts';
import { ranked, type Statistics } from './statistics.ts';
import { WRITERS } from './writers/index.ts';
import type { Writer } from './writers/writer.ts';

const LISTED_ROWS = 25;
const FEATURES: Record<FieldType, string> = {
  string: 'dtype: string',
  'optional string': 'dtype: string',
  integer: 'dtype: int32',
  'optional integer': 'dtype: int32',
  'optional number': 'dtype: float64',
  strings: 'sequence: string',
};

/** Hosts, licences and phrases come from outside, so they are set as code, which Markdown leaves alone. */
function code(text: string): string {
  return `\`${text.replace(/[`|\p{Cc}\s]+/gu, ' ')}\``;
}

const literal = (text: string): string => code(text.slice(0, 200));

/** Nothing is cut short here: whoever reports a score must know all that was not searched for. */
function exemptionsSection(all: Exemptions[]): string[] {
  if (all.length === 0) return [];
  const lines = all.flatMap(({ benchmark, stockPhrases, tooShort, unread }) =>
    [
      ...stockPhrases.map((phrase) => `the stock phrase ${code(phrase)}`),
      ...(tooShort.length > 0
        ? [`questions that are too short, or all stock, in ${tooShort.map(code).join(', ')}`]
        : []),
      ...(unread > 0 ? [`${counted(unread, 'place')} that could not be read`] : []),
    ].map((what) => `- ${code(benchmark)}: ${what}`),
  );
  const body = lines.length > 0 ? ['No document was dropped for these alone:', '', ...lines] : ['None.'];
  return ['## Exemptions from decontamination', '', ...body, ''];
}

function section(title: string, heading: string, counts: Record<string, number>, unit = 'Documents'): string[] {
  const rows = ranked(counts);
  if (rows.length === 0) return [];
  const rest = rows.slice(LISTED_ROWS).reduce((total, [, count]) => total + count, 0);
  const lines = rows.slice(0, LISTED_ROWS).map(([name, count]) => `| ${literal(name)} | ${count} |`);
  if (rest > 0) lines.push(`| ${rows.length - LISTED_ROWS} others | ${rest} |`);
  return [`## ${title}`, '', `| ${heading} | ${unit} |`, '|---|--:|', ...lines, ''];
}

/** What each source gave, and why the rest of it was dropped. */
function sourcesSection({ sources = [], counts, tokenizer }: Manifest): string[] {
  const unit = tokenizer ? 'tokens' : 'words';
  const row = (name: string, own: SourceCounts[]): string => {
    const total = (field: 'documents' | typeof unit): number =>
      own.reduce((sum, source) => sum + (source[field] ?? 0), 0);
    const dropped: Record<string, number> = {};
    for (const [reason, count] of own.flatMap((source) => Object.entries(source.dropped)))
      dropped[reason] = (dropped[reason] ?? 0) + count;
    const share = ((100 * total(unit)) / (counts[unit] || 1)).toFixed(1);
    const drops = ranked(dropped).map(([reason, count]) => `${count} ${reason}`);
    return `| ${name} | ${total('documents')} | ${total(unit)} | ${share}% | ${drops.join(', ') || 0} |`;
  };
  const rest = sources.slice(LISTED_ROWS);
  return [
    '## Sources',
    '',
    `| Source | Documents | ${tokenizer ? 'Tokens' : 'Words'} | Share | Dropped |`,
    '|---|--:|--:|--:|---|',
    ...sources.slice(0, LISTED_ROWS).map((source) => row(literal(source.name), [source])),
    ...(rest.length > 0 ? [row(`${rest.length} others`, rest)] : []),
    '',
  ];
}

function listed(names: string[]): string {
  const rest = names.length - LISTED_ROWS;
  return names.slice(0, LISTED_ROWS).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

function sizeCategory(documents: number): string {
  const steps = ['1K', '10K', '100K', '1M', '10M', '100M', '1B'];
  const step = Math.floor(Math.log10(Math.max(1, documents))) - 3;
  return step < 0 ? 'n<1K' : `${steps[step]}<n<${steps[step + 1]}`;
}

/** Hugging Face's front matter. With the features declared, a column that is null throughout still has its type. */
function frontMatter({ files, chunk_files, counts, options, splits = {} }: Manifest, statistics: Statistics): string[] {
  // `datasets` loads no split at all if one of them has no rows.
  const filled = Object.keys(splits).filter((split) => splits[split].documents > 0);
  const present: Writer[] = WRITERS.filter(({ name }) => files.some((file) => file.format === name));
  const format = (present.findLast(({ hasSchema }) => hasSchema) ?? present[0])?.name;
  const columns = chosenColumns(options.fields ?? []);
  const languages = ranked(statistics.languages)
    .map(([code]) => code)
    .filter((code) => code !== 'unknown');
  const config = (name: string, stem: string, own: { sha256: string }[]): string[] => [
    `- config_name: ${name}`,
    // `load_dataset` keys its cache on this front matter and not on the files, so it must change when they do.
    `  description: "Shards ${sha256(own.map((file) => file.sha256).join()).slice(0, 16)}"`,
    '  data_files:',
    ...(filled.length > 0 ? filled : [TRAIN]).flatMap((split) => [
      `  - split: ${split === TRAIN ? split : JSON.stringify(split)}`,
      `    path: "${folderOf(split)}${stem}-*.${format}"`,
    ]),
  ];
  const features = (columns: Columns): string[] => [
    '  features:',
    ...columns.flatMap(([name, type]) => [`  - name: ${name}`, `    ${FEATURES[type]}`]),
  ];
  const layout = [
    'configs:',
    ...config('default', 'documents', files),
    ...(chunk_files ? config('chunks', 'chunks/chunks', chunk_files) : []),
    'dataset_info:',
    ...(chunk_files
      ? ['- config_name: default', ...features(columns), '- config_name: chunks', ...features(CHUNK_COLUMNS)]
      : features(columns)),
  ];
  return [
    '---',
    // JSON is YAML, and its quotes keep Norwegian ("no") from being read as false.
    `language: ${JSON.stringify(languages)}`,
    'license: other',
    `size_categories: ["${sizeCategory(counts.exported)}"]`,
    'tags: ["corpusmill"]',
    ...(format ? layout : []),
    '---',
    '',
  ];
}

function splitsSection({ splits, tokenizer, token_files }: Manifest): string[] {
  const rows = Object.entries(splits ?? {}).map(
    ([name, { documents, tokens }]) => `| ${literal(name)} | ${documents} | ${tokens ?? 'not counted'} |`,
  );
  return [
    ...(splits ? ['## Splits', '', '| Split | Documents | Tokens |', '|---|--:|--:|', ...rows, ''] : []),
    ...(token_files?.length
      ? [
          `\`tokens/\` holds the texts in Megatron's indexed format, as ${tokenizer?.dtype}, with the id ${tokenizer?.end_of_text} after each.`,
          '',
        ]
      : []),
  ];
}

/** `export/README.md`. */
export function datasetCard(
  manifest: Manifest,
  statistics: Statistics,
  { inputs, filters, exemptions }: Recipe,
): string {
  const { counts, generator, tokenizer, references = [] } = manifest;
  const [first, last] = [statistics.first_fetched_at, statistics.last_fetched_at].map((time) => time?.slice(0, 10));
  const dates = first ? `, fetched ${first === last ? `on ${first}` : `from ${first} to ${last}`}` : '';
  const unknown = manifest.opt_outs_unknown;
  const settings = listSettings(manifest).map(([name, value]) => `| ${literal(name)} | ${literal(value || 'none')} |`);
  return [
    ...frontMatter(manifest, statistics),
    '# Text corpus',
    '',
    `${counts.exported} documents of ${counts.words} words${dates}. Made with ${generator} from ${counts.urls} URLs.`,
    ...(tokenizer
      ? [`Their text has ${counts.tokens} tokens, by ${literal(tokenizer.name)}.`]
      : ['Their tokens were not counted: `--tokenizer` does that.']),
    ...(manifest.chunk_files?.length
      ? [`\`chunks/\` holds them as ${counts.chunks} chunks of ${counts.chunk_tokens} tokens.`]
      : []),
    '`manifest.json` lists the files and their checksums.',
    '',
    'Each document stays under the terms of its source. `license` is what a page declares, and `unknown` grants nothing.',
    '',
    ...sourcesSection(manifest),
    ...(inputs.length > 0 ? [`Ingested from ${listed(inputs.map(literal))}.`, ''] : []),
    // Hosts that are sources are listed already.
    ...(Object.keys(statistics.hosts).every((host) => Object.hasOwn(statistics.sources, host))
      ? []
      : section('Hosts', 'Host', statistics.hosts)),
    ...splitsSection(manifest),
    ...section('Languages', 'Language', statistics.languages),
    ...section('Licences', 'Licence', statistics.licenses),
    ...section('AI opt-outs among these documents', 'Opt-out', statistics.opt_outs),
    ...(unknown
      ? [
          `Opt-outs are unknown for ${unknown} of the ${counts.exported} documents: they were ingested without any, and without their sites' robots.txt.`,
          '',
        ]
      : []),
    ...section('Quality flags', 'Flag', statistics.quality_flags),
    ...section('Masks', 'Kind', counts.masks ?? {}, 'Places in the texts'),
    '## Filters',
    '',
    '| Filter | Documents dropped |',
    '|---|--:|',
    ...filters.map(([name, dropped]) => `| ${literal(name)} | ${dropped} |`),
    '',
    ...(references.length > 0 ? ['`manifest.json` has the checksums of the references and benchmarks.', ''] : []),
    ...exemptionsSection(exemptions),
    ...section('Dropped', 'Reason', counts.dropped, 'URLs'),
    '## Options',
    '',
    '| Option | Value |',
    '|---|---|',
    ...settings,
    '',
  ].join('\n');
}
