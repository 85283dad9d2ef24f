import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { QUALITY_FLAGS } from '../corpus/records/quality-flags.ts';
import { VERSION } from '../corpus/version.ts';
import { isSelector } from './selectors.ts';
import { amount, choice, count, list, number, optional, repeated, text, toggle, type ValueType } from './types.ts';

export const STAGES = ['crawl', 'extract', 'filter', 'dedup', 'export'] as const;
export type Stage = (typeof STAGES)[number];

/** Commands take whole groups. */
export type OptionGroup =
  | 'scope'
  | 'network'
  | 'render'
  | 'budget'
  | 'schedule'
  | 'refresh'
  | 'check'
  | 'size'
  | 'sources'
  | 'extract'
  | 'stages'
  | 'why'
  | 'cluster';

export interface Declaration<T = unknown> {
  group: OptionGroup;
  /**
   * `stored` options describe the corpus and are kept in `corpus.json`. A `run` option holds for one run.
   * An `access` option is never stored, but the corpus remembers that it needed one.
   */
  lifetime: 'stored' | 'run' | 'access';
  type: ValueType<T>;
  default: T;
  /** What stands for the value in the help. */
  placeholder?: string;
  environment?: string;
  help: string;
}

function option<T>(
  group: OptionGroup,
  lifetime: Declaration['lifetime'],
  type: ValueType<T>,
  initial: NoInfer<T>,
  usage: Pick<Declaration, 'placeholder' | 'environment' | 'help'>,
): Declaration<T> {
  return { group, lifetime, type, default: initial, ...usage };
}

export const HEADER_PATTERN = /^(?:([^\s=]+)=)?([\w!#$%&'*+.^`|~-]+):[ \t]*([\t\x20-\x7e]*)$/;

const asUrl = (value: string): string => (value.includes('://') ? value : `https://${value}`);

const globs = repeated(text('a glob such as "/blog/**"'));
const range = text(
  'an address range such as 127.0.0.0/8',
  (value) => ipaddr.isValidCIDR(value) || z.ipv4().or(z.ipv6()).safeParse(value).success,
);
const header = text('the form "[HOST=]Name: value"', (value) => HEADER_PATTERN.test(value));
const proxy = text(
  'a URL such as http://proxy.example:3128',
  (value) => /^https?:\/\//i.test(value) && URL.canParse(value),
);
const selectors = repeated(text('a CSS selector, alone or as HOST=CSS', isSelector));
const database = text('a URL such as postgres://user@db.example/corpus', (value) => /^postgres(ql)?:\/\//i.test(value));
const language = {
  ...text('a two-letter ISO 639-1 code'),
  schema: z
    .string()
    .toLowerCase()
    .regex(/^[a-z]{2}$/),
};
const host = text('a hostname such as example.com', (value) => URL.canParse(asUrl(value)));
const hostname = { ...host, schema: host.schema.transform((value) => new URL(asUrl(value)).hostname) };
const seconds = number('a number of seconds above 0, a day at most', z.number().positive().max(86_400));

/** Every option, once. The command line, the library and `corpus.json` all go by this. */
export const OPTIONS = {
  depth: option('scope', 'stored', count(0), 2, {
    placeholder: 'N',
    help: 'Link hops from a seed; 0 is the seeds alone',
  }),
  scope: option('scope', 'stored', choice(['host', 'domain', 'prefix']), 'host', {
    placeholder: 'host|domain|prefix',
    help: "The seeds' exact hostnames; their subdomains too; or only what is under a seed's folder",
  }),
  prune: option('scope', 'stored', globs, [], { placeholder: 'GLOB', help: 'Never fetch these URLs' }),
  sitemaps: option('scope', 'stored', toggle, false, { help: "Also take URLs from each host's sitemaps and feeds" }),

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
    help: 'A header for one origin, which must be named if the seeds have several',
  }),
  allowNet: option('network', 'access', list(range), [], {
    placeholder: 'CIDR',
    help: 'Let the address guard dial this non-public range',
  }),
  proxy: option('network', 'access', optional(proxy), null, { placeholder: 'URL', help: 'An outgoing HTTP proxy' }),

  render: option('render', 'stored', globs, [], {
    placeholder: 'GLOB',
    help: 'Load these pages in Chromium, for sites that need JavaScript',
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
  allowMassDelete: option('sources', 'run', toggle, false, {
    help: "Let this run delete or blank over 20% of a host's documents",
  }),

  extractors: option(
    'extract',
    'stored',
    list(choice(['blocks', 'readability', 'rules']), 1),
    ['blocks', 'readability', 'rules'],
    {
      placeholder: 'LIST',
      help: 'The chain of HTML extractors, in order',
    },
  ),
  select: option('extract', 'stored', selectors, [], {
    placeholder: "'[HOST=]CSS'",
    help: 'Take the content from the elements that match, on one host or on all',
  }),
  remove: option('extract', 'stored', selectors, [], {
    placeholder: "'[HOST=]CSS'",
    help: 'Leave out the elements that match, on one host or on all',
  }),
  minLength: option('extract', 'stored', count(0), 200, {
    placeholder: 'N',
    help: 'A text must have more characters than this',
  }),
  maskPii: option('extract', 'stored', toggle, false, { help: 'Mask e-mail addresses and public IP addresses' }),

  include: option('stages', 'stored', globs, [], {
    placeholder: 'GLOB',
    help: 'Export only these URLs; others are still fetched for their links',
  }),
  exclude: option('stages', 'stored', globs, [], { placeholder: 'GLOB', help: 'Do not export these URLs' }),
  language: option('stages', 'stored', list(language), [], {
    placeholder: 'LIST',
    help: 'Export only these languages',
  }),
  purpose: option('stages', 'stored', optional(choice(['train', 'rag'])), null, {
    placeholder: 'train|rag',
    help: 'Drop documents whose site opts out of this use',
  }),
  dropFlags: option('stages', 'stored', list(choice(QUALITY_FLAGS)), [], {
    placeholder: 'LIST',
    help: 'Drop documents with any of these quality flags',
  }),
  threshold: option('stages', 'stored', number('a number from 0.3 to 1', z.number().min(0.3).max(1)), 0.8, {
    placeholder: 'J',
    help: 'Jaccard similarity of 5-word shingles at which a document is a near-duplicate, from 0.3 to 1',
  }),
  format: option('stages', 'stored', list(choice(['jsonl', 'arrow', 'parquet']), 1), ['jsonl', 'arrow'], {
    placeholder: 'LIST',
    help: 'Export formats, of jsonl, arrow and parquet',
  }),
  until: option('stages', 'run', choice(STAGES), 'export', {
    placeholder: 'STAGE',
    help: `Stop after this stage: ${STAGES.join(', ')}`,
  }),

  blocks: option('why', 'run', toggle, false, {
    help: "Also list the page's blocks, and why each was kept or left out",
  }),

  database: option('cluster', 'access', optional(database), null, {
    placeholder: 'URL',
    environment: 'CORPUSMILL_DATABASE_URL',
    help: 'Keep the state in this PostgreSQL database, and share the work with its workers',
  }),
};

export type OptionName = keyof typeof OPTIONS;
export type Options = { [Name in OptionName]: (typeof OPTIONS)[Name]['default'] };

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

/** `maxPages` is `max-pages` on the command line. */
export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
