import { countLetters, type Signpost } from '../../corpus/records/signpost.ts';
import { CUTS } from './pieces.ts';
import type { Atom } from './split.ts';

/** A heading, and the anchor that leads to it. */
interface Section {
  level: number;
  title: string;
  anchor: string | null;
}

/** An atom, and where in its document it stands. */
export interface Placed extends Atom {
  /** The sections around it, outermost first. */
  path: Section[];
  anchor: string | null;
  /** If a section starts with it, that section's level: 1 to 6 under a heading, or one of `LEVELS`. */
  opens?: number;
}

/** A page, a slide and a sheet share no chunk with another. What has an anchor but no heading is a definition. */
export const LEVELS = { page: 0, slide: 2, definition: 7 };

/** `isPaged` says that the anchors are pages, and `isSlides` that the headings are slides or sheets. */
export function placeAtoms(
  atoms: Atom[],
  signposts: readonly Signpost[],
  { isPaged, isSlides }: { isPaged: boolean; isSlides: boolean },
): Placed[] {
  let path: Section[] = [];
  let anchor: string | null = null;
  let next = 0;
  let isAfterTerm = false;
  /** How far into its block the next piece starts. */
  let read = { line: -1, letters: 0 };
  return atoms.map((atom) => {
    const before = anchor;
    const followsTerm = isAfterTerm;
    let opens: number | undefined;
    const enter = (level: number, title: string): void => {
      path = [...path.filter((outer) => outer.level < level), { level, title, anchor }].filter(
        (own) => own.title !== '',
      );
      opens = Math.min(opens ?? level, isSlides ? LEVELS.page : level);
    };
    for (const { line, heading, text } of atom.pieces) {
      let role: Signpost['role'];
      if (line !== read.line) read = { line, letters: 0 };
      const isPassed = ({ line: own, after = 0 }: Signpost): boolean =>
        own < line || (own === line && after <= read.letters);
      for (; next < signposts.length && isPassed(signposts[next]); next++) {
        const signpost = signposts[next];
        if (signpost.anchor !== undefined) anchor = signpost.anchor;
        if (signpost.closes) enter(signpost.closes, '');
        if (signpost.slide) enter(LEVELS.slide, signpost.slide);
        if (signpost.line === line) role = signpost.role;
      }
      if (signposts[next]?.line === line) read.letters += countLetters(text);
      if (heading && role !== 'aside') enter(heading.level, heading.title);
      isAfterTerm = role === 'term';
    }
    if (anchor !== before) opens = isPaged ? LEVELS.page : (opens ?? LEVELS.definition);
    if (followsTerm) atom.pieces[0].cut = Math.min(atom.pieces[0].cut, CUTS.label);
    return { pieces: atom.pieces, tokens: atom.tokens, path, anchor, opens };
  });
}

/** The sections that hold both atoms, and so all between them. */
export const sharedPath = (first: Placed, last: Placed): Section[] =>
  first.path.filter((section, depth) => section === last.path[depth]);

/** The headings above all of a chunk, and the anchor of the innermost place that holds all of it. */
export function citationOf(atoms: Placed[]): { headings: string[]; anchor: string | null } {
  const [first] = atoms;
  const path = sharedPath(first, atoms[atoms.length - 1]);
  const anchor = atoms.every((atom) => atom.anchor === first.anchor) ? first.anchor : (path.at(-1)?.anchor ?? null);
  return { headings: path.map(({ title }) => title), anchor };
}
