import { diffArrays } from 'diff';

/** In scripts without spaces, each character stands for a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const TOKEN = new RegExp(String.raw`(?:(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])+|.) ?`, 'gsu');
/** Two unrelated passages share runs of so many words by chance. */
const CHANCE_WORDS = 5;
/** Where one side is so many times as long as the other, it is an insertion and no rewording. */
const LOPSIDED = 4;

/** Some words, and which of the two texts has them. */
export interface Piece {
  side: 'both' | 'kept' | 'dropped';
  words: string[];
}

/** Whether the texts really meet in this piece. */
function isAnchor(pieces: Piece[], at: number): boolean {
  const { side, words } = pieces[at];
  const shorterNeighbour = Math.min(pieces[at - 1]?.words.length ?? 0, pieces[at + 1]?.words.length ?? 0);
  return side === 'both' && words.length > CHANCE_WORDS && words.length * LOPSIDED > shorterNeighbour;
}

/**
 * The shortest edit finds the words that follow an insertion one by one inside it, and so cuts it to shreds.
 * This puts the pieces between two anchors together again, if they are such an insertion.
 */
function mended(stretch: Piece[]): Piece[] {
  const kept = stretch.flatMap(({ side, words }) => (side === 'dropped' ? [] : words));
  const dropped = stretch.flatMap(({ side, words }) => (side === 'kept' ? [] : words));
  const most = Math.min(kept.length, dropped.length);
  let end = 0;
  while (end < most && kept.at(-1 - end) === dropped.at(-1 - end)) end++;
  let start = 0;
  while (start < most - end && kept[start] === dropped[start]) start++;
  const [ofKept, ofDropped] = [kept, dropped].map((words) => words.slice(start, words.length - end));
  if (Math.max(ofKept.length, ofDropped.length) < LOPSIDED * Math.min(ofKept.length, ofDropped.length)) return stretch;
  return [
    { side: 'both', words: kept.slice(0, start) },
    { side: 'kept', words: ofKept },
    { side: 'dropped', words: ofDropped },
    { side: 'both', words: kept.slice(kept.length - end) },
  ];
}

/** Two texts as pieces, in order. If they were cut, it ends where they last meet: a cut is no difference. */
export function wordDiff(kept: string, dropped: string, isCut: boolean): Piece[] {
  const edit = diffArrays(kept.match(TOKEN) ?? [], dropped.match(TOKEN) ?? []).map(
    ({ added, removed, value }): Piece => ({ side: added ? 'dropped' : removed ? 'kept' : 'both', words: value }),
  );
  const lastAnchor = edit.findLastIndex((_, at) => isAnchor(edit, at));
  if (isCut && lastAnchor > 0) edit.length = lastAnchor + 1;

  const pieces: Piece[] = [];
  const add = ({ side, words }: Piece): void => {
    const last = pieces.at(-1);
    if (last?.side === side) last.words = last.words.concat(words);
    else if (words.length > 0) pieces.push({ side, words });
  };
  let from = 0;
  for (let at = 0; at <= edit.length; at++) {
    if (at < edit.length && !isAnchor(edit, at)) continue;
    for (const piece of [...mended(edit.slice(from, at)), ...edit.slice(at, at + 1)]) add(piece);
    from = at + 1;
  }
  return pieces;
}
