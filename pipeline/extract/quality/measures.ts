import type { Measures } from '../../corpus/records/measures.ts';
import { phraseShares } from './phrases.ts';
import type { Prose } from './prose.ts';
import { scanWords, wordCounter } from './words.ts';

export const MIN_WORDS = 50;
const SHORT_LINE = 30;
/** Fewer may be meant, as in a text on encodings. */
const MIN_DAMAGES = 3;

const countStopWords = wordCounter('the be to of and that have with');
/** Closing brackets, footnote marks and marks of direction may follow. */
const SENTENCE_END = new RegExp(
  String.raw`(?:[\p{Sentence_Terminal}"'”’“»«」』…]|` +
    // The marks of Tibetan, Khmer and Amharic that Unicode does not list, and what is typed for those of other scripts.
    String.raw`[།༎༔។៕፡]|\p{sc=Greek} ?;|[\p{sc=Armenian}\p{sc=Ethiopic}] ?::?|[\u0900-\u0b7f] ?\||` +
    // Thai and Lao end a sentence with a space.
    String.raw`[\p{sc=Thai}\p{sc=Lao}])(?:[\s)）\u200b-\u200f]|\[\^?\w{1,4}\])*$`,
  'u',
);
/** What windows-1252 makes of the second or third byte of a character in UTF-8. */
const TRAIL = String.raw`[\u0080-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]`;
/** The replacement character, and UTF-8 that was read as windows-1252. */
const DAMAGE = new RegExp(String.raw`\ufffd|Ã[¡-ª¬-º¼-¿]|â€|(?:[ÎÏÐÑ×ØÙ]${TRAIL}){2}|(?:[à-í]${TRAIL}{2}){2}`, 'g');
/** Where one English sentence ends, and another follows. */
const SENTENCE_BREAK = /[.!?]["'”’)]? +["'“‘(]?[A-Z\d]/g;
const FIVE_WORDS = /^(?:\S+\s+){4}\S/;

function occurrences(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}

/** The shares of the lines that repeat an earlier one, and of the characters in those. */
function repeatedShares(lines: readonly string[]): { lines: number; characters: number } {
  // A set would hash every line, and only lines of one length can be equal.
  const lengths = new Map<number, number>();
  for (const { length } of lines) lengths.set(length, (lengths.get(length) ?? 0) + 1);
  const seen = new Set<string>();
  let characters = 0;
  let repeats = 0;
  let repeated = 0;
  for (const line of lines) {
    characters += line.length;
    if (lengths.get(line.length) === 1 || seen.size < seen.add(line).size) continue;
    repeats++;
    repeated += line.length;
  }
  return { lines: repeats / lines.length, characters: repeated / characters };
}

/** For a text that is mostly code or tables, since junk can have the looks of either. */
function ofTechnical({ lines, others: { code, headed, bare }, wordCount }: Prose): Measures {
  if (wordCount < MIN_WORDS) return {};
  const cells = scanWords(bare.join('\n'));
  // A column under a heading may well say the same in every row.
  const unheaded = [...lines, ...code, ...bare];
  const words = scanWords(unheaded.join('\n'));
  return {
    technical_numbers: (cells.count - cells.alphabetic) / wordCount,
    technical_repeated_lines: repeatedShares([...unheaded, ...headed]).characters,
    technical_repeated_5grams: words.count * 2 > wordCount ? phraseShares(words, 5)[5] : undefined,
  };
}

function ofProse({ text, lines, bullets, words }: Prose, isEnglish: boolean): Measures {
  const share = (test: (line: string) => boolean): number => lines.filter(test).length / lines.length;
  const punctuated = lines.filter((line) => SENTENCE_END.test(line.slice(-16)));
  // C4 looks only at the lines that it would keep.
  const sentences = punctuated.filter((line) => FIVE_WORDS.test(line));
  const sum = (count: (line: string) => number): number => sentences.reduce((total, line) => total + count(line), 0);
  const repeated = repeatedShares(lines);
  const phrases = phraseShares(words);
  return {
    word_length: isEnglish ? words.ends[words.count] / words.count : undefined,
    symbols: Math.max(occurrences(text, '#'), occurrences(text, '...') + occurrences(text, '…')) / words.count,
    alphabetic_words: words.alphabetic / words.count,
    stop_words: isEnglish ? countStopWords(words).filter(Boolean).length : undefined,
    bullet_lines: Math.min(1, bullets / lines.length),
    ellipsis_lines: share((line) => /(\.\.\.|…)\]?$/.test(line.slice(-4))),
    short_lines: words.unspaced * 2 < words.count ? share((line) => line.length < SHORT_LINE) : undefined,
    punctuated_lines: punctuated.length / lines.length,
    lines_per_word: (lines.length - 1) / words.count,
    repeated_lines: repeated.lines,
    repeated_line_characters: repeated.characters,
    top_2gram: phrases[2],
    top_3gram: phrases[3],
    top_4gram: phrases[4],
    repeated_5grams: phrases[5],
    repeated_6grams: phrases[6],
    repeated_7grams: phrases[7],
    repeated_8grams: phrases[8],
    repeated_9grams: phrases[9],
    repeated_10grams: phrases[10],
    sentences: isEnglish ? sum((line) => 1 + (line.match(SENTENCE_BREAK)?.length ?? 0)) : undefined,
    curly_brackets: sum((line) => occurrences(line, '{')),
  };
}

/** `whole` is the text with its code and tables. */
export function qualityMeasures(prose: Prose, language: string | null, whole: string): Measures {
  const { text, words, wordCount, isTechnical } = prose;
  const proseShare = isTechnical || wordCount === 0 ? 0 : words.count / wordCount;
  const damages = whole.match(DAMAGE)?.length ?? 0;
  // The rules for shares apply only if most words are prose. Without its code and tables, any other page is just
  // headings and captions, which the thresholds do not fit.
  const measures = proseShare > 0.5 ? ofProse(prose, language === 'en') : ofTechnical(prose);
  measures.words = wordCount;
  measures.prose_share = proseShare;
  measures.garbled_share = damages < MIN_DAMAGES ? 0 : damages / whole.length;
  measures.placeholders = text.match(/lorem ipsum/gi)?.length ?? 0;
  return measures;
}
