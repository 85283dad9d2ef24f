// Answers queries from `search.db`, as it is at that moment.

import { statSync } from 'node:fs';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { LRUCache } from 'lru-cache';
import { codeOf, isReadOnly } from '../corpus/errors.ts';
import { hasNoSchema, openReadOnly } from '../corpus/files/database.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Store } from '../corpus/files/store.ts';
import { groupBy } from '../corpus/group.ts';
import type { Chunk } from '../corpus/records/chunk.ts';
import type { Hit } from '../library/types.ts';
import { bestFirst, documentScore, readPostings } from './candidates.ts';
import { headOf } from './impacts.ts';
import type { Query, Vocabulary } from './query.ts';
import { parseQuery } from './query.ts';
import { evidenceOf, LISTING_SHARE, scoreOf, spread } from './rank.ts';
import type { Request } from './request.ts';
import type { ChunkRow, DocumentRow } from './schema.ts';
import { chunkOf, documentOf, indexVersion } from './schema.ts';
import type { IndexState } from './update.ts';
import type { Plain } from './words/plain.ts';
import { plainOf } from './words/plain.ts';

/** So many are read for the second round, beyond those that are asked for. */
const SPARE_CANDIDATES = 40;
/** Listings do not count among those, or a blog's archives would crowd out its posts. So many more of them are read. */
const SPARE_LISTINGS = 200;
/** In the ranking by meaning, which has no scores, a listing falls by so many places. */
const LISTING_PLACES = 5;
/** Reciprocal rank fusion's constant, from the paper of Cormack, Clarke and Büttcher. */
const FUSION = 60;

interface Candidate {
  chunk: Chunk;
  plain: Plain;
  passage: string;
  document: DocumentRow;
  score: number;
}

export interface Found {
  hits: Hit[];
  query: Query;
  /** No chunk has the query's phrases, so its words were taken one by one. */
  lacksPhrases: boolean;
}

export interface SourceTotals {
  source: string;
  documents: number;
  chunks: number;
  languages: string[];
}

interface Total extends Omit<SourceTotals, 'languages'> {
  language: string;
}

const inOrder = (a: Candidate, b: Candidate): number =>
  b.score - a.score ||
  a.document.url.length - b.document.url.length ||
  (a.chunk.url + a.chunk.id < b.chunk.url + b.chunk.id ? -1 : 1);

function listingsLater(candidates: Candidate[]): Candidate[] {
  return candidates
    .map((candidate, rank) => ({ ...candidate, score: -rank - candidate.document.listing * LISTING_PLACES }))
    .sort(inOrder);
}

/** A chunk scores by its places in both lists, since their own scores have nothing in common. */
function fused(...lists: Candidate[][]): Candidate[] {
  const byPassage = new Map<string, Candidate>();
  for (const list of lists) {
    for (const [rank, candidate] of list.entries()) {
      const known = byPassage.get(candidate.passage) ?? { ...candidate, score: 0 };
      known.score += 1 / (FUSION + rank + 1);
      byPassage.set(candidate.passage, known);
    }
  }
  return [...byPassage.values()].sort((a, b) => b.score - a.score);
}

export class IndexReader {
  readonly index: Store;
  readonly #inode: number;
  /** What holds for as long as the index's contents stay the same. */
  #known?: Vocabulary & { contents: string; usualChunks: number };

  private constructor(index: Store, inode: number) {
    this.index = index;
    this.#inode = inode;
  }

  /** Null unless there is a whole index of this version. */
  static open({ search }: Layout): IndexReader | null {
    const file = statSync(search, { throwIfNoEntry: false });
    let database: DatabaseSyncInstance | null = null;
    try {
      database = file?.size ? openReadOnly(search, { timeout: 100 }) : null;
      if (!database || !file) return null;
      database.exec('PRAGMA busy_timeout = 10000; PRAGMA cache_size = -32768');
      const reader = new IndexReader(new Store(search, () => database as DatabaseSyncInstance), file.ino);
      if (reader.state?.version === indexVersion()) return reader;
    } catch (error) {
      // Another command is building it, or was killed at that.
      if (codeOf(error) !== 'SQLITE_BUSY' && !hasNoSchema(error) && !isReadOnly(error)) throw error;
    }
    database?.close();
    return null;
  }

  get state(): IndexState | undefined {
    return this.index.setting('state');
  }

  /** False once the file has been deleted or made anew. */
  isInPlace(): boolean {
    return statSync(this.index.path, { throwIfNoEntry: false })?.ino === this.#inode;
  }

  sources(): SourceTotals[] {
    const totals = this.index.all<Total>('select * from totals order by chunks desc, source, language');
    return [...groupBy(totals, ({ source }) => source)].map(([source, own]) => ({
      source,
      documents: own.reduce((total, { documents }) => total + documents, 0),
      chunks: own.reduce((total, { chunks }) => total + chunks, 0),
      languages: own.flatMap(({ language }) => language || []),
    }));
  }

  /** `nearest` gives the hashes of texts, the closest in meaning first. */
  search(request: Request, nearest?: Iterable<string>): Found {
    this.index.exec('begin');
    try {
      const vocabulary = this.#vocabulary();
      const query = parseQuery(request.query, vocabulary);
      const postings = readPostings(this.index, query, vocabulary.chunks);
      let { phrases } = query;
      let candidates = this.#gather(bestFirst(postings, true), request, phrases);
      const lacksPhrases = candidates.length === 0 && phrases.length > 0 && query.hasMore;
      if (lacksPhrases) {
        phrases = [];
        candidates = this.#gather(bestFirst(postings, false), request, phrases);
      }
      for (const candidate of candidates) {
        const { chunk, plain, document } = candidate;
        const whole = documentScore(postings, document, vocabulary.usualChunks);
        candidate.score =
          scoreOf(evidenceOf(chunk, plain, query, whole), plain) * (document.listing ? LISTING_SHARE : 1);
      }
      spread(candidates.sort(inOrder));
      candidates.sort(inOrder);
      if (nearest) candidates = fused(candidates, listingsLater(this.#gather(this.#keysOf(nearest), request, phrases)));
      const hits = candidates
        .slice(0, request.limit)
        .map(({ chunk, score }) => ({ ...chunk, score: Number(score.toPrecision(5)) }));
      return { hits, query, lacksPhrases };
    } finally {
      this.index.rollBack();
    }
  }

  *#keysOf(hashes: Iterable<string>): Generator<number> {
    for (const hash of hashes)
      for (const { key } of this.index.all<ChunkRow>('select key from chunks where hash = ?', hash)) yield key;
  }

  /** The first chunks that pass the filters and have the phrases, and of each passage one, if possible no listing's. */
  #gather(keys: Iterable<number>, { limit, admits }: Request, phrases: RegExp[]): Candidate[] {
    const documents = new Map<number, DocumentRow | null>();
    const byPassage = new Map<string, Candidate>();
    let listings = 0;
    for (const key of keys) {
      const number = documentOf(key);
      if (!documents.has(number)) {
        const row = this.index.get('select * from documents where number = ?', number) as DocumentRow;
        documents.set(number, admits(row) ? row : null);
      }
      const document = documents.get(number);
      if (!document) continue;
      const row = this.index.get('select * from chunks where key = ?', key) as ChunkRow;
      const known = byPassage.get(row.passage)?.document;
      if (known && known.listing <= document.listing) continue;
      const [chunk, plain] = [chunkOf(row, document), plainOf(row.text)];
      const hasPhrase = (phrase: RegExp): boolean => phrase.test(`${headOf(chunk)}\n${plain.text}`.normalize('NFKC'));
      if (!phrases.every(hasPhrase)) continue;
      byPassage.set(row.passage, { chunk, plain, passage: row.passage, document, score: 0 });
      listings += document.listing - (known?.listing ?? 0);
      if (byPassage.size - Math.min(listings, SPARE_LISTINGS) >= limit + SPARE_CANDIDATES) break;
    }
    return [...byPassage.values()];
  }

  #vocabulary(): Vocabulary & { usualChunks: number } {
    const { contents } = this.state as IndexState;
    if (this.#known?.contents === contents) return this.#known;
    const totals = this.index.all<Total>(
      'select language, sum(documents) as documents, sum(chunks) as chunks from totals group by 1 order by 3 desc, 1',
    );
    const sum = (name: 'documents' | 'chunks'): number => totals.reduce((total, own) => total + own[name], 0);
    const frequencies = new LRUCache<string, number>({
      max: 10_000,
      memoMethod: (term) => this.index.value('select doc from frequencies where term = ?', term) ?? 0,
    });
    this.#known = {
      contents,
      chunks: sum('chunks'),
      usualChunks: sum('chunks') / sum('documents'),
      languages: totals.map(({ language }) => language || null),
      frequencyOf: (term) => frequencies.memo(term),
    };
    return this.#known;
  }
}
