import { random } from '../support/text.ts';

/** The definition, written apart from the product's: sets of lower-case 5-word shingles. */
export function trueJaccard(a, b) {
  const shingles = (text) => {
    const words = text.toLowerCase().match(/[a-z0-9_]+/g) ?? [];
    const count = words.length === 0 ? 0 : Math.max(1, words.length - 4);
    return new Set(Array.from({ length: count }, (_, at) => words.slice(at, at + 5).join(' ')));
  };
  const [left, right] = [shingles(a), shingles(b)];
  const shared = [...left].filter((shingle) => right.has(shingle)).length;
  return shared / (left.size + right.size - shared || 1);
}

const ENGLISH = 'the and of to that with this you from have'.split(' ');

/** Every fourth is English, or finding the language would take most of a test's time. */
export function words(seed, count) {
  const next = random(seed);
  return Array.from({ length: count }, (_, at) =>
    at % 4 === 3 ? ENGLISH[Math.floor(next() * ENGLISH.length)] : `w${Math.floor(next() * 1e6).toString(36)}`,
  );
}

/** Pairs of texts of 60 to 460 words, whose similarities are spread around `threshold`. */
export function plantedPairs(threshold, count) {
  const next = random(`pairs ${threshold}`);
  return Array.from({ length: count }, (_, pair) => {
    const original = words(`${threshold} ${pair}`, 60 + Math.floor(next() * 400));
    const aim = Math.min(0.99, threshold - 0.05 + next() * 0.16);
    // Each changed word spoils up to five shingles.
    const changes = Math.max(1, Math.round((((1 - aim) / (1 + aim)) * original.length) / 4.5));
    const copy = [...original];
    for (let change = 0; change < changes; change++) copy[Math.floor(next() * copy.length)] = `other${pair}x${change}`;
    const [a, b] = [original.join(' '), copy.join(' ')];
    return { a, b, similarity: trueJaccard(a, b) };
  });
}
