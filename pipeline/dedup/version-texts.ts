import { LRUCache } from 'lru-cache';
import { cachePath } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { documentIn } from '../corpus/records/document-line.ts';
import { lineInSegment, type Part, PartReader, segmentOf } from '../corpus/records/parts.ts';
import { type Signature, SignatureReader } from './signed.ts';
import { TokenStore } from './token-store.ts';
import { hashTokens } from './tokens.ts';
import { type Wording, withoutMarks, wordingOf } from './wording.ts';

const KEPT_SIGNATURES = 2 ** 15;

/** What dedup compares of the versions in some parts. All but a signature is made from the version's Document. */
export class VersionTexts {
  readonly #documents: PartReader;
  readonly #files = new SignatureReader();
  readonly #bases: Map<number, string>;
  readonly #signatures = new LRUCache<number, Signature>({
    max: KEPT_SIGNATURES,
    memoMethod: (version) => this.#files.at(this.#bases.get(segmentOf(version)) as string, lineInSegment(version)),
  });
  readonly #tokens: TokenStore;

  constructor(layout: Layout, parts: Part[]) {
    this.#documents = new PartReader(layout, parts);
    this.#tokens = new TokenStore(cachePath(layout, 'sign'));
    this.#bases = new Map(parts.map(({ segment, signed }) => [segment, cachePath(layout, 'sign', signed)]));
  }

  /** All zeros for a version that the filters have dropped. */
  of(version: number): Signature {
    return this.#signatures.memo(version);
  }

  /** The hash of each token. */
  wordsOf(version: number): Int32Array {
    const known = this.#tokens.get(version);
    if (known) return known.facts ? withoutMarks(known.marked) : known.marked;
    const words = hashTokens(documentIn(this.#documents.stored('documents', version)).text).slice();
    this.#tokens.set(version, { marked: words });
    return words;
  }

  wordingOf(version: number): Wording {
    const known = this.#tokens.get(version);
    if (known?.facts) return known as Wording;
    const { text, fetched_at } = documentIn(this.#documents.stored('documents', version));
    const wording = wordingOf(text, fetched_at);
    this.#tokens.set(version, wording);
    return wording;
  }

  close(): void {
    this.#files.close();
    this.#tokens.close();
  }
}
