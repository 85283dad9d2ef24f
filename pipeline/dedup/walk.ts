// One round of dedup. It goes in rank order through the candidates that share a bucket with some versions, and decides
// those again. The others keep their fates. A document is dropped only for an earlier one that is kept, and that it was
// compared with itself.

import { setImmediate } from 'node:timers/promises';
import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import { AS_RANKED } from '../catalog/pages.ts';
import type { Outcome } from '../catalog/schema.ts';
import { dedupMode } from '../options/dedup-mode.ts';
import { type Bands, bandNames, FACTS, SAME_WORDS } from './bands.ts';
import { Buckets } from './buckets.ts';
import { ESTIMATE_MARGIN, estimate, MOST_VERIFIED, rounded } from './compare.ts';
import { agreeInFacts } from './facts.ts';
import { jaccard } from './shingles.ts';
import { isOtherSubject } from './subject.ts';
import type { VersionTexts } from './version-texts.ts';
import { isSameKey } from './wording.ts';

const ROWS_BETWEEN_PAUSES = 4096;

/** A candidate, and what dedup last made of it. */
interface Member extends Pick<Outcome, 'original' | 'note'> {
  page: number;
  version: number;
  similarity: number | null;
}

type Decision = Pick<Member, 'original' | 'similarity' | 'note'> & { isExact?: boolean };

const KEPT: Decision = { original: null, similarity: null, note: null };

/** The candidates in some buckets, in dedup's order. Those that outside data has ruled out take no part. */
function membersOf(catalog: Catalog, bands: Bands, all: Buckets[]): Generator<Member> {
  catalog.exec('drop table if exists temp.members; create temp table members (version integer primary key)');
  for (const versions of bands.versionsWhere((row) => all.some((buckets) => buckets.has(row))))
    catalog.run('insert into members select value from json_each(?)', JSON.stringify(versions));
  return catalog.each(`
    select pages.rowid as page, version, original, similarity, note
    from members cross join versions on id = version cross join pages using (url)
    where compared = version and note is not 'reference' order by ${AS_RANKED}`);
}

function store(
  { catalog, options }: CatalogRun,
  page: number,
  { original, similarity, note, isExact }: Decision,
): void {
  const copy = original === null ? null : isExact ? 'duplicate' : 'near-duplicate';
  const detail = copy && (isExact ? 'the same text' : `similarity ${similarity}, --threshold ${options.threshold}`);
  const update = `update pages set copy = ?1, copy_detail = ?2, similarity = ?3, original = ?4, note = ?5,
    duplicate_of = (select url from versions where id = ?4) where rowid = ?6`;
  catalog.run(update, copy, detail, similarity, original, note, page);
}

/**
 * `due` are rows of the bands. With `haveMoved`, they have come, gone or changed their rank since the last walk. Gives
 * the rows that must be decided next, as the fate of an earlier neighbour has changed.
 */
export async function walk(
  run: CatalogRun,
  bands: Bands,
  texts: VersionTexts,
  due: Int32Array,
  haveMoved: boolean,
): Promise<Int32Array> {
  const { threshold } = run.options;
  const mode = dedupMode(run.options);
  const names = bandNames(threshold);
  const twins = new Buckets(bands, [SAME_WORDS], due);
  const near = new Buckets(
    bands,
    names.map((name) => [name]),
    due,
  );
  // Near copies that all stay crowd their buckets, where a true copy of one would then not find it.
  const isCrowded = mode === 'safe' && near.isCrowded;
  if (isCrowded) await bands.learnFacts((row) => near.has(row), texts, run.signal);
  const alike = new Buckets(bands, isCrowded ? names.map((name) => [name, FACTS]) : [], due);
  const all = [twins, near, alike];
  const isDue = new Uint8Array(bands.rows);
  for (const row of due) {
    isDue[row] = 1;
    if (haveMoved) for (const buckets of all) buckets.disturb(row);
  }

  // Members are known by their turns in this walk, which also say which of two is the earlier.
  const turnOf = new Int32Array(bands.rows).fill(-1);
  const versions: number[] = [];
  const originals: number[] = [];

  /** Those of `others` that may well be `threshold` similar, the likeliest first. */
  const likelyAmong = (version: number, others: Iterable<number>): number[] => {
    const own = texts.of(version);
    return Array.from(others, (turn) => ({ turn, guess: estimate(own, texts.of(versions[turn])) }))
      .filter(({ guess }) => guess >= threshold - ESTIMATE_MARGIN)
      .sort((a, b) => b.guess - a.guess || a.turn - b.turn)
      .map(({ turn }) => versions[turn]);
  };

  /** Whether two texts have no other title or headline, and the same facts in the same order. */
  const mayAgree = (own: number, other: number): boolean =>
    !isOtherSubject(texts.of(own).subject, texts.of(other).subject) &&
    isSameKey(texts.wordingOf(own).facts, texts.wordingOf(other).facts);

  const decide = (row: number, version: number): Decision => {
    const sameWords = [...twins.keptBeside(row, new Set())];
    const kept = sameWords.find((turn) => originals[turn] < 0);
    if (kept !== undefined) return { original: versions[kept], similarity: 1, note: null, isExact: true };
    const neighbours = near.keptBeside(row, new Set());
    // What went for a kept document leads its own copies there, however crowded the buckets are.
    const led = sameWords.length > 0 ? turnOf[bands.rowOf(originals[sameWords[0]])] : -1;
    if (led >= 0) neighbours.add(led);
    if (neighbours.size === 0) return KEPT;

    const known = new Map<number, number>();
    /** The first of `likely` that is at least `threshold` similar and is accepted. */
    const match = (likely: number[], accepts = (_: number) => true): Decision | undefined => {
      for (const other of likely.slice(0, MOST_VERIFIED)) {
        const similarity = known.get(other) ?? jaccard(texts.wordsOf(version), texts.wordsOf(other));
        known.set(other, similarity);
        if (similarity < threshold || !accepts(other)) continue;
        const note = isOtherSubject(texts.of(version).subject, texts.of(other).subject) ? 'other-subject' : null;
        return { original: other, similarity: rounded(similarity), note };
      }
    };
    if (mode === 'near') return match(likelyAmong(version, neighbours)) ?? KEPT;
    const rivals = mode === 'safe' ? likelyAmong(version, alike.keptBeside(row, new Set(neighbours))) : [];
    const safe = match(
      rivals.filter((other) => mayAgree(version, other)),
      (other) => agreeInFacts(texts.wordingOf(version).marked, texts.wordingOf(other).marked),
    );
    return safe ?? (match(likelyAmong(version, neighbours)) ? { ...KEPT, note: 'near-copy' } : KEPT);
  };

  const next: number[] = [];
  for (const member of membersOf(run.catalog, bands, all)) {
    const turn = versions.length;
    if (turn % ROWS_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal: run.signal });
    const row = bands.rowOf(member.version);
    const decision = isDue[row] ? decide(row, member.version) : member;
    if (!isDue[row] && all.some((buckets) => buckets.isDisturbed(row))) next.push(row);
    const hasFlipped = (decision.original === null) !== (member.original === null);
    if (hasFlipped) for (const buckets of [near, alike]) buckets.disturb(row);
    if (decision.original !== member.original) twins.disturb(row);
    if (
      decision.original !== member.original ||
      decision.similarity !== member.similarity ||
      decision.note !== member.note
    )
      store(run, member.page, decision);

    turnOf[row] = turn;
    versions.push(member.version);
    originals.push(decision.original ?? -1);
    if (decision.original === null) for (const buckets of all) buckets.keep(row, turn);
    // Of the texts with the same words, the first counts even if it has gone.
    else if (twins.keptBeside(row, new Set()).size === 0) twins.keep(row, turn);
  }
  return Int32Array.from(next);
}
