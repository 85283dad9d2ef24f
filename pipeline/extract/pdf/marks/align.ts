// Finds where the text of a page has gone in the HTML. The layout moves stretches of it about, drops some, and changes
// spaces, hyphens and signs. Letters and digits stay, so only they are compared.

import { addTo } from '../../../corpus/group.ts';

const SCRIPTED = '⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉';
const NONE = 1;
const folded = new Uint16Array(2 ** 16);

/** What a UTF-16 unit is compared as: itself, a raised or lowered digit as a plain one, and any other sign as 0. */
export function letterOf(code: number): number {
  if (folded[code] === 0) {
    const character = String.fromCharCode(code);
    const digit = SCRIPTED.indexOf(character);
    folded[code] = digit >= 0 ? 48 + (digit % 10) : /[\p{L}\p{N}\p{M}\p{Cs}]/u.test(character) ? code : NONE;
  }
  return folded[code] === NONE ? 0 : folded[code];
}

/** The letters and digits of a text, each with its offset there. */
export class Letters {
  readonly codes: number[] = [];
  readonly offsets: number[] = [];

  add(code: number, offset: number): void {
    this.codes.push(code);
    this.offsets.push(offset);
  }

  toString(): string {
    return Buffer.from(new Uint16Array(this.codes).buffer).toString('utf16le');
  }
}

/** Some letters of the page, by their indexes. */
interface Stretch {
  from: number;
  to: number;
}

/** If there are more stretches than places, those nearest to the page's top and foot were dropped as running heads. */
function innermost(stretches: Stretch[], count: number, length: number): Stretch[] {
  const depth = ({ from, to }: Stretch): number => Math.min(from, length - to);
  const kept = stretches.length > count ? stretches.sort((a, b) => depth(b) - depth(a)).slice(0, count) : stretches;
  return kept.sort((a, b) => a.from - b.from);
}

/**
 * For each offset of a transcript's text, the offset of that letter in the HTML, or -1. The longest stretches take their
 * places first, equal ones in order. One that is not found is tried in halves.
 */
export function align(text: string, target: Letters): Int32Array {
  const source = new Letters();
  const byLength: Stretch[][] = [];
  const queue = (from: number, to: number): void => {
    byLength[to - from] ??= [];
    byLength[to - from].push({ from, to });
  };
  for (let at = 0, from = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const letter = letterOf(code);
    if (letter) source.add(letter, at);
    else if (code === 10) {
      queue(from, source.codes.length);
      from = source.codes.length;
    }
  }
  const [wanted, found] = [source.toString(), target.toString()];
  const isTaken = new Uint8Array(found.length);
  const places = new Int32Array(text.length).fill(-1);
  const isGap = ({ offsets }: Letters, at: number): boolean => offsets[at] !== offsets[at - 1] + 1;
  // A short stretch is not looked for inside a word, unless the rest of that word is accounted for.
  const isEdge = (at: number): boolean =>
    isGap(target, at) || isTaken[at - 1] + isTaken[at] > 0 || found[at] > '\u0DFF';

  const placesOf = (key: string): number[] => {
    const starts: number[] = [];
    for (let at = found.indexOf(key); at >= 0; at = found.indexOf(key, at + 1)) {
      const end = at + key.length;
      if (isTaken[at] || isTaken[end - 1] || isTaken.subarray(at, end).includes(1)) continue;
      if (key.length < 8 && !(isEdge(at) && isEdge(end))) continue;
      starts.push(at);
      at = end - 1;
    }
    return starts;
  };
  const halve = ({ from, to }: Stretch): void => {
    for (let step = 0, middle = (from + to) >> 1; step <= to - from; step++) {
      const at = middle + (step % 2 ? (step + 1) / 2 : -step / 2);
      if (at <= from || at >= to || !(isGap(source, at) || wanted[at] > '\u2E7F')) continue;
      queue(from, at);
      queue(at, to);
      return;
    }
  };

  for (let length = byLength.length - 1; length > 0; length--) {
    if (!byLength[length]) continue;
    const alike = new Map<string, Stretch[]>();
    for (const stretch of byLength[length]) addTo(alike, wanted.slice(stretch.from, stretch.to), stretch);
    for (const [key, stretches] of alike) {
      const starts = placesOf(key);
      const placed = innermost(stretches, starts.length, wanted.length);
      for (const [n, { from }] of placed.entries()) {
        isTaken.fill(1, starts[n], starts[n] + length);
        for (let at = 0; at < length; at++) places[source.offsets[from + at]] = target.offsets[starts[n] + at];
      }
      for (const stretch of stretches.slice(placed.length)) halve(stretch);
    }
  }
  return places;
}
