import { closeSync, openSync, readSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import type { Key } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Table } from '../corpus/files/table.ts';
import { CANDIDATE } from '../corpus/records/candidates.ts';
import { equalBytes, SIGNATURE_BYTES, SIGNATURE_WORDS } from './minhash.ts';
import { jaccard } from './shingles.ts';
import { SIGNED, signaturesPath, tokensPath } from './sign-unit.ts';
import { Verified } from './verified.ts';

/**
 * A pair is not compared exactly if its MinHash estimate is more than this below the threshold, which is over four
 * standard deviations of the estimate.
 */
const ESTIMATE_MARGIN = 0.18;
/** The most exact comparisons that are made for one candidate. */
const MOST_VERIFIED = 12;
const OPEN_FILES = 128;

export interface Match {
  /** The row of the kept candidate. */
  kept: number;
  similarity: number;
}

/** Compares candidates (rows of the candidates table): first by MinHash estimate, then by exact Jaccard similarity. */
export class Verifier {
  readonly documents: number;
  readonly verified: Verified;
  readonly #candidates: Table;
  readonly #signatures: Table[];
  readonly #starts: number[] = [];
  readonly #files: LRUCache<number, number>;

  constructor(layout: Layout, parts: string[], candidates: Table) {
    this.#candidates = candidates;
    this.verified = new Verified(layout);
    this.#signatures = parts.map((part) => Table.read(signaturesPath(layout, part)));
    this.documents = 0;
    for (const table of this.#signatures) {
      this.#starts.push(this.documents);
      this.documents += table.length;
    }
    const memoMethod = (part: number): number => openSync(tokensPath(layout, parts[part]), 'r');
    this.#files = new LRUCache<number, number>({
      max: OPEN_FILES,
      memoMethod,
      dispose: (descriptor) => closeSync(descriptor),
    });
  }

  /** A candidate's position among all signed documents. */
  documentOf(candidate: number): number {
    return this.#starts[this.#part(candidate)] + this.#line(candidate);
  }

  /** The hash of a candidate's text. */
  hashOf(candidate: number): Key {
    const column = CANDIDATE.contentHash;
    return [this.#candidates.get(candidate, column), this.#candidates.get(candidate, column + 1)];
  }

  /** One of `others` that is at least `threshold` similar, trying the likeliest first. */
  match(candidate: number, others: Set<number>, threshold: number): Match | null {
    if (others.size === 0) return null;
    const likely = [...others]
      .map((kept) => ({ kept, estimate: this.#estimate(candidate, kept) }))
      .filter(({ estimate }) => estimate >= threshold - ESTIMATE_MARGIN)
      .sort((a, b) => b.estimate - a.estimate || a.kept - b.kept);
    let tokens: Int32Array | undefined;
    for (const { kept } of likely.slice(0, MOST_VERIFIED)) {
      const similarity = this.verified.similarity(this.hashOf(candidate), this.hashOf(kept), () => {
        tokens ??= this.#tokens(candidate);
        return jaccard(tokens, this.#tokens(kept));
      });
      if (similarity >= threshold) return { kept, similarity };
    }
    return null;
  }

  close(): void {
    this.#files.clear();
  }

  #part(candidate: number): number {
    return this.#candidates.get(candidate, CANDIDATE.part);
  }

  #line(candidate: number): number {
    return this.#candidates.get(candidate, CANDIDATE.line);
  }

  #estimate(a: number, b: number): number {
    const tableA = this.#signatures[this.#part(a)];
    const lineA = this.#line(a);
    const tableB = this.#signatures[this.#part(b)];
    const lineB = this.#line(b);
    let equal = 0;
    for (let word = 0; word < SIGNATURE_WORDS; word++)
      equal += equalBytes(tableA.get(lineA, word), tableB.get(lineB, word));
    return equal / SIGNATURE_BYTES;
  }

  #tokens(candidate: number): Int32Array {
    const table = this.#signatures[this.#part(candidate)];
    const line = this.#line(candidate);
    const tokens = new Int32Array(table.get(line, SIGNED.tokens));
    const read = readSync(
      this.#files.memo(this.#part(candidate)),
      tokens,
      0,
      tokens.byteLength,
      table.get(line, SIGNED.start) * 4,
    );
    if (read < tokens.byteLength)
      throw new Error('A file in dedup/ is cut short. Delete that folder and run the command again.');
    return tokens;
  }
}
