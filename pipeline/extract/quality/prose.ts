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
}

const FENCE = /^[ >]*(?:(?:[-*+]|\d{1,9}\.) +)?(`{3,}(?!.*`)|~{3,})/;
const BULLET_LINE = /^ *(?:[•‣◦▪●·]|\\?[-*–] ).*/gm;
const TABLE_ROW = /^\||\t| \| /;
const CODE_ENDING = /(?:[{}]|[)\]}];)$/;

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
  for (const written of text.split('\n')) {
    const line = written.trim();
    if (!line) continue;
    const isOther = (code.size > 0 && code.has(line)) || TABLE_ROW.test(line) || CODE_ENDING.test(line.slice(-2));
    (isOther ? others : lines).push(line);
  }
  const prose = others.length > 0 ? lines.join('\n') : text;
  const words = scanWords(prose);
  const otherWords = others.length > 0 ? scanWords(others.join('\n')).count : 0;
  const bullets = source.match(BULLET_LINE)?.filter((line) => !code.has(line.trim())).length ?? 0;
  return { text: prose, lines, bullets, words, wordCount: words.count + otherWords };
}
