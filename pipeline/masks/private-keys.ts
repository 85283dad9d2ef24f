import type { Span } from './spans.ts';

/** A blog's editor turns hyphens into dashes. */
const DASHES = String.raw`[\-\u2013\u2014]{2,5}`;
const armour = (word: string): string =>
  `${DASHES} ?${word} (?:(?:[A-Z\\d]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)?|PGP SECRET KEY BLOCK|OpenVPN Static key V1) ?${DASHES}`;
/** What opens a key, as group 1, or closes one. PEM, OpenSSH and PGP have armour, and PuTTY has two fields. */
const MARKER = new RegExp(
  String.raw`(${armour('BEGIN')}|Private-Lines: \d{1,3})|${armour('END')}|Private-MAC: [\da-f]{40,64}`,
  'g',
);
const BASE64 = /[A-Za-z\d+/]{16}[A-Za-z\d+/=]*/g;
/** What may stand between two lines of a key: line breaks, also escaped, quotes, and the signs of a comment. */
const GAP = String.raw`(?:\\[nr]|<br ?/?>|&#\w{2,3};|[^\p{L}\d]){0,80}`;
const HEADERS = String.raw`(?:${GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,120}(?=[\n\\])){0,4}`;
const ONLY_GAP = new RegExp(`^${GAP}$`, 'u');
const BEFORE_BODY = new RegExp(`^${HEADERS}${GAP}$`, 'u');
const MOST_BEFORE_BODY = 600;

/** A word, a path or a row of `x` is no key. */
const looksRandom = (run: string): boolean => new Set(run.slice(0, 64)).size >= 10 && /\d|[A-Z]{2}/.test(run);

/** How much of the text after an opening is a key's. That is all of it, if a closing follows and it is mostly Base64. */
function bodyLength(body: string, isClosed: boolean): number {
  const runs = [...body.matchAll(BASE64)];
  if (!runs.some(([run]) => looksRandom(run))) return 0;
  const encoded = runs.reduce((total, [run]) => total + run.length, 0);
  if (isClosed && encoded >= body.replace(/\s+/g, '').length / 2) return body.length;
  // A key that is cut short, or that has words in its middle, ends with its last line in a row.
  let end = 0;
  for (const { 0: run, index } of runs) {
    const gap = body.slice(end, index);
    const isNext = end > 0 && ONLY_GAP.test(gap) && !gap.includes('```');
    if (isNext || (end === 0 && index <= MOST_BEFORE_BODY && BEFORE_BODY.test(body.slice(0, index))))
      end = index + run.length;
    else if (end > 0 || index > MOST_BEFORE_BODY) break;
  }
  return end;
}

/** Each key with its armour. Armour without a key, as in a manual or a parser, stays. */
export function findPrivateKeys(text: string): Span[] {
  if (!/ KEY|Private-Lines|Static key/.test(text)) return [];
  const markers = [...text.matchAll(MARKER)];
  return markers.flatMap(({ 1: opening, index }, at): Span[] => {
    if (!opening) return [];
    const next: RegExpExecArray | undefined = markers[at + 1];
    const start = index + opening.length;
    const body = text.slice(start, next?.index);
    const closing = next && !next[1] ? next[0] : '';
    const length = bodyLength(body, closing !== '');
    return length === 0 ? [] : [[index, start + length + (length === body.length ? closing.length : 0)]];
  });
}
