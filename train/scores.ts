import type { Truth } from './sets.ts';

/**
 * How a page's extracted text overlaps its labels, in the unit of the set's own benchmark: words, shingles or snippets.
 * `got` is the number extracted, `wanted` the number labelled as content, and `hits` the number in both.
 */
export interface Overlap {
  hits: number;
  got: number;
  wanted: number;
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const squeeze = (text: string) => text.replace(/\s+/g, ' ').trim();
const mean = (values: number[]) => values.reduce((total, value) => total + value, 0) / values.length;
const harmonic = (precision: number, recall: number) => (2 * precision * recall) / (precision + recall) || 0;

function unitsOf(text: string, metric: Truth['metric']): string[] {
  if (metric === 'words') return wordsOf(text.toLowerCase());
  const words = wordsOf(text);
  return words.slice(0, Math.max(1, words.length - 3)).map((_, at) => words.slice(at, at + 4).join(' '));
}

export function overlapOf(text: string, truth: Truth): Overlap {
  if (truth.metric === 'snippets') {
    const flat = squeeze(text);
    const count = (snippets: string[] = []) => snippets.filter((snippet) => flat.includes(squeeze(snippet))).length;
    return { hits: count(truth.with), got: count(truth.with) + count(truth.without), wanted: truth.with?.length ?? 0 };
  }
  const wanted = unitsOf(truth.text ?? '', truth.metric);
  const got = unitsOf(text, truth.metric);
  const unmatched = new Map<string, number>();
  for (const unit of wanted) unmatched.set(unit, (unmatched.get(unit) ?? 0) + 1);
  const hits = got.filter((unit) => {
    const left = unmatched.get(unit) ?? 0;
    unmatched.set(unit, left - 1);
    return left > 0;
  });
  return { hits: hits.length, got: got.length, wanted: wanted.length };
}

/**
 * A set's F1. For words it is the mean of the pages' F1. For shingles it combines mean precision and mean recall, and
 * for snippets the counts are pooled over all pages.
 */
export function f1Of(overlaps: Overlap[], metric: Truth['metric']): number {
  const pageF1 = ({ hits, got, wanted }: Overlap) => (got + wanted === 0 ? 1 : (2 * hits) / (got + wanted));
  if (metric === 'words') return mean(overlaps.map(pageF1));
  const ratio = (of: 'got' | 'wanted') =>
    metric === 'shingles'
      ? mean(overlaps.filter((overlap) => overlap[of] > 0).map((overlap) => overlap.hits / overlap[of]))
      : mean(overlaps.map((overlap) => overlap.hits)) / mean(overlaps.map((overlap) => overlap[of]));
  return harmonic(ratio('got'), ratio('wanted'));
}

export function recallOf(text: string, wantedText: string): number {
  const { hits, wanted } = overlapOf(text, { url: '', type: 'article', metric: 'words', text: wantedText });
  return hits / wanted;
}
