// The numbers behind the quality flags. Every version keeps them, so that a threshold or their export computes nothing.

/** Stored lists go by this order, so a change to it raises the step `extract`. docs/filters.md says what each is. */
// biome-ignore format: one list
export const MEASURES = [
  'words', 'prose_share', 'garbled_share', 'placeholders', 'word_length', 'symbols', 'alphabetic_words', 'stop_words',
  'bullet_lines', 'ellipsis_lines', 'short_lines', 'punctuated_lines', 'lines_per_word', 'repeated_lines',
  'repeated_line_characters', 'top_2gram', 'top_3gram', 'top_4gram', 'repeated_5grams', 'repeated_6grams',
  'repeated_7grams', 'repeated_8grams', 'repeated_9grams', 'repeated_10grams', 'sentences', 'curly_brackets',
  'technical_numbers', 'technical_repeated_lines', 'technical_repeated_5grams',
] as const;

export type Measure = (typeof MEASURES)[number];

/** A text lacks the measure of a rule that does not apply to it. */
export type Measures = Partial<Record<Measure, number>>;

export type Scores = Record<string, number>;

/** Their names in a Document's `scores`. */
export const MEASURE_SCORES: readonly string[] = MEASURES.map((name) => `quality.${name}`);

const PRECISION = 10_000;

/** Most measures are shares, and writing a fraction is slow. So each is written once. */
const shares: (string | undefined)[] = new Array(PRECISION + 1);

function figureOf(value: number): string {
  const parts = Math.round(value * PRECISION);
  if (!(parts >= 0 && parts <= PRECISION)) return String(parts / PRECISION);
  shares[parts] ??= String(parts / PRECISION);
  return shares[parts];
}

/** To four decimals and without their names, such as `120,1,,0.25`. */
export function packed(measures: Measures): string {
  const figures: string[] = [];
  for (const name of MEASURES) {
    const value = measures[name];
    figures.push(value === undefined ? '' : figureOf(value));
  }
  while (figures.at(-1) === '') figures.pop();
  return figures.join();
}

/** One of a packed list, by its place in `MEASURES`. */
export function measureAt(list: string | null, at: number): number | undefined {
  const figure = list?.split(',', at + 1)[at];
  return figure ? Number(figure) : undefined;
}

export function unpacked(list: string | null): Scores {
  const scores: Scores = {};
  for (const [at, figure] of (list?.split(',') ?? []).entries())
    if (figure) scores[MEASURE_SCORES[at]] = Number(figure);
  return scores;
}
