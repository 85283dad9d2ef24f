// Users compile against this file, perhaps without @types/node: nothing here may lead to a module of Node's.

import type { Chunk } from '../corpus/records/chunk.ts';
import type { ReasonCounts } from '../corpus/records/reasons.ts';
import type { IngestCounts, ProgressEvent, Stage } from '../corpus/run/events.ts';
import type { Options } from '../options/declarations.ts';

interface Control {
  signal?: AbortSignal;
  onEvent?(event: ProgressEvent): void;
}

/** The command line's flags, in camel case: `--max-pages` is `maxPages`. */
export type RunOptions = Partial<Omit<Options, 'domain' | 'limit' | 'blocks'>>;

export interface RunRequest extends Control {
  /** `replay` runs the stages after the crawl, offline. */
  command: 'crawl' | 'ingest' | 'recrawl' | 'replay';
  /** The corpus folder. */
  corpus: string;
  /** Seeds and seeds files to add, for `crawl`. */
  urls?: readonly string[];
  seedFiles?: readonly string[];
  /** Files and folders to add, for `ingest`. */
  paths?: readonly string[];
  options?: RunOptions;
  /** Stored options to put back to their defaults. */
  unset?: readonly (keyof RunOptions)[];
}

/** A stage, or what comes before them, between them and after them. */
export type Phase = 'start' | Stage | 'gate' | 'changes' | 'upkeep';

export interface ChangesOptions<Chunks extends boolean = boolean> extends Pick<Control, 'signal'> {
  /** The cursor of the last change that you have applied. */
  after?: string | null;
  /** Gives the changes of the chunks, in place of those of the documents. */
  chunks?: Chunks;
}

export interface OpenSearchOptions extends Control {
  /** The base address of the endpoint that made the corpus's vectors. The default is `CORPUSMILL_EMBED_URL`. */
  embed?: string | null;
}

/** A list lets any of its values pass. */
export interface SearchOptions {
  /** The most hits to give: 10 without it, and 1,000 at most. */
  limit?: number;
  source?: string | readonly string[];
  language?: string | readonly string[];
  /** A glob. */
  url?: string | readonly string[];
  /** `YYYY-MM-DD`. Only documents that were published on that day or later pass. */
  since?: string;
}

/** Scores compare only within one search. */
export interface Hit extends Chunk {
  score: number;
}

export interface Search {
  /** The best first. The query is plain text, in which double quotes ask for a phrase. */
  search(query: string, options?: SearchOptions): Promise<Hit[]>;
  close(): Promise<void>;
}

/** What the command prints with `--json`. A field is null if the run ended before the stage that fills it. */
export interface RunResult {
  corpus: string;
  /** What this run asked for. Pages are `stored` if new or changed, and `failed` if they could not be had. */
  crawl: { run: number; requests: number; stored: number; unchanged: number; failed: number } | null;
  /** Only for `ingest`. */
  ingest?: IngestCounts;
  /** The whole corpus: the URLs it knows, those with a current version, and their fates. */
  urls: number | null;
  fetched: number | null;
  dropped: ReasonCounts | null;
  /** The part of `dropped` that lies between `urls` and `fetched`. */
  unfetched?: ReasonCounts;
  exported: number | null;
  /** How many of those reach `threshold` with an earlier one, if any do. `dedup: 'near'` drops them. */
  near_copies?: number;
  /** How many of the exported documents have the flag `partial`, if any do. */
  partial?: number;
  /** False if the export's shards needed no change. */
  rewritten: boolean | null;
  /** `file` is null when nothing changed. */
  changes: { file: string | null; upserts: number; deletes: number } | null;
  /** Only with `--chunk`, and in the run that unsets it: how many there are, and their change file. */
  chunks?: { exported: number; file: string | null; upserts: number; deletes: number };
  /** Only with `--embed-model`: how many texts this run has had embedded, and how many still have no vector. */
  embeddings?: { sent: number; missing: number };
  /** They add up to the run's time. */
  seconds: Partial<Record<Phase, number>>;
  /** Why the run counts as failed, though it went to its end. The command would exit 1. Their events have the codes. */
  problems: string[];
  notices: string[];
}

type ChainOptions = Partial<
  Pick<
    Options,
    | 'extractors'
    | 'select'
    | 'remove'
    | 'minLength'
    | 'maskPii'
    | 'mask'
    | 'ocr'
    | 'maxBytes'
    | 'plugin'
    | 'config'
    | 'links'
    | 'chunk'
    | 'chunkOverlap'
    | 'tokenizer'
  >
>;
type PaceName = 'rate' | 'concurrency' | 'fast' | 'timeout' | 'retries';
type WebOptions = Partial<
  Pick<Options, PaceName | 'userAgent' | 'header' | 'allowNet' | 'proxy' | 'render' | 'waitFor' | 'browser'>
>;

export interface ExtractOptions extends ChainOptions, Pick<Control, 'signal'> {
  /** The page's address, against which its links are made absolute. */
  url: string;
  /** As in the HTTP header. Without it, text is taken for HTML, and bytes for what they look like. */
  contentType?: string;
}

export interface FetchOptions extends ChainOptions, WebOptions, Control {}

export interface ReadOptions extends FetchOptions {
  /** A folder for the scopes. Give a corpus's `archive/`, and `forget` erases from it. */
  archive?: string;
  /** Scopes do not see each other. The default is that of the `read` command. */
  scope?: string;
  /** In seconds. An archived page that is older is fetched again. */
  maxAge?: number;
}

/** Node's `IncomingMessage`, or a framework's extension of it. */
export interface HandlerRequest {
  method?: string | undefined;
  url?: string | undefined;
  headers: Record<string, string | string[] | undefined>;
}

export interface HandlerOptions<Request extends HandlerRequest = HandlerRequest>
  extends ChainOptions,
    WebOptions,
    Pick<Control, 'onEvent'>,
    Pick<OpenSearchOptions, 'embed'>,
    Pick<ReadOptions, 'archive'> {
  /** The corpus folder that `/v1/search` searches. Every caller who may come in can read all of it. */
  corpus?: string;
  /** The service key. The default is `CORPUSMILL_API_KEY`. */
  apiKey?: string;
  /** Names the caller, or gives nothing to turn it away. Each principal has an archive scope of its own. */
  authorize?(request: Request): string | null | undefined | Promise<string | null | undefined>;
}

export interface Handler<Request extends HandlerRequest = HandlerRequest> {
  /** `response` is Node's `ServerResponse`. */
  (request: Request, response: object): void;
  /** Refuses new pages, and resolves when those under way are answered. */
  close(): Promise<void>;
}
