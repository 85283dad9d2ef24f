// biome-ignore lint/suspicious/noControlCharactersInRegex: searching for this one as a string is several times slower
const NUL = /\u0000/g;

export function withoutNuls(text: string): string {
  return text.replace(NUL, '');
}

/** Without the codes that colour a terminal, as a saved log has them. */
export function withoutColours(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they start with this one
  return text.replace(/\x1b\[[\d;]*[mK]/g, '');
}

/** A NUL, a surrogate, or what NFC may change. It changes nothing below the combining marks, nor dashes and quotes. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: one pass finds them all
const UNUSUAL = /[^\u0001-\u02ff\u2010-\u205f]/;

/** Whether `nfc` and `wellFormed` are sure to leave a text as it is. */
export const isTidy = (text: string): boolean => !UNUSUAL.test(text);

/** No character below the combining marks changes under NFC. V8 knows without a look that a Latin-1 string has no other. */
export function nfc(text: string): string {
  return /[\u0300-\uffff]/.test(text) ? text.normalize('NFC') : text;
}

/**
 * The same text whatever system saved it. This comes before escaping: a NUL could hide a mark, and NFC can make one.
 */
export function normalizeText(text: string): string {
  const composed = isTidy(text) ? text : nfc(withoutNuls(text));
  const clean = (composed.includes('\r') ? composed.replace(/\r\n?/g, '\n') : composed).trimEnd();
  const firstLine = clean.lastIndexOf('\n', clean.length - clean.trimStart().length) + 1;
  return clean.slice(clean[firstLine] === '\uFEFF' ? firstLine + 1 : firstLine);
}

/** Every export format needs valid UTF-8, and C libraries stop at a NUL. */
export function wellFormed(text: string): string {
  return withoutNuls(text.toWellFormed());
}

/**
 * `text.charCodeAt(at)` for loops over characters, which must also read `text.length` only once. V8 has a dozen kinds of
 * string. Where it has met more than four, it looks up each property anew, and such a loop takes five times as long.
 * It is bound, since in a function of ours one caller's read past the end would slow down all callers for good.
 */
export const codeAt: (text: string, at: number) => number = Function.prototype.call.bind(String.prototype.charCodeAt);

/** One space for each run of white space. Single spaces are by far the most, so they are not matched. */
export function collapseSpaces(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ');
}
