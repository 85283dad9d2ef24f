import { Table } from '../corpus/files/table.ts';
import { CANDIDATE, candidateUrl } from '../corpus/records/candidates.ts';
import type { Remarks } from './judgements.ts';

/** Lower goes first. A misdeclared language adds one. */
const STANDING = { canonical: 0, silent: 2, alias: 4 };

const pathAndQuery = (url: string): string => url.replace(/^[^/]*\/\/[^/]*/, '');

/**
 * Of several copies, dedup keeps the first. Among the pages that one run first stored, this puts first a page that is
 * named canonical, and last one that names another; then a page whose declared language is its real one. Runs keep their
 * order, so what a later run finds or says displaces nothing.
 */
export class Precedence {
  readonly #runs: number[] = [];
  readonly #standings: number[] = [];
  /** Each URL that an alias names, after the number of the alias's run. */
  readonly #named = new Set<string>();

  /** Notes the next candidate. */
  add(url: string, firstRun: number, { canonical, misdeclaresLanguage }: Remarks): void {
    // On a mirror, or under the other scheme, every page names another URL. Only some name another page.
    const isAlias = typeof canonical === 'string' && pathAndQuery(canonical) !== pathAndQuery(url);
    if (typeof canonical === 'string') this.#named.add(`${firstRun} ${canonical}`);
    const standing = canonical === true ? STANDING.canonical : isAlias ? STANDING.alias : STANDING.silent;
    this.#runs.push(firstRun);
    this.#standings.push(standing + Number(misdeclaresLanguage ?? false));
  }

  /** The candidates in dedup's order. Equals keep the order of the page list. */
  arrange(candidates: Table): Table {
    const runs = this.#runs;
    const standings = this.#standings.map((standing, row) => {
      const isSilent = standing >= STANDING.silent && standing < STANDING.alias;
      const isNamed =
        isSilent && this.#named.size > 0 && this.#named.has(`${runs[row]} ${candidateUrl(candidates, row)}`);
      return isNamed ? standing - STANDING.silent : standing;
    });
    const compare = (a: number, b: number): number => runs[a] - runs[b] || standings[a] - standings[b] || a - b;
    if (runs.every((_, row) => row === 0 || compare(row - 1, row) < 0)) return candidates;
    const arranged = new Table(CANDIDATE.columns, candidates.length);
    for (const row of Uint32Array.from(runs.keys()).sort(compare))
      arranged.add(candidates.words(row), candidates.text(row));
    return arranged;
  }
}
