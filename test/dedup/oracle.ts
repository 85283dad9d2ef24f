// Dedup as one walk over all candidates in memory. It remembers nothing, so it says what any series of nights must end in.

import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { Catalog } from '../../pipeline/catalog/catalog.ts';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { agreeInFacts } from '../../pipeline/dedup/facts.ts';
import { chooseBands, SIGNATURE_BYTES } from '../../pipeline/dedup/minhash.ts';
import { jaccard } from '../../pipeline/dedup/shingles.ts';
import { signText } from '../../pipeline/dedup/signed.ts';
import { isOtherSubject, subjectOf } from '../../pipeline/dedup/subject.ts';
import { hashTokens } from '../../pipeline/dedup/tokens.ts';
import { wordingOf } from '../../pipeline/dedup/wording.ts';

export const MODES = ['off', 'exact', 'safe', 'near'];

const KEPT_IN_BUCKET = 24;
const MOST_VERIFIED = 12;
const ESTIMATE_MARGIN = 0.18;

const pathAndQuery = (url) => url.replace(/^[^/]*\/\/[^/]*/, '');

/** By first run. Then a canonical page, a silent one, an alias. Then the truly declared language. Equals keep their order. */
function ranked(candidates) {
  const named = new Set(candidates.map(({ firstRun, canonical_url }) => `${firstRun} ${canonical_url}`));
  const standingOf = ({ url, firstRun, canonical_url }) => {
    if (canonical_url && pathAndQuery(canonical_url) !== pathAndQuery(url)) return 2;
    return named.has(`${firstRun} ${url}`) ? 0 : 1;
  };
  return candidates.toSorted(
    (a, b) => a.firstRun - b.firstRun || standingOf(a) - standingOf(b) || a.misdeclaresLanguage - b.misdeclaresLanguage,
  );
}

function signed(document, turn, threshold) {
  const { minhash, words, subject, length } = signText(document.text, subjectOf(document));
  const { facts, marked } = wordingOf(document.text, document.fetched_at);
  const bytes = new Uint8Array(minhash.buffer);
  const { bands, width } = chooseBands(threshold);
  const buckets = Array.from(
    { length: length > 0 ? bands : 0 },
    (_, band) => `${band} ${bytes.subarray(band * width, (band + 1) * width)}`,
  );
  return {
    url: document.url,
    turn,
    bytes,
    words: String(words),
    facts: String(facts),
    subject,
    marked,
    tokens: hashTokens(document.text).slice(),
    buckets,
    bucketsOfAlike: buckets.map((bucket) => `${bucket} ${facts} ${subject}`),
  };
}

const estimate = (a, b) => a.bytes.filter((byte, at) => byte === b.bytes[at]).length / SIGNATURE_BYTES;

/** One of `others` that is at least `threshold` similar and is accepted, trying the likeliest first. */
function match(own, others, threshold, accepts = (_) => true) {
  return [...new Set(others)]
    .map((kept) => ({ kept, guess: estimate(own, kept) }))
    .filter(({ guess }) => guess >= threshold - ESTIMATE_MARGIN)
    .sort((a, b) => b.guess - a.guess || a.kept.turn - b.kept.turn)
    .slice(0, MOST_VERIFIED)
    .map(({ kept }) => ({ kept, similarity: jaccard(own.tokens, kept.tokens) }))
    .find(({ kept, similarity }) => similarity >= threshold && accepts(kept));
}

/** The drops of some Documents in rank order, and how many stay though they reach the threshold. */
function walk(documents, mode, threshold) {
  const result = { drops: [], nearCopies: 0 };
  const [buckets, firstWithWords] = [new Map(), new Map()];
  const keptIn = (names) => names.flatMap((name) => buckets.get(name) ?? []);

  const nearCopyOf = (own, twin) => {
    const neighbours = [...keptIn(own.buckets), ...(twin ? [twin.original] : [])];
    const near = match(own, neighbours, threshold);
    if (mode === 'near') return near;
    const rivals = (mode === 'safe' ? [...neighbours, ...keptIn(own.bucketsOfAlike)] : []).filter(
      (kept) => kept.facts === own.facts && !isOtherSubject(own.subject, kept.subject),
    );
    const safe = match(own, rivals, threshold, (kept) => agreeInFacts(own.marked, kept.marked));
    if (near && !safe) result.nearCopies++;
    return safe;
  };

  for (const [turn, document] of mode === 'off' ? [] : documents.entries()) {
    const own = signed(document, turn, threshold);
    const twin = firstWithWords.get(own.words);
    const isCopy = twin && !twin.original;
    const found = isCopy ? { kept: twin, similarity: 1 } : nearCopyOf(own, twin);
    if (!twin || !found) firstWithWords.set(own.words, { ...own, original: found?.kept });
    if (found) {
      result.drops.push({
        url: own.url,
        reason: isCopy ? 'duplicate' : 'near-duplicate',
        duplicate_of: found.kept.url,
        similarity: Math.round(found.similarity * 1e4) / 1e4,
      });
    } else {
      for (const name of [...own.buckets, ...own.bucketsOfAlike])
        buckets.set(name, [...keptIn([name]), own].slice(0, KEPT_IN_BUCKET));
    }
  }
  return result;
}

/** The Documents of the pages that have passed the filters, in the order of the page list. */
export function candidatesOf(space) {
  const catalog = Catalog.snapshot(layoutOf(space.corpus));
  try {
    const reader = catalog.reader();
    const passed =
      'select cited, remarks from pages join versions on id = current where pages.url = ? and failure is null';
    return space.pages().flatMap(({ url, first_run = 0 }) => {
      const row = catalog.get(passed, url);
      if (!row) return [];
      const { misdeclaresLanguage = false } = JSON.parse(row.remarks ?? '{}');
      return { ...reader.document(row.cited), firstRun: first_run, misdeclaresLanguage };
    });
  } finally {
    catalog.close();
  }
}

/** Holds a corpus's fates against the walk. */
export function expectOracle(space, { dedup, threshold }, message) {
  const manifest = JSON.parse(readFileSync(layoutOf(space.corpus).manifest, 'utf8'));
  const candidates = candidatesOf(space);
  const { drops, nearCopies } = walk(ranked(candidates), dedup, threshold);
  const byUrl = (list) =>
    Object.fromEntries(
      list.map(({ url, reason, duplicate_of, similarity }) => [url, [reason, duplicate_of, similarity]]),
    );
  expect(byUrl(space.drops().filter(({ reason }) => reason.endsWith('duplicate'))), message).toEqual(byUrl(drops));
  expect([manifest.counts.near_copies ?? 0, manifest.counts.exported], message).toEqual([
    nearCopies,
    candidates.length - drops.length,
  ]);
}
