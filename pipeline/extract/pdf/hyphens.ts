import { UNSPACED } from './spelling.ts';

/**
 * A wrapped line's text, ready for the next line to be appended: with a space added, or a hyphen removed, as needed. A
 * hyphen stays if the same hyphenated word is in `compounds`, the ones that the document has within a line.
 */
export function withJoiner(text: string, next: string, compounds: ReadonlySet<string>): string {
  if (text.endsWith('\u00AD')) return text.slice(0, -1);
  const head = /([\p{L}\p{N}]+)[-‐]$/u.exec(text.slice(-40))?.[1];
  if (head === undefined) return UNSPACED.test(text.slice(-1)) && UNSPACED.test(next[0]) ? text : `${text} `;
  const tail = /^\p{L}+/u.exec(next)?.[0] ?? '';
  // A hyphen before a conjunction stays, as in "pre- and post-war".
  if (/^(and|or|und|oder)$/.test(tail)) return `${text} `;
  const isBroken = /\p{L}{2}$/u.test(head) && /^\p{Ll}/u.test(tail) && !compounds.has(`${head}-${tail}`.toLowerCase());
  return isBroken ? text.slice(0, -1) : text;
}
