import { hexKey, type Key, KeyIndex } from '../corpus/files/keys.ts';
import { Table, writeTable } from '../corpus/files/table.ts';
import { CANDIDATE, candidateUrl } from '../corpus/records/candidates.ts';
import { sha256 } from '../corpus/records/document.ts';
import type { Remarks } from './judgements.ts';

/** Lower goes first. A misdeclared language adds one. */
const STANDING = { canonical: 0, silent: 2, alias: 4 };
const STANDINGS = 8;

const pathAndQuery = (url: string): string => url.replace(/^[^/]*\/\/[^/]*/, '');

const keyOf = (run: number, url: string): Key => hexKey(sha256(`${run} ${url}`));

/**
 * Of several copies, dedup keeps the first. Among the pages that one run first stored, this puts first a page that is
 * named canonical, and last one that names another; then a page whose declared language is its real one. Runs keep their
 * order, so what a later run finds or says displaces nothing.
 */
export class Precedence {
  /** For each candidate, its first run and then its standing. */
  readonly #ranks: Uint32Array;
  #count = 0;
  /** The key of each URL that an alias names, with the alias's run. */
  readonly #named = new Table(2);

  constructor(mostCandidates: number) {
    this.#ranks = new Uint32Array(mostCandidates);
  }

  /** Notes the next candidate. */
  add(url: string, firstRun: number, { canonical, misdeclaresLanguage }: Remarks): void {
    // On a mirror, or under the other scheme, every page names another URL. Only some name another page.
    const isAlias = typeof canonical === 'string' && pathAndQuery(canonical) !== pathAndQuery(url);
    if (typeof canonical === 'string') this.#named.add(keyOf(firstRun, canonical));
    const standing = canonical === true ? STANDING.canonical : isAlias ? STANDING.alias : STANDING.silent;
    this.#ranks[this.#count++] = firstRun * STANDINGS + standing + Number(misdeclaresLanguage ?? false);
  }

  /** Puts the table of candidates in dedup's order. Equals keep the order of the page list. */
  async arrange(path: string): Promise<void> {
    const candidates = Table.open(path);
    const ranks = this.#ranks.subarray(0, this.#count);
    const named = new KeyIndex(this.#named.length);
    for (let row = 0; row < this.#named.length; row++) named.set(this.#named.get(row, 0), this.#named.get(row, 1), row);
    for (let row = 0; row < ranks.length && this.#named.length > 0; row++) {
      const [run, standing] = [Math.floor(ranks[row] / STANDINGS), ranks[row] % STANDINGS];
      const isSilent = standing >= STANDING.silent && standing < STANDING.alias;
      if (isSilent && named.get(...keyOf(run, candidateUrl(candidates, row))) >= 0) ranks[row] -= STANDING.silent;
    }
    if (ranks.every((rank, row) => row === 0 || ranks[row - 1] <= rank)) return;
    const order = BigUint64Array.from({ length: ranks.length }, (_, row) => (BigInt(ranks[row]) << 32n) | BigInt(row));
    await writeTable(path, CANDIDATE.columns, (add) => {
      for (const entry of order.sort()) {
        const row = Number(entry & 0xffffffffn);
        add(candidates.words(row), candidates.text(row));
      }
    });
  }
}
