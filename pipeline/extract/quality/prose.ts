import { scanWords, type Words } from './words.ts';

/** A text without its code and tables, which neither the quality rules nor language detection are meant for. */
export interface Prose {
  text: string;
  /** Trimmed, and none empty. */
  lines: string[];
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
/** In the scripts of India a bar is often typed for the full stop. */
const TABLE_ROW = /^\||(?<![\u0900-\u0b7f]) \| /;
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
const MIN_TECHNICAL_LINES = 0.2;

const isTableRow = (line: string): boolean => line.includes('\t') || (line.includes('|') && TABLE_ROW.test(line));

function isFormulaic(line: string): boolean {
  const isEnough = (count: number): boolean => count * FORMULA_SPACING >= line.length;
  // A quick count of the most that there can be rules out nearly all lines of prose.
  const atEnds = Number(MAY_START.test(line)) + Number(MAY_END.includes(line[line.length - 1]));
  return isEnough(atEnds + (line.match(FORMULA_MARK)?.length ?? 0)) && isEnough(line.match(FORMULA)?.length ?? 0);
}

function fencedLines(source: string): Set<string> {
  const code = new Set<string>();
  if (!source.includes('```') && !source.includes('~~~')) return code;
  let open = '';
  for (const line of source.split('\n')) {
    const fence = FENCE.exec(line)?.[1];
    if (open || fence) code.add(line.trim());
    if (fence && !open) open = fence;
    else if (fence?.startsWith(open)) open = '';
  }
  return code;
}

/**
 * Separates out a text's prose. Code fences and bullets are read from `source`: its Markdown, or else the text itself.
 */
export function proseOf(text: string, source: string): Prose {
  const code = fencedLines(source);
  const lines: string[] = [];
  const others: string[] = [];
  let technical = 0;
  for (const written of text.split('\n')) {
    const line = written.trim();
    if (!line) continue;
    if ((code.size > 0 && code.has(line)) || isTableRow(line)) others.push(line);
    else if (CODE_ENDING.test(line.slice(-2)) || isFormulaic(line)) {
      others.push(line);
      technical++;
    } else lines.push(line);
  }
  const prose = others.length > 0 ? lines.join('\n') : text;
  const words = scanWords(prose);
  const otherWords = others.length > 0 ? scanWords(others.join('\n')).count : 0;
  const bullets = source.split('\n').filter((line) => BULLET_LINE.test(line) && !code.has(line.trim())).length;
  const isTechnical = technical >= MIN_TECHNICAL_LINES * (technical + lines.length);
  return { text: prose, lines, bullets, words, wordCount: words.count + otherWords, isTechnical };
}
