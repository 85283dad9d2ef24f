import * as z from 'zod';
import type { Document } from '../corpus/records/document.ts';
import { FIELDS } from '../corpus/records/document.ts';
import { REASON_NAMES } from '../corpus/records/reasons.ts';
import { STAGES } from '../corpus/run/events.ts';
import { VERSION } from '../corpus/version.ts';
import { FILTER_OPTIONS } from './filters.ts';
import { SCORE_OPTIONS } from './scores.ts';
import { TRAINING_OPTIONS } from './training.ts';
import {
  amount,
  choice,
  count,
  globs,
  list,
  number,
  option,
  optional,
  path,
  repeated,
  text,
  toggle,
  type ValuesOf,
} from './types.ts';
import {
  column,
  database,
  encoding,
  endpoint,
  header,
  hostname,
  ocrLanguages,
  port,
  proxy,
  range,
  seconds,
  selector,
  selectors,
  table,
  tokenizer,
} from './value-types.ts';

/** The HTML extractors, in the order of the default chain. */
export const EXTRACTOR_NAMES = ['blocks', 'readability', 'rules'] as const;
export type ExtractorName = (typeof EXTRACTOR_NAMES)[number];

export const EXPORT_FORMATS = ['jsonl', 'arrow', 'parquet', 'jsonl.gz'] as const;

/** Fewer would not hold a fence with a character in it. */
export const CHUNK_TOKENS = { least: 16, most: 1_000_000 };

const MASKS = ['email', 'ip', 'phone', 'iban', 'card', 'secrets'] as const;

/** Every option of every command, once. The command line, the library, config files and `corpus.json` all go by this. */
export const OPTIONS = {
  seeds: option('seeds', 'command', repeated(path), [], {
    placeholder: 'FILE',
    help: 'A list or CSV of URLs, remembered and read again on later runs; - is standard input',
  }),
  config: option('config', 'stored', optional(path), null, {
    placeholder: 'FILE',
    help: 'A YAML file of options and of sites with settings of their own, read again on each run',
  }),

  depth: option('scope', 'stored', count(0), 2, {
    placeholder: 'N',
    help: 'Link hops from a seed; 0 is the seeds alone',
  }),
  scope: option('scope', 'stored', choice(['host', 'domain', 'prefix']), 'host', {
    placeholder: 'host|domain|prefix',
    help: "The seeds' exact hostnames; their subdomains too; or only what is under a seed's folder",
  }),
  prune: option('scope', 'stored', globs, [], { placeholder: 'GLOB', help: 'Never fetch these URLs' }),
  alwaysFollow: option('scope', 'stored', globs, [], {
    placeholder: 'GLOB',
    help: 'Never take these URLs for a trap or an action',
  }),
  sitemaps: option('scope', 'stored', toggle, false, {
    help: "Also take URLs from each host's sitemaps, feeds and llms.txt",
  }),

  rate: option('network', 'stored', number('a number above 0', z.number().positive()), 2, {
    placeholder: 'N',
    help: 'Requests a second for each host; a slower Crawl-delay wins',
  }),
  concurrency: option('network', 'stored', count(1), 32, {
    placeholder: 'N',
    help: 'Requests in flight over all hosts',
  }),
  fast: option('network', 'run', toggle, false, {
    help: 'For your own sites: no pacing, several requests in flight on a host',
  }),
  timeout: option('network', 'stored', seconds, 30, { placeholder: 'SECONDS', help: 'Time limit for each request' }),
  retries: option('network', 'stored', count(0), 2, { placeholder: 'N', help: 'Further tries of a failed request' }),
  userAgent: option(
    'network',
    'stored',
    text('printable ASCII', (value) => /^[\x20-\x7e]+$/.test(value)),
    `corpusmill/${VERSION}`,
    {
      placeholder: 'TEXT',
      help: 'The User-Agent header; its product name chooses the robots.txt group',
    },
  ),
  header: option('network', 'access', repeated(header), [], {
    placeholder: "'[HOST=]K: V'",
    environment: 'CORPUSMILL_HEADERS',
    isSecret: true,
    help: 'A header for one origin, which must be named if the seeds have several',
  }),
  cookies: option('network', 'access', optional(path), null, {
    placeholder: 'FILE',
    help: 'A login, as a Netscape cookies.txt from a browser or curl',
  }),
  allowNet: option('network', 'access', list(range), [], {
    placeholder: 'CIDR',
    help: 'Let the address guard dial this non-public range',
  }),
  proxy: option('network', 'access', optional(proxy), null, {
    placeholder: 'URL',
    isSecret: true,
    help: 'An outgoing HTTP proxy',
  }),

  render: option('render', 'stored', globs, [], {
    placeholder: 'auto|GLOB',
    help: 'Load in Chromium the pages that need JavaScript, or all that match',
  }),
  waitFor: option('render', 'stored', optional(selector), null, {
    placeholder: 'CSS',
    help: 'A rendered page is done only when this matches',
  }),
  browser: option('render', 'run', optional(text('the path of Chromium or Chrome')), null, {
    placeholder: 'PATH',
    environment: 'CORPUSMILL_BROWSER',
    help: 'The Chromium or Chrome to render with, if not the one on PATH',
  }),

  maxPages: option('budget', 'run', count(0), 0, {
    placeholder: 'N',
    help: 'Fetch at most this many pages in this run; 0 is no cap',
  }),
  maxTime: option('budget', 'run', amount, 0, {
    placeholder: 'MINUTES',
    help: 'Stop fetching after this long; 0 is no cap',
  }),

  staleDays: option('schedule', 'run', amount, 30, {
    placeholder: 'N',
    environment: 'CRAWLER_RECRAWL_INTERVAL_DAYS',
    help: 'Fetch a page again after this many days',
  }),
  retryDays: option('schedule', 'run', amount, 7, {
    placeholder: 'N',
    environment: 'CRAWLER_RETRY_FAILED_DAYS',
    help: 'Try a failed page again after this many days',
  }),
  refresh: option('refresh', 'stored', globs, [], { placeholder: 'GLOB', help: 'Pages that are due on every recrawl' }),

  domain: option('check', 'run', optional(hostname), null, {
    placeholder: 'HOST',
    help: 'Check only pages of this host',
  }),
  limit: option('check', 'run', count(0), 100, {
    placeholder: 'N',
    help: 'Check at most this many pages; 0 is no cap',
  }),

  maxBytes: option(
    'size',
    'stored',
    number(
      'a number of bytes from 1 to 268435456',
      z
        .number()
        .int()
        .min(1)
        .max(2 ** 28),
    ),
    2 ** 25,
    {
      placeholder: 'N',
      help: 'The largest page, after decompression',
    },
  ),
  source: option(
    'sources',
    'stored',
    optional(text('a name of up to 100 characters', (value) => /^\P{Cc}{1,100}$/u.test(value))),
    null,
    {
      placeholder: 'NAME',
      help: "Name this command's seeds or paths. Their chunks carry the name, and search filters by it",
    },
  ),
  encoding: option('sources', 'stored', optional(encoding), null, {
    placeholder: 'LABEL',
    help: "The encoding of those text files and tables of this command's paths that would be refused without it",
  }),
  allowMassDelete: option('sources', 'run', toggle, false, {
    help: 'Let this run delete or blank the documents that the gate would withhold',
  }),

  keepVersions: option('stages', 'stored', optional(count(0)), null, {
    placeholder: 'N',
    help: 'How many superseded versions of a page stay when a night compacts; without it, all whose text differed',
  }),
  strict: option('stages', 'run', toggle, false, {
    help: 'Also exit 1 for a notice that needs a person, such as a host that is down',
  }),

  extractors: option('extract', 'stored', list(choice(EXTRACTOR_NAMES), 1), [...EXTRACTOR_NAMES], {
    placeholder: 'LIST',
    help: 'The chain of HTML extractors, in order',
  }),
  select: option('extract', 'stored', selectors, [], {
    placeholder: "'[HOST=]CSS'",
    help: 'Take the content from the elements that match, on one host or on all',
  }),
  remove: option('extract', 'stored', selectors, [], {
    placeholder: "'[HOST=]CSS'",
    help: 'Leave out the elements that match, on one host or on all',
  }),
  ocr: option('extract', 'stored', ocrLanguages, [], {
    placeholder: 'LIST',
    help: 'Read scanned pages and image files with Tesseract, in these languages, such as eng,deu',
  }),
  sourceCode: option('extract', 'stored', toggle, false, {
    help: 'Also read local source files, each as one listing',
  }),
  maskPii: option('extract', 'stored', toggle, false, { help: 'Mask e-mail addresses and public IP addresses' }),
  mask: option('extract', 'stored', list(choice(MASKS)), [], {
    placeholder: 'LIST',
    help: `Mask these, of ${MASKS.join(', ')}; --mask-pii is the first two. It adds to the stored ones`,
  }),
  links: option('extract', 'stored', choice(['keep', 'text']), 'keep', {
    placeholder: 'keep|text',
    help: 'With text, the Markdown has no addresses of links and images',
  }),

  chunk: option(
    'chunks',
    'stored',
    optional(
      number(
        `a whole number of tokens from ${CHUNK_TOKENS.least} to ${CHUNK_TOKENS.most}`,
        z.number().int().min(CHUNK_TOKENS.least).max(CHUNK_TOKENS.most),
      ),
    ),
    null,
    {
      placeholder: 'N',
      help: 'Also give chunks of at most N tokens, each with the address to cite',
    },
  ),
  chunkOverlap: option('chunks', 'stored', count(0), 0, {
    placeholder: 'N',
    help: 'Within a section, a chunk repeats up to N tokens of the one before; half of --chunk at most',
  }),
  tokenizer: option('chunks', 'stored', optional(tokenizer), null, {
    placeholder: 'NAME|FILE',
    help: 'Count tokens with o200k_base, cl100k_base or a tokenizer.json; --chunk alone takes the first',
  }),

  embed: option('embed', 'access', optional(endpoint), null, {
    placeholder: 'URL',
    environment: 'CORPUSMILL_EMBED_URL',
    isSecret: true,
    help: 'Embed new chunks at this OpenAI-compatible base address, with the key in CORPUSMILL_EMBED_KEY',
  }),
  embedModel: option('embed', 'stored', optional(text('the name of a model')), null, {
    placeholder: 'NAME',
    help: 'The model to embed with. Another one starts anew',
  }),

  stripRepeats: option('stages', 'stored', toggle, false, {
    help: 'Take the passages that a host repeats as boilerplate out of all its pages',
  }),
  ...FILTER_OPTIONS,
  ...SCORE_OPTIONS,
  purpose: option('stages', 'stored', optional(choice(['train', 'rag'])), null, {
    placeholder: 'train|rag',
    help: 'Drop documents whose site opts out of this use, and choose the defaults that suit it',
  }),
  dedup: option('stages', 'stored', optional(choice(['off', 'exact', 'safe', 'near'])), null, {
    placeholder: 'off|exact|safe|near',
    help: 'Which copies go; safe unless --purpose rag makes it exact, or --purpose train near',
  }),
  threshold: option('stages', 'stored', number('a number from 0.3 to 1', z.number().min(0.3).max(1)), 0.8, {
    placeholder: 'J',
    help: 'Jaccard similarity of 5-word shingles at which a document is a near-duplicate, from 0.3 to 1',
  }),
  against: option('stages', 'stored', repeated(path), [], {
    placeholder: 'PATH',
    help: 'Drop copies of the documents in this other corpus or data set. It adds to the stored ones',
  }),
  decontaminate: option('stages', 'stored', repeated(path), [], {
    placeholder: 'PATH',
    help: 'Drop documents that share 13 words in a row with an item of this benchmark. It adds to the stored ones',
  }),
  column: option('stages', 'stored', repeated(column), [], {
    placeholder: 'FIELD=PATH[,PATH]',
    help: "Where the rows of this command's paths have their text, url, title or another field",
  }),
  format: option(
    'stages',
    'stored',
    list(choice([...EXPORT_FORMATS, 'tokens', 'markdown', 'none']), 1),
    ['jsonl', 'arrow'],
    {
      placeholder: 'LIST',
      help: `Export formats, of ${EXPORT_FORMATS.join(', ')}; tokens, for Megatron; markdown, for a file for each document; or none`,
    },
  ),
  fields: option('stages', 'stored', list(choice(Object.keys(FIELDS) as (keyof Document)[])), [], {
    placeholder: 'LIST',
    help: "The columns of the documents' shards, if not all",
  }),
  changes: option('stages', 'stored', choice(['on', 'off']), 'on', {
    placeholder: 'on|off',
    help: 'Whether change files are written',
  }),
  until: option('stages', 'run', choice(STAGES), 'export', {
    placeholder: 'STAGE',
    help: `Stop after this stage: ${STAGES.join(', ')}`,
  }),

  ...TRAINING_OPTIONS,

  plugin: option('plugins', 'access', repeated(path), [], {
    placeholder: 'FILE',
    help: 'A JavaScript module with formats and filters of your own',
  }),

  blocks: option('why', 'run', toggle, false, {
    help: "Also list the page's blocks, and why each was kept or left out",
  }),

  reason: option('sample', 'command', optional(choice(REASON_NAMES)), null, {
    placeholder: 'REASON',
    help: 'Draw from the pages that were dropped for this reason, and not from the exported ones',
  }),
  draw: option('sample', 'command', count(0), 1, { placeholder: 'N', help: 'Another number draws other pages' }),

  url: option('search', 'command', globs, [], { placeholder: 'GLOB', help: 'Search only these URLs' }),
  since: option('search', 'command', optional(text('a date such as 2025-01-31')), null, {
    placeholder: 'DATE',
    help: 'Search only the documents that were published on this day or later',
  }),

  table: option('push', 'command', table, 'corpusmill_chunks', {
    placeholder: 'NAME',
    help: 'The table, which push makes itself',
  }),

  maxAge: option('read', 'command', optional(number('a number of seconds, 0 or more', z.number().min(0))), null, {
    placeholder: 'SECONDS',
    help: 'Fetch an archived page again if it is older than this',
  }),

  host: option('serve', 'command', text('an address'), '127.0.0.1', {
    placeholder: 'ADDRESS',
    help: 'The address to listen on',
  }),
  port: option('serve', 'command', port, 8080, { placeholder: 'N', help: 'The port to listen on; 0 is any free one' }),

  database: option('cluster', 'access', optional(database), null, {
    placeholder: 'URL',
    environment: 'CORPUSMILL_DATABASE_URL',
    isSecret: true,
    help: 'Keep the state in this PostgreSQL database, and share the work with its workers',
  }),
  lockSeconds: option('worker', 'command', number('a number from 1 to 3600', z.number().min(1).max(3600)), 30, {
    placeholder: 'N',
    help: 'Another worker takes over a job of which this one has said nothing for so long',
  }),

  unset: option('common', 'command', repeated(text('the name of an option')), [], {
    placeholder: 'NAME',
    help: 'Put a stored option back to its default, or go without one that the corpus needed',
  }),
  corpus: option('common', 'command', path, 'corpus', { placeholder: 'DIR', help: 'The corpus folder' }),
  json: option('common', 'command', toggle, false, { help: 'Print the result as one JSON object' }),
  log: option('common', 'command', choice(['text', 'json']), 'text', {
    placeholder: 'text|json',
    help: 'With json, progress and notices are JSON lines, each with a time and a stable code',
  }),
  help: option('common', 'command', toggle, false, { help: 'Show this help' }),
};

const taken = Object.entries(FILTER_OPTIONS).find(([name, own]) => OPTIONS[name as FlagName] !== own);
if (taken) throw new Error(`The filters' option ${taken[0]} is declared elsewhere too.`);

type Declared = typeof OPTIONS;

/** Any flag of any command, in camel case. */
export type FlagName = keyof Declared;
/** Those that only the command line has, and the options of the pipeline and the library. */
export type CommandFlagName = {
  [Name in FlagName]: Declared[Name]['lifetime'] extends 'command' ? Name : never;
}[FlagName];
export type OptionName = Exclude<FlagName, CommandFlagName>;
export type Options = ValuesOf<Pick<Declared, OptionName>>;
export type CommandFlags = ValuesOf<Pick<Declared, CommandFlagName>>;
export type FilterOptionName = keyof typeof FILTER_OPTIONS;

export const FLAG_NAMES = Object.keys(OPTIONS) as FlagName[];
export const OPTION_NAMES = FLAG_NAMES.filter((name) => OPTIONS[name].lifetime !== 'command') as OptionName[];
export const FILTER_OPTION_NAMES = Object.keys(FILTER_OPTIONS) as FilterOptionName[];

/** `maxPages` is `max-pages` on the command line. */
export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
