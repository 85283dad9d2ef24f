import { existsSync } from 'node:fs';
import { Catalog } from '../catalog/catalog.ts';
import { openLog } from '../catalog/log.ts';
import { requireConfig } from '../corpus/config.ts';
import { codeOf, isDamage, isReadOnly, messageOf, writeFailure } from '../corpus/errors.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import { removeStore } from '../corpus/files/store.ts';
import type { Run } from '../corpus/run/context.ts';
import type { Notify } from '../corpus/run/notices.ts';
import type { OpenExecutor } from '../engine/index.ts';
import type { Meaning } from './embed/meaning.ts';
import { endOfLog } from './follow.ts';
import type { Found } from './reader.ts';
import { IndexReader } from './reader.ts';
import { parseRequest } from './request.ts';

// Searching a corpus. The first search builds the index, and a run keeps it in step from then on: see sink.ts.

export interface SearcherOptions extends Pick<Run, 'signal' | 'emit'> {
  corpus: string;
  /** The address of `--embed`. */
  embed?: string | null;
  executor?: OpenExecutor;
}

export class Searcher {
  readonly layout: Layout;
  readonly #options: SearcherOptions;
  readonly #closed = new AbortController();
  readonly #signal: AbortSignal;
  #reader: IndexReader | null = null;
  #opening: Promise<IndexReader> | undefined;
  #meaning: Meaning | undefined;

  /** It opens nothing until it is first used. */
  constructor(options: SearcherOptions) {
    this.layout = layoutOf(options.corpus);
    this.#options = options;
    this.#signal = AbortSignal.any([options.signal, this.#closed.signal]);
  }

  /** The index, which is built or brought up to date if need be. */
  async reader(): Promise<IndexReader> {
    this.#signal.throwIfAborted();
    if (!this.#opening && this.#reader?.isInPlace()) return this.#reader;
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  /** Its notices are emitted too. */
  async search(given: unknown): Promise<Found & { notices: string[] }> {
    const request = parseRequest(given);
    const notices: string[] = [];
    const notify: Notify = (code, message) => {
      notices.push(message);
      this.#options.emit({ type: 'notice', code, message });
    };
    await this.reader();
    const nearest = await this.#nearest(request.query, notify);
    let found: Found;
    try {
      found = (await this.reader()).search(request, nearest);
    } catch (error) {
      if (!isDamage(error)) throw error;
      notify('mended', `${this.layout.search} is made anew (${messageOf(error)}).`);
      removeStore(this.layout.search);
      found = (await this.reader()).search(request, nearest);
    }
    if (found.lacksPhrases)
      notify('phrase-missing', 'No passage has the quoted words as a phrase, so they were searched for one by one.');
    return { ...found, notices };
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error('The search is closed.'));
    await this.#opening?.catch(() => {});
    this.#meaning?.close();
    this.#reader?.index.close();
  }

  async #nearest(query: string, notify: Notify): Promise<Iterable<string> | undefined> {
    const { embed = null } = this.#options;
    if (embed === null && !existsSync(this.layout.vectors)) return undefined;
    const { Meaning } = await import('./embed/meaning.ts');
    this.#meaning ??= new Meaning(this.layout, embed, this.#signal);
    return this.#meaning.nearest(query, notify);
  }

  #isBehind({ state }: IndexReader): boolean {
    const catalog = Catalog.snapshot(this.layout);
    try {
      return catalog !== null && endOfLog(catalog).token !== state?.cursor.token;
    } finally {
      catalog?.close();
    }
  }

  async #open(): Promise<IndexReader> {
    const { layout } = this;
    const { emit } = this.#options;
    this.#reader?.index.close();
    this.#reader = null;
    const config = requireConfig(layout);
    const before = IndexReader.open(layout);
    this.#reader = before;
    if (before && !this.#isBehind(before)) return before;

    openLog(layout).close();
    if (!before)
      emit({ type: 'notice', code: 'indexing', message: 'Building the search index. Later runs keep it up to date.' });
    const [{ updateIndex }, { onThreads }] = await Promise.all([
      import('./update.ts'),
      import('../engine/threads/executor.ts'),
    ]);
    const executor = (this.#options.executor ?? onThreads)(layout.root, {}, this.#signal);
    try {
      await updateIndex({ layout, config, executor, signal: this.#signal, emit }, { waits: !before });
    } catch (error) {
      this.#signal.throwIfAborted();
      const cause = isReadOnly(error) ? `${layout.root} is read-only.` : (writeFailure(error) ?? messageOf(error));
      if (!before) throw new Error(`Cannot build the search index: ${cause}`, { cause: error });
      const why = codeOf(error) === 'SQLITE_BUSY' ? 'another command is updating it.' : cause;
      emit({ type: 'notice', code: 'index-behind', message: `The search index lacks the latest changes: ${why}` });
      return before;
    } finally {
      await executor.close();
    }
    before?.index.close();
    this.#reader = IndexReader.open(layout);
    if (!this.#reader) throw new Error(`${layout.search} was removed while it was being built. Try again.`);
    return this.#reader;
  }
}
