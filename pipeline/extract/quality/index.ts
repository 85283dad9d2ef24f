import type { Measure, Measures } from '../../corpus/records/measures.ts';
import { QUALITY_FLAGS, type QualityFlag } from '../../corpus/records/quality-flags.ts';
import { MIN_WORDS } from './measures.ts';

/** Each is false of a measure that the text lacks. */
type Rule = (measures: Record<Measure, number>) => boolean;

// The thresholds are those of Gopher (Rae et al. 2021, A.1.1 and table A1), C4 (Raffel et al. 2020, 2.2) and FineWeb
// (Penedo et al. 2024, 3.6). Those for technical texts are our own: real code and tables stay below them.
const RULES: Partial<Record<QualityFlag, Rule>> = {
  'few-words': (own) => own.words < MIN_WORDS,
  'many-words': (own) => own.words > 100_000,
  'word-length': (own) => own.word_length < 3 || own.word_length > 10,
  symbols: (own) => own.symbols > 0.1,
  'non-alphabetic': (own) => own.alphabetic_words < 0.8 || own.technical_numbers > 0.9,
  'no-stop-words': (own) => own.stop_words < 2,
  'bullet-lines': (own) => own.bullet_lines > 0.9,
  'ellipsis-lines': (own) => own.ellipsis_lines > 0.3,
  'short-lines': (own) => own.short_lines >= 0.67,
  'unpunctuated-lines': (own) => own.punctuated_lines <= 0.12,
  'repeated-lines': (own) =>
    own.repeated_lines > 0.3 || own.repeated_line_characters >= 0.1 || own.technical_repeated_lines > 0.9,
  'repeated-phrases': (own) =>
    own.top_2gram > 0.2 ||
    own.top_3gram > 0.18 ||
    own.top_4gram > 0.16 ||
    own.repeated_5grams > 0.15 ||
    own.repeated_6grams > 0.14 ||
    own.repeated_7grams > 0.13 ||
    own.repeated_8grams > 0.12 ||
    own.repeated_9grams > 0.11 ||
    own.repeated_10grams > 0.1 ||
    own.technical_repeated_5grams > 0.85,
  'few-sentences': (own) => own.sentences < 3,
  'curly-brackets': (own) => own.curly_brackets > 0,
  placeholder: (own) => own.placeholders > 0,
  garbled: (own) => own.garbled_share >= 0.0005,
};

export function qualityFlags(measures: Measures): QualityFlag[] {
  return QUALITY_FLAGS.filter((flag) => RULES[flag]?.(measures as Record<Measure, number>));
}
