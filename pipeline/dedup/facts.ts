// A text's facts are what a rewording leaves alone: its numbers, signs, names and negations. Under `--dedup safe`, two
// texts are copies only if they have the same facts in the same places.

import { diffArrays } from 'diff';
import { codeAt } from '../corpus/parsing/text.ts';
import { IS, OPPOSITE_PAIRS } from './lexicon.ts';
import { findStamps } from './stamps.ts';
import { addKinds, hashOfWord, MARK_BITS, NEGATING_HASHES, type Tokens } from './tokens.ts';

/** The values of a token's `MARK_BITS`. Only a `FACT` is sure enough to go into the key of a text's facts. */
export const FACT = 1;
/** Two kinds of word that begin a sentence: one that looks like a verb or a label, and one that may well be a name. */
const UNLIKELY_NAME = 2;
const LIKELY_NAME = 3;
/** See `IS.character`. Two of them may be a name. */
const CHARACTER = 4;

/** Texts that need more edits are not compared to the end, and both stay. */
const MOST_EDITS = 2000;

/** A period belongs to a number that stands up to so many tokens before it. */
const PERIOD_REACH = 6;

const NOTABLE = IS.fact | IS.sign | IS.character | IS.period | IS.capital | IS.innerCapital;
const SPACE = 0x20;
/** `text[at]`, or nothing outside the text. It is quicker for the same reason as `codeAt`. */
const characterAt = (text: string, at: number): string => String.prototype.charAt.call(text, at);
const isSpaced = (text: string, start: number, end: number): boolean =>
  codeAt(text, start - 1) === SPACE && codeAt(text, end) === SPACE;

const ENDS_SENTENCE = /[.!?:\n\t"“„«•]/;
/** The full stop of "Dr. Smith" ends no sentence. */
const ABBREVIATION_LETTERS = 2;

/** Whether a dash, bracket or asterisk has a meaning: beside a number or a sign, or as an operator between short names. */
function isOperator(text: string, { kinds, starts, ends, count }: Tokens, at: number): boolean {
  if (at === 0 || text.slice(ends[at - 1], starts[at]).includes('\n')) {
    // At the start of a line it is a bullet, unless something follows at once.
    if (starts[at + 1] !== ends[at] && characterAt(text, starts[at]) !== '(') return false;
  }
  const isTerm = (other: number): boolean =>
    other >= 0 && other < count && ((kinds[other] & (IS.number | IS.sign)) !== 0 || ends[other] - starts[other] === 1);
  const isPrefix =
    starts[at + 1] === ends[at] && ends[at - 1] !== starts[at] && !'([{'.includes(characterAt(text, starts[at]));
  return isTerm(at - 1) || isTerm(at + 1) || isPrefix || ' * - '.includes(text.slice(starts[at] - 1, ends[at] + 1));
}

/** Whether a word is joined to the next as in `user.name`, `ann@example.org` or `open(`. */
function isJoined(text: string, { starts, ends, count }: Tokens, at: number): boolean {
  if (at < 0 || at + 1 >= count) return false;
  return starts[at + 1] === ends[at] + 1
    ? characterAt(text, ends[at]) === '.'
    : starts[at + 1] === ends[at] && characterAt(text, ends[at]) === '(';
}

/** Whether a word numbers an item, as in "4(b)" or "(iv)". */
function isItemLabel(text: string, { starts, ends }: Tokens, at: number): boolean {
  return characterAt(text, ends[at]) === ')' && /^(?:[a-z]|[ivx]{2,5})$/.test(text.slice(starts[at], ends[at]));
}

function beginsSentence(text: string, { kinds, starts, ends }: Tokens, at: number): boolean {
  if (at === 0 || kinds[at - 1] & IS.sign) return true;
  const gap = text.slice(ends[at - 1], starts[at]);
  const isAbbreviated =
    gap === '. ' && kinds[at - 1] & IS.capital && ends[at - 1] - starts[at - 1] <= ABBREVIATION_LETTERS + 1;
  return !isAbbreviated && ENDS_SENTENCE.test(gap);
}

const PREFILTER_SHIFT = 22;
const mayBeInitial = new Uint8Array(2 ** (32 - PREFILTER_SHIFT));

/** A capital at the start of a sentence proves nothing. Such a word is a name unless something speaks against it. */
function markInitials(text: string, tokens: Tokens, initials: number[]): void {
  const { hashes, kinds, ends, count } = tokens;
  const unseen = new Set(initials.map((at) => hashes[at]));
  // A table of the hashes' high bits rules out most words before the slower look-up.
  mayBeInitial.fill(0);
  for (const hash of unseen) mayBeInitial[hash >>> PREFILTER_SHIFT] = 1;
  for (let at = 0; at < count && unseen.size > 0; at++)
    if (mayBeInitial[hashes[at] >>> PREFILTER_SHIFT] && !(kinds[at] & IS.capital))
      unseen.delete(hashes[at] & ~MARK_BITS);
  for (const at of initials) {
    if (!unseen.has(hashes[at])) continue;
    const hasNext = at + 1 < count && !(kinds[at + 1] & IS.capital) && characterAt(text, ends[at]) === ' ';
    if (!hasNext) hashes[at] |= FACT;
    else if (kinds[at] & IS.inflected || kinds[at + 1] & IS.link || characterAt(text, ends[at + 1]) === ':')
      hashes[at] |= UNLIKELY_NAME;
    else hashes[at] |= kinds[at + 1] & IS.predicate ? FACT : LIKELY_NAME;
  }
}

/** Marks what a token and its neighbours show. Gives the places of the words that have their capital at a sentence's start. */
function markTokens(text: string, tokens: Tokens): number[] {
  const { hashes, kinds, starts, ends, count } = tokens;
  const initials: number[] = [];
  for (let at = 0; at < count; at++) {
    const kind = kinds[at];
    // Most words are of no kind, stand between spaces, and follow a word that governs none.
    if (!(kind & NOTABLE) && at > 0 && !(kinds[at - 1] & IS.governing) && isSpaced(text, starts[at], ends[at]))
      continue;
    const isSign = kind & IS.sign && (kind & IS.fact || isOperator(text, tokens, at));
    // An operator's operands are names, too.
    if (isSign && !(kind & IS.punctuating))
      for (const near of [at - 1, at + 1])
        if (near >= 0 && near < count) hashes[near] = (hashes[near] & ~MARK_BITS) | FACT;
    const isGoverned = at > 0 && kinds[at - 1] & IS.governing && starts[at] - ends[at - 1] <= 1 && !(kind & IS.sign);
    const isGivenName = kind & IS.character && ((kinds[at - 1] ?? 0) | (kinds[at - 2] ?? 0)) & IS.surname;
    const isPeriod =
      kind & IS.period && kinds.subarray(Math.max(0, at - PERIOD_REACH), at).some((before) => before & IS.governing);
    if (isSign || isGoverned || isGivenName || isPeriod || kind & (IS.fact | IS.innerCapital)) hashes[at] |= FACT;
    else if (kind & IS.character) hashes[at] |= hashes[at] & FACT ? 0 : CHARACTER;
    else if (kind & IS.sign) continue;
    else if (isJoined(text, tokens, at) || isJoined(text, tokens, at - 1) || isItemLabel(text, tokens, at))
      hashes[at] |= FACT;
    else if (!(kind & IS.capital) || hashes[at] & FACT) continue;
    else if (!beginsSentence(text, tokens, at)) hashes[at] |= FACT;
    else if (!(kind & IS.opener)) initials.push(at);
  }
  return initials;
}

/** Sets the `MARK_BITS` of a text's tokens. `fetchedAt` tells the time of the visit from other times. */
export function markFacts(text: string, tokens: Tokens, fetchedAt: string | null): void {
  const { hashes, starts, count } = tokens;
  addKinds(text, tokens);
  const initials = markTokens(text, tokens).filter((at) => !(hashes[at] & FACT));
  markInitials(text, tokens, initials);
  for (const [start, end] of findStamps(text, fetchedAt))
    for (let at = 0; at < count && starts[at] < end; at++) if (starts[at] >= start) hashes[at] &= ~MARK_BITS;
}

const OPPOSITES = new Set([
  ...NEGATING_HASHES,
  ...OPPOSITE_PAIRS.map(([one, other]) => hashOfWord(one) ^ hashOfWord(other)),
]);

/** Whether the words that one text has in the place of another's say something else. */
function disagree(ours: number[], theirs: number[]): boolean {
  const differ = (mark: number): string[] | null => {
    const found = [ours, theirs].map((words) => String(words.filter((word) => (word & MARK_BITS) === mark)));
    return found[0] === found[1] ? null : found;
  };
  if (differ(FACT) || differ(LIKELY_NAME) || differ(UNLIKELY_NAME)?.every(Boolean)) return true;
  if ([ours, theirs].some((words) => words.filter((word) => (word & MARK_BITS) === CHARACTER).length > 1)) return true;
  return ours.some((word) => theirs.some((other) => OPPOSITES.has((word ^ other) & ~MARK_BITS)));
}

/** Whether two texts, as their marked tokens, have the same facts wherever they differ. */
export function agreeInFacts(ours: Int32Array, theirs: Int32Array): boolean {
  const edit = diffArrays([...ours], [...theirs], {
    comparator: (word, other) => ((word ^ other) & ~MARK_BITS) === 0,
    maxEditLength: MOST_EDITS,
  });
  if (!edit) return false;
  return edit.every(({ added, removed, value }, at) => {
    if (removed) return !disagree(value, edit[at + 1]?.added ? edit[at + 1].value : []);
    return !added || edit[at - 1]?.removed || !disagree([], value);
  });
}
