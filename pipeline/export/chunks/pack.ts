// Filling chunks from the front would let one edit move every later boundary. Here neighbours are joined place by
// place, the worst place for a cut first, and equal places in the order of a hash of the text there. Whether a place
// ends up a boundary then depends only on the text near it.

import { CUTS, hashOf, markdownOf, type Piece } from './pieces.ts';
import { LEVELS, type Placed, sharedPath } from './sections.ts';
import type { Limits } from './split.ts';

/** A section may share a chunk if it takes less than this part of one. */
const SMALL_SECTION = 1 / 4;
/** A definition gives up its own anchor to share a chunk only if it takes fewer tokens than these. */
const TINY_DEFINITION = 32;
/** The sum of two counts is near the count of the joined text. Within this part of the limit, that is counted. */
const DOUBT = 0.15;
/** The hash of a text's start outlasts most edits of it. */
const HASHED_CHARACTERS = 16;

export interface Packed {
  atoms: Placed[];
  tokens: number;
}

export function piecesOf(atoms: readonly Placed[]): Piece[] {
  const all: Piece[] = [];
  for (const { pieces } of atoms) for (const piece of pieces) all.push(piece);
  return all;
}

/** The positions between the atoms, in the order in which they are closed. */
function seams(atoms: Placed[]): number[] {
  const keys = atoms.map(({ pieces: [{ cut, text }], opens }) => [
    opens === undefined ? cut : CUTS.block + 1 + LEVELS.definition - opens,
    hashOf(text, 0, HASHED_CHARACTERS),
  ]);
  // Only texts that start alike need a hash of all that they hold.
  const wholes = new Array<number>(atoms.length);
  const wholeAt = (at: number): number => {
    wholes[at] ??= hashOf(atoms[at].pieces[0].text);
    return wholes[at];
  };
  return [...atoms.keys()]
    .slice(1)
    .sort((a, b) => keys[a][0] - keys[b][0] || keys[a][1] - keys[b][1] || wholeAt(a) - wholeAt(b));
}

/** Joins atoms into chunks. Afterwards, no two neighbours within a section would fit into one. */
export function pack(atoms: Placed[], limits: Limits, isExact = false): Packed[] {
  const { count, most, prose } = limits;
  // Each run of joined atoms is known at its first atom, and `firsts` leads there from its last.
  const runs = atoms.map(({ tokens }, at) => ({ end: at + 1, tokens, isCounted: true }));
  const firsts = [...atoms.keys()];
  const countOf = (start: number, end: number): number => count(markdownOf(piecesOf(atoms.slice(start, end))));

  /**
   * A chunk is cited by what holds all of it. Sections under the chunk's own heading cost it nothing. Neighbours with
   * anchors of their own would have to take that of a heading further up, which is worth it only for tiny definitions.
   */
  const staysCited = (start: number, seam: number): boolean => {
    const [first, next] = [atoms[start], atoms[seam]];
    if (first.anchor === next.anchor) return true;
    const shared = sharedPath(first, next).at(-1)?.anchor ?? null;
    const isTiny = Math.max(runs[start].tokens, runs[seam].tokens) < TINY_DEFINITION;
    return shared !== null && (shared === first.anchor || (isTiny && next.opens === LEVELS.definition));
  };

  /** Only whole sections share a chunk, and none with a first one that it outranks. */
  const mayShare = (start: number, seam: number, level: number): boolean => {
    const after = atoms[runs[seam].end];
    return (
      level !== LEVELS.page &&
      (level === LEVELS.definition || atoms[seam].pieces.some(({ heading }) => heading)) &&
      staysCited(start, seam) &&
      level >= (atoms[start].opens ?? (start === 0 ? 0 : Number.POSITIVE_INFINITY)) &&
      (!after || after.opens !== undefined) &&
      Math.max(runs[start].tokens, runs[seam].tokens) < most * SMALL_SECTION
    );
  };

  for (const seam of seams(atoms)) {
    const start = firsts[seam - 1];
    const { end } = runs[seam];
    const { opens, pieces } = atoms[seam];
    if (opens !== undefined && !mayShare(start, seam, opens)) continue;
    const sum = runs[start].tokens + runs[seam].tokens + 1;
    // The parts of one listing or table have each counted its fence or header.
    const sharesFrame = pieces[0].frames.length > Number(pieces[0].isProse ?? false);
    const isCounted = isExact || sharesFrame || Math.abs(sum - prose) < prose * DOUBT;
    const tokens = isCounted ? countOf(start, end) : sum;
    if (tokens > prose) continue;
    runs[start] = { end, tokens, isCounted };
    firsts[end - 1] = start;
  }

  const chunks: Packed[] = [];
  for (let start = 0; start < atoms.length; start = runs[start].end) {
    const { end, tokens, isCounted } = runs[start];
    const chunk = { atoms: atoms.slice(start, end), tokens: isCounted ? tokens : countOf(start, end) };
    chunks.push(...(isCounted || chunk.tokens <= most ? [chunk] : pack(chunk.atoms, limits, true)));
  }
  return chunks;
}
