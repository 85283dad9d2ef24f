// The public API, which is kept working for ever. Each function loads what it needs when it is first called.

import { UsageError } from './corpus/errors.ts';
import type { Chunk, ChunkChange } from './corpus/records/chunk.ts';
import type { Change, Document } from './corpus/records/document.ts';
import type {
  ChangesOptions,
  ExtractOptions,
  FetchOptions,
  Handler,
  HandlerOptions,
  HandlerRequest,
  OpenSearchOptions,
  ReadOptions,
  RunRequest,
  RunResult,
  Search,
} from './library/types.ts';
import type { Page } from './read/page.ts';

export { CorpusLockedError, HistoryError, UsageError } from './corpus/errors.ts';
export type { Chunk, ChunkChange } from './corpus/records/chunk.ts';
export type { Change, Document } from './corpus/records/document.ts';
export type { Reason } from './corpus/records/reasons.ts';
export type { ProgressEvent } from './corpus/run/events.ts';
export type { NoticeCode } from './corpus/run/notices.ts';
export type * from './library/types.ts';
export type * from './plugins/types.ts';
export { BlockedAddressError, type Page, PageError, type PageMetadata } from './read/page.ts';

const COMMANDS: RunRequest['command'][] = ['crawl', 'ingest', 'recrawl', 'replay'];

/** Runs one command of the pipeline on a corpus folder. Aborted, it leaves a corpus that the same call resumes. */
export async function runPipeline(request: RunRequest): Promise<RunResult> {
  const { command, corpus, urls, seedFiles, paths, options, unset, signal, onEvent } = request;
  if (!COMMANDS.includes(command)) throw new UsageError(`command needs one of ${COMMANDS.join(', ')}.`);
  if (typeof corpus !== 'string' || corpus === '') throw new UsageError('corpus needs the path of a folder.');
  if (![urls, seedFiles, paths, unset].every((list) => list === undefined || Array.isArray(list)))
    throw new UsageError('urls, seedFiles, paths and unset each need an array.');
  const [run, { withV8Flags }] = await Promise.all([import('./run.ts'), import('./engine/v8-flags.ts')]);
  return withV8Flags(() =>
    run.runPipeline({ command, corpus, urls, seedFiles, paths, options, unset, signal, onEvent }),
  );
}

/** The exported documents of a corpus, one at a time, as they were when the iteration began. */
export async function* readDocuments(
  corpus: string,
  { signal }: { signal?: AbortSignal } = {},
): AsyncGenerator<Document, void, undefined> {
  yield* (await import('./library/documents.ts')).readDocuments(corpus, signal);
}

/** The exported chunks of a corpus, in reading order, as they were when the iteration began. */
export async function* readChunks(
  corpus: string,
  { signal }: { signal?: AbortSignal } = {},
): AsyncGenerator<Chunk, void, undefined> {
  yield* (await import('./library/documents.ts')).readChunks(corpus, signal);
}

/**
 * What has changed since a cursor, oldest first, or else all there is. Store the last cursor together with what you have
 * applied. It throws a `HistoryError` if the corpus's history no longer continues that cursor.
 */
export async function* readChanges<Chunks extends boolean = false>(
  corpus: string,
  options: ChangesOptions<Chunks> = {},
): AsyncGenerator<{ cursor: string; change: Chunks extends true ? ChunkChange : Change }, void, undefined> {
  yield* (await import('./library/changes.ts')).readChanges(corpus, options);
}

/** Opens a corpus for searching. The first call builds its index, and later runs keep that up to date. */
export async function openSearch(corpus: string, options: OpenSearchOptions = {}): Promise<Search> {
  return (await import('./library/search.ts')).openSearch(corpus, options);
}

/** Fetches one page. It rejects with a `PageError` if there is nothing to read. */
export function fetchPage(url: string | URL, options: FetchOptions = {}): Promise<Page> {
  return readPage(url, { ...options, archive: undefined });
}

/** Gives a page from the archive without touching the network, or else fetches it and keeps it there. */
export async function readPage(url: string | URL, options: ReadOptions = {}): Promise<Page> {
  return (await import('./library/pages.ts')).readPage(url, options);
}

/** Makes a page of a document that you already have. It never uses the network. */
export async function extract(content: string | Uint8Array | ArrayBuffer, options: ExtractOptions): Promise<Page> {
  return (await import('./library/extract.ts')).extract(content, options);
}

/** The routes of `corpusmill serve`, as a request listener for a server of your own. */
export async function createHandler<Request extends HandlerRequest = HandlerRequest>(
  options: HandlerOptions<Request> = {},
): Promise<Handler<Request>> {
  return (await import('./library/handler.ts')).createHandler(options);
}
