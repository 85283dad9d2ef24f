// What the check of an extraction has found, and how a Document's `scores` tell of it.

import { MEASURE_SCORES, type Scores } from './measures.ts';

/** Why a page is flagged `partial`. */
export type Shortfall =
  /** It is an e-mail or a PDF that was read without its attachments. */
  | { cause: 'attachments' }
  /** It needs scripts; its rendering met a limit; or it came with the flag, as a row of an export does. */
  | { cause: 'scripts' | 'rendering' | 'earlier' }
  /** It takes text from another file, which is never read. */
  | { cause: 'include' }
  /** The extractor left much out, which `--select` with this selector brings in. */
  | { cause: 'extraction'; select: string }
  /** Not all that a PDF or an office file holds came out. `words` is about how many did not, if that is known. */
  | { cause: 'file'; words?: number };

/** How often a file holds each word and number. */
export type Tally = Map<string, number>;

/** The same before it is counted: the words of `texts`, less those of `leftOut`. */
export interface HeldText {
  texts: string[];
  leftOut: string[];
}

export interface Check {
  /** The share of a web page's content that its Document is estimated to hold, in hundredths from 0 to 1. */
  coverage?: number;
  shortfall?: Shortfall;
}

export const COVERAGE = 'extraction.coverage';

/** A Document's `scores`. */
export function scoresOf(coverage: number | undefined, ofFilters?: Record<string, number>): string | null {
  return coverage === undefined && !ofFilters ? null : JSON.stringify({ [COVERAGE]: coverage, ...ofFilters });
}

/** An ingested row may hold anything here. */
function parsed(scores: string | null): Record<string, unknown> {
  try {
    return scores ? Object(JSON.parse(scores)) : {};
  } catch {
    return {};
  }
}

/** What a row of an export brings along, but for the quality measures, which are taken anew. */
export function carriedIn(scores: string | null): Scores | undefined {
  const carried = Object.entries(parsed(scores)).filter(
    ([name, value]) => Number.isFinite(value) && !MEASURE_SCORES.includes(name),
  );
  return carried.length > 0 ? (Object.fromEntries(carried) as Scores) : undefined;
}

export function coverageIn(scores: string | null): number | undefined {
  const coverage = parsed(scores)[COVERAGE];
  return typeof coverage === 'number' ? coverage : undefined;
}

/** The coverage also moves with what is around the text, such as a sidebar. So it alone makes no new Document. */
export function withoutCoverage(scores: string | null): string | null {
  const { [COVERAGE]: coverage, ...others } = parsed(scores);
  if (coverage === undefined) return scores;
  return Object.keys(others).length > 0 ? JSON.stringify(others) : null;
}
