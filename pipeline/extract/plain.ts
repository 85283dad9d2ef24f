import { normalizeText } from '../corpus/parsing/text.ts';
import type { Content } from '../corpus/records/content.ts';

const INLINE_MARK = /[\\`*[\]~$]|<(?! )|&(?=#?\w{1,32};)|(?<![a-zA-Z\d])_|_(?![a-zA-Z\d])/g;
const MAY_HAVE_MARK = /[\\`*[\]~$<&_]/;
const BLOCK_MARK = /^(?:[#>+=|:-]|\d{1,9}(?=[.)](?:\s|$)))/;

function escapeLine(line: string): string {
  const escaped = MAY_HAVE_MARK.test(line) ? line.replace(INLINE_MARK, '\\$&') : line;
  return escaped.replace(BLOCK_MARK, (mark) => (/\d/.test(mark) ? `${mark}\\` : `\\${mark}`));
}

/** Markdown that renders as this text. Indentation goes, since it would open a code block. */
function plainToMarkdown(text: string): string {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.map((line, n) => escapeLine(line) + (line && lines[n + 1] ? '  ' : '')).join('\n');
}

export function textContent(source: string): Content {
  const text = normalizeText(source);
  return { text, markdown: plainToMarkdown(text), isPlain: true };
}
