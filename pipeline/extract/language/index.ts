import type { Prose } from '../quality/prose.ts';
import { type Words, wordCounter } from '../quality/words.ts';
import { isoCode } from './codes.ts';

/**
 * For a result of the eld detector, the close relatives that it mistakes for that language. If the page declares one of
 * them, the declaration wins.
 */
const RELATIVES: Record<string, string[] | undefined> = {
  bg: ['mk'],
  es: ['gl'],
  hi: ['ne'],
  hr: ['bs', 'sr'],
  mr: ['ne'],
  nl: ['af'],
  pt: ['gl'],
  sr: ['mk'],
};

const countEnglishWords = wordCounter('the and of to that with this you your from have are be it for is');
/** These words are about a fifth of English prose, so a text that is half in another language stays below this. */
const ENGLISH_SHARE = 0.13;
/** How many different words of the list must occur, since other languages share a few of them. */
const ENGLISH_VARIETY = 6;

const countIndonesianWords = wordCounter('karena bahwa yaitu saja bisa uang berbeda informasi');
const countMalayWords = wordCounter('kerana bahawa iaitu sahaja boleh wang berbeza maklumat');

/** eld reads only 350 bytes of what it is given. */
const MAX_WINDOWS = 7;
const WINDOW_BYTES = 50;
/** A smaller sample costs less, and is enough where one language scores this far above the next. */
const FEW_WINDOWS = 3;
const CLEAR_LEAD = 0.06;
/** The detected language must score this far above the declared one to replace it. */
const MIN_LEAD_OVER_DECLARED = 0.03;

let detector: Promise<typeof import('eld/extrasmall')> | undefined;

/** Joins `windows` evenly spaced excerpts of the text. A short text is returned unchanged. */
function sample(text: string, windows: number): string {
  const width = Math.floor((WINDOW_BYTES * text.length) / Buffer.byteLength(text));
  if (text.length <= width * MAX_WINDOWS) return text;
  return Array.from({ length: windows }, (_, window) => {
    const start = Math.floor(((window + 0.5) * (text.length - width)) / windows);
    const piece = text.slice(start, start + width + 4);
    // Starts at a word, where the script has spaces.
    return piece.slice(piece.slice(0, width / 3).indexOf(' ') + 1);
  }).join(' ');
}

const total = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);

/** eld reports both as Malay. Ties go to Indonesian, which is far more common on the web. */
function malayOrIndonesian(words: Words, stated: string | null): string {
  if (stated === 'ms' || stated === 'id') return stated;
  return total(countMalayWords(words)) > total(countIndonesianWords(words)) ? 'ms' : 'id';
}

/** Templates often declare the wrong language, so `declared` counts only where the text leaves doubt. */
export async function detectLanguage(prose: Prose, declared: string | null): Promise<string | null> {
  const { text, words } = prose;
  const stated = isoCode(declared);
  if (words.alphabetic === 0) return prose.wordCount > 0 ? stated : null;
  const english = countEnglishWords(words).filter(Boolean);
  if (english.length >= ENGLISH_VARIETY && total(english) >= ENGLISH_SHARE * words.count) return 'en';

  detector ??= import('eld/extrasmall');
  const { eld } = await detector;
  let result = eld.detect(sample(text, FEW_WINDOWS));
  if (result.language === stated) return stated;
  const [best = 0, second = 0] = Object.values(result.getScores());
  if (stated || best - second < CLEAR_LEAD || !result.isReliable()) result = eld.detect(sample(text, MAX_WINDOWS));
  if (!result.isReliable()) return stated;
  const detected = result.language === 'ms' ? malayOrIndonesian(words, stated) : result.language;
  if (!stated) return detected;
  const scores = result.getScores();
  // If eld has no score for the declared language, the lead over the second-best language is used instead.
  const rival = scores[stated] ?? Object.values(scores)[1] ?? 0;
  const inDoubt =
    scores[result.language] - rival < MIN_LEAD_OVER_DECLARED || RELATIVES[result.language]?.includes(stated);
  return inDoubt ? stated : detected;
}
