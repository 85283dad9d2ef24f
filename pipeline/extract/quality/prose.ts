import { type RowKind, rowKinds } from './tables.ts';
import { scanWords, type Words } from './words.ts';

/** A text without its code and tables, which neither the quality rules nor language detection are meant for. */
export interface Prose {
  text: string;
  /** Trimmed, and none empty. */
  lines: string[];
  /** The lines that are left out: code, and the rows of tables. */
  others: Record<'code' | RowKind, string[]>;
  /** How many of the lines are list items. */
  bullets: number;
  words: Words;
  /** The number of words in the original text, including its code and tables. */
  wordCount: number;
  /** So many lines are unfenced code or arithmetic that the others are comments, results and lone keywords. */
  isTechnical: boolean;
}

const FENCE = /^[ >]*(?:(?:[-*+]|\d{1,9}\.) +)?(`{3,}(?!.*`)|~{3,})/;
const BULLET_LINE = /^ *(?:[•‣◦▪●·]|\\?[-*–] )/;
const CODE_ENDING = /(?:[{}]|[)\]}];)$/;
/** An assignment or equation, a call, a sum, and how a line of common programming languages starts or ends. */
const FORMULA = new RegExp(
  String.raw`[\w)\]%] ?(?:[-+*/:=!<>]?=|≈) ?[\w([{'"$<−-]|[a-z_\d]\((?!s\))|\d [-+*/×÷] \d|\\[a-z]+\{|` +
    String.raw`^(?:from [\w.]+ import |import [\w.]+(?:$|[,;]| as )|#(?:include|define|ifn?def|endif)\b|#!\/|(?:class|if|elif|else|for|while|try|except|with)\b.*:$|return\b)|` +
    String.raw`^<\/?\w+[^<>]*>|['"\])\d],$|[[(]$|\*\/$`,
  'g',
);
/** Every formula has one of these, but for those that start or end a line. */
const FORMULA_MARK = /[=≈(\\]|\d [-+*/×÷]/g;
const MAY_START = /^[a-z#<]/;
const MAY_END = ',[/';
/** A line is technical if it has a formula for every so many characters. A paragraph may well mention one. */
const FORMULA_SPACING = 120;
/** The shares of a text that must be code or arithmetic for all of it to be technical. */
const MIN_TECHNICAL = { lines: 0.2, characters: 0.05 };
const WEB_ADDRESS = /https?:\/\/[^\s'"`<>()]+/g;
const CODE_SIGN = /[=≈(){}[\]<>;\\*/+×÷'"`]|\d - \d/g;
const PLAIN_WORD = /(?<!\S)\p{L}+(?=[,.]?(?!\S))/gu;
/** A line of so many plain words is code only if it has several signs, and not too many words for each. */
const MIN_SENTENCE_WORDS = 8;
const MAX_WORDS_A_SIGN = 15;

function isFormulaic(line: string): boolean {
  const isEnough = (count: number): boolean => count * FORMULA_SPACING >= line.length;
  // A quick count of the most that there can be rules out nearly all lines of prose.
  const atEnds = Number(MAY_START.test(line)) + Number(MAY_END.includes(line[line.length - 1]));
  return isEnough(atEnds + (line.match(FORMULA_MARK)?.length ?? 0)) && isEnough(line.match(FORMULA)?.length ?? 0);
}

/** A sentence stays one with a stray sign in it, and the `=` of a web address assigns nothing. */
function isCode(written: string): boolean {
  const line = written.includes('://') ? written.replace(WEB_ADDRESS, 'url') : written;
  if (!CODE_ENDING.test(line.slice(-2)) && !isFormulaic(line)) return false;
  const signs = line.match(CODE_SIGN)?.length ?? 0;
  const words = line.match(PLAIN_WORD)?.length ?? 0;
  return words < MIN_SENTENCE_WORDS || (signs > 1 && words < signs * MAX_WORDS_A_SIGN);
}

/** A fence that is never closed holds nothing. */
function fencedLines(source: string): Set<string> {
  const code = new Set<string>();
  if (!source.includes('```') && !source.includes('~~~')) return code;
  let open = '';
  let listing: string[] = [];
  for (const line of source.split('\n')) {
    const fence = FENCE.exec(line)?.[1];
    if (open || fence) listing.push(line.trim());
    if (fence && !open) open = fence;
    else if (fence?.startsWith(open)) {
      for (const own of listing) code.add(own);
      [open, listing] = ['', []];
    }
  }
  return code;
}

/**
 * Separates out a text's prose. Code fences and bullets are read from `source`: its Markdown, or else the text itself.
 */
export function proseOf(text: string, source: string): Prose {
  const code = fencedLines(source);
  const all: string[] = [];
  for (const line of text.split('\n')) {
    const trimmed = line.trim();
    if (trimmed) all.push(trimmed);
  }
  const rows = rowKinds(all, source);
  const lines: string[] = [];
  const others: Prose['others'] = { code: [], headed: [], bare: [] };
  const technical = { lines: 0, characters: 0 };
  for (const [at, line] of all.entries()) {
    const row = rows[at];
    if (code.size > 0 && code.has(line)) others.code.push(line);
    else if (row) others[row].push(line);
    else if (isCode(line)) {
      others.code.push(line);
      technical.lines++;
      technical.characters += line.length;
    } else lines.push(line);
  }
  const isAllProse = lines.length === all.length;
  const prose = isAllProse ? text : lines.join('\n');
  const words = scanWords(prose);
  const otherWords = isAllProse ? 0 : scanWords(Object.values(others).flat().join('\n')).count;
  const bullets = source.split('\n').filter((line) => BULLET_LINE.test(line) && !code.has(line.trim())).length;
  const isTechnical =
    technical.lines >= MIN_TECHNICAL.lines * (technical.lines + lines.length) &&
    technical.characters >= MIN_TECHNICAL.characters * (technical.characters + prose.length);
  return { text: prose, lines, others, bullets, words, wordCount: words.count + otherWords, isTechnical };
}
