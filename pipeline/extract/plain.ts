import { parseRow } from '../corpus/parsing/row.ts';
import type { Content } from '../corpus/records/content.ts';
import type { Failure } from '../corpus/records/reasons.ts';

const INLINE_MARK = /[\\`*[\]~$]|<(?! )|&(?=#?\w{1,32};)|(?<![a-zA-Z\d])_|_(?![a-zA-Z\d])/g;
const MAY_HAVE_MARK = /[\\`*[\]~$<&_]/;
const BLOCK_MARK = /^(?:[#>+=|:-]|\d{1,9}(?=[.)](?:\s|$)))/;

function escapeLine(line: string): string {
  const escaped = MAY_HAVE_MARK.test(line) ? line.replace(INLINE_MARK, '\\$&') : line;
  return escaped.replace(BLOCK_MARK, (mark) => (/\d/.test(mark) ? `${mark}\\` : `\\${mark}`));
}

/** Markdown that renders as this text. Indentation goes, since it would open a code block. */
export function plainToMarkdown(text: string): string {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.map((line, n) => escapeLine(line) + (line && lines[n + 1] ? '  ' : '')).join('\n');
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: searching for this one as a string is several times slower
const NUL = /\u0000/g;

export function withoutNuls(text: string): string {
  return text.replace(NUL, '');
}

/**
 * The same text whatever system saved it. This comes before escaping: a NUL could hide a mark, and NFC can make one.
 */
export function normalizeText(text: string): string {
  const clean = withoutNuls(text).normalize('NFC').replace(/\r\n?/g, '\n').trimEnd();
  const firstLine = clean.lastIndexOf('\n', clean.length - clean.trimStart().length) + 1;
  return clean.slice(clean[firstLine] === '\uFEFF' ? firstLine + 1 : firstLine);
}

export function textContent(source: string): Content {
  const text = normalizeText(source);
  return { text, markdown: plainToMarkdown(text), isPlain: true };
}

export function rowContent(line: string): Content | Failure {
  const row = parseRow(line);
  if ('error' in row) return { reason: 'unreadable', detail: row.error };
  return { ...textContent(row.text), title: row.title, extra: row.extra };
}
