const WINDOWS = 6;
const WINDOW_LENGTH = 110;
/** Addresses, paths and identifiers belong to no language. */
const NO_WORD = /(?<!\S)[!-~]*?(?::\/\/|www\.|[a-z][@_][a-z])[!-~]*/gi;
const LATIN = /\p{sc=Latin}+/gu;
const OTHER_SCRIPTS = /[^\p{sc=Latin}\p{sc=Common}\p{sc=Inherited}]+/gu;
/** A character of these scripts says as much as several letters. */
const DENSE = /[\u3040-\u9fff\uac00-\ud7af]+/g;
/** Other scripts take in Latin names and terms, and hardly ever the reverse. So they prevail with fewer letters. */
const LATIN_WEIGHT = 0.6;

const lengthIn = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, '').length;

function excerpts(text: string): string {
  if (text.length <= WINDOWS * WINDOW_LENGTH) return text;
  return Array.from({ length: WINDOWS }, (_, window) => {
    const start = Math.floor(((window + 0.5) * (text.length - WINDOW_LENGTH)) / WINDOWS);
    // Without the words that were cut, where the script has spaces.
    return text.slice(start, start + WINDOW_LENGTH).replace(/^\S{0,20}\s|\s\S{0,20}$/g, '');
  }).join(' ');
}

/** What the detectors are given: words from all over the text, on one line and in its main script. */
export function sampleOf(text: string): string {
  const words = excerpts(text).replace(NO_WORD, ' ');
  const others = lengthIn(words, OTHER_SCRIPTS) + 1.5 * lengthIn(words, DENSE);
  const stray = others > LATIN_WEIGHT * lengthIn(words, LATIN) ? LATIN : OTHER_SCRIPTS;
  return words
    .replace(stray, ' ')
    .replace(/[\s\d\p{Cc}\p{Cs}]+/gu, ' ')
    .trim();
}
