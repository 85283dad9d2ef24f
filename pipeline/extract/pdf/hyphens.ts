import { UNSPACED } from './spelling.ts';

/** Says whether a word in lower case, such as `well-known`, has its hyphen within a line too. */
export type Compounds = Pick<ReadonlySet<string>, 'has'>;

/** Words that English also joins to others without a hyphen. */
const PREFIX =
  /^(?:over|under|with|there|where|here|some|every|what|when|which|through|back|down|after|inter|super|counter|multi|micro|meta|mean|else|more|further|never|none|them|your)$/;
const SUFFIX =
  /^(?:able|less|ship|wise|like|ever|self|selves|hood|ward|wards|work|works|line|lines|point|points|space|spaces|load|loads|ally)$/;
/** It is a word even if the file has it nowhere else. */
const ADVERB = /.{4}ly$/;
/** So many letters of its second half tell a word from others, whatever its ending. */
const STEM = 4;

/**
 * The compounds that a file has within a line. In English also those of two words that it has apart and never joined:
 * German and its like join any two words.
 */
function findCompounds(lines: readonly string[]): Compounds {
  const counts = new Map<string, number>();
  // Most words recur, and a search for letters is slow, so each is searched once. A broken word stays in one piece.
  for (const piece of lines
    .join('\n')
    .toLowerCase()
    .split(/ |(?<![-‐\u00AD])\n/))
    counts.set(piece, (counts.get(piece) ?? 0) + 1);
  const words = new Set<string>();
  const stated = new Set<string>();
  let [all, articles] = [0, 0];
  counts.forEach((count, piece) => {
    const isPlain = /^[a-z]+$/.test(piece);
    // The halves of a broken word are no words.
    const text = piece.includes('\n') ? piece.replace(/(?<!\p{L})\p{L}+[-‐\u00AD]\n\p{L}+/gu, ' ') : piece;
    for (const word of isPlain ? [piece] : (text.match(/\p{L}+/gu) ?? [])) {
      words.add(word);
      all += count;
      if (word === 'the') articles += count;
    }
    if (text.includes('-')) for (const compound of text.match(/(?<!\p{L})\p{L}+-\p{L}+/gu) ?? []) stated.add(compound);
  });
  const isEnglish = articles > all / 50;
  if (!isEnglish) words.clear();
  const starts = new Set<string>();
  for (const word of words)
    for (let end = Math.min(word.length, 40); end >= 2 * STEM; end--) starts.add(word.slice(0, end));
  return {
    has(compound) {
      if (stated.has(compound)) return true;
      const [head, tail] = compound.split('-');
      if (head.length < STEM || tail.length < STEM || !words.has(tail)) return false;
      if (!words.has(head) && !ADVERB.test(head)) return false;
      return !PREFIX.test(head) && !SUFFIX.test(tail) && !starts.has(head + tail.slice(0, STEM));
    },
  };
}

/** They are looked for when the first broken word asks, as many files have none. */
export function compoundsIn(lines: readonly string[]): Compounds {
  let found: Compounds | undefined;
  return {
    has(compound) {
      found ??= findCompounds(lines);
      return found.has(compound);
    },
  };
}

/**
 * A wrapped line's text, ready for the next line to be appended: with a space added, or a hyphen removed, as needed. A
 * hyphen stays if the same hyphenated word is in `compounds`.
 */
export function withJoiner(text: string, next: string, compounds: Compounds): string {
  if (text.endsWith('\u00AD')) return text.slice(0, -1);
  const isHyphenated = text.endsWith('-') || text.endsWith('‐');
  const head = isHyphenated ? /([\p{L}\p{N}]+)[-‐]$/u.exec(text.slice(-40))?.[1] : undefined;
  if (head === undefined) return UNSPACED.test(text.slice(-1)) && UNSPACED.test(next[0]) ? text : `${text} `;
  const tail = /^\p{L}+/u.exec(next)?.[0] ?? '';
  // A hyphen before a conjunction stays, as in "pre- and post-war".
  if (/^(and|or|und|oder)$/.test(tail)) return `${text} `;
  const isBroken = /\p{L}{2}$/u.test(head) && /^\p{Ll}/u.test(tail) && !compounds.has(`${head}-${tail}`.toLowerCase());
  return isBroken ? text.slice(0, -1) : text;
}
