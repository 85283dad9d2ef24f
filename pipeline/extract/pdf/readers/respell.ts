// LiteParse writes typographic quotes and dashes as their ASCII likes, and raised digits on the line, and gives no
// baselines. A second reader's runs have what the page shows.

import { centreOf, DESCENT, median, middleOf, overlapOf, type Run, type Word } from '../sheet.ts';

const FLATTENED = /[‘-‟‐-―−⁰¹²³⁴-⁾₀-₎]/g;

function flat(sign: string): string {
  const plain = /[‘-‟‐-―−]/.test(sign) ? sign : sign.normalize('NFKC');
  return plain
    .replace(/[‘-‛]/, "'")
    .replace(/[“-‟]/, '"')
    .replace(/[‐-―−]/, '-');
}

/** Finds the runs that stand where some words do, from left to right. */
export function runFinder(runs: readonly Run[]): (words: readonly Word[]) => Run[] {
  const byHeight = new Map<number, Run[]>();
  for (const run of runs) {
    const height = Math.round(run.baseline);
    if (!byHeight.get(height)?.push(run)) byHeight.set(height, [run]);
  }
  return (words) => {
    const { left, top, bottom, angle } = words[0];
    const span = { left, right: words[words.length - 1].right };
    const found: Run[] = [];
    for (let height = Math.ceil((top + bottom) / 2); angle === 0 && height <= Math.min(bottom + 1, top + 200); height++)
      for (const run of byHeight.get(height) ?? []) if (overlapOf(run, span) > 0) found.push(run);
    return found.sort((a, b) => a.left - b.left);
  };
}

/** Words that are drawn together change only if the runs at their place have the same text. */
export function respell(words: readonly Word[], runs: readonly Run[]): void {
  if (!runs.some(({ text }) => text.search(FLATTENED) >= 0)) return;
  const shown = runs.map(({ text }) => text.replace(/\s/g, '')).join('');
  const wanted = words.map(({ text }) => text).join('');
  // A short text may stand in a long run more than once.
  const share = (words[0].left - runs[0].left) / (runs[runs.length - 1].right - runs[0].left);
  let at = shown
    .replace(FLATTENED, flat)
    .indexOf(wanted.replace(FLATTENED, flat), Math.floor(share * shown.length * 0.9) - 2);
  if (at < 0) return;
  for (const word of words) {
    word.text = shown.slice(at, at + word.text.length);
    at += word.text.length;
  }
}

/** A font's boxes may be of any height, and words that are drawn together all have the size of their first letter. */
export function level(words: readonly Word[], runs: readonly Run[]): void {
  if (words[0].angle !== 0) return;
  const middle = median(words.map(middleOf));
  for (const word of words) {
    const run = runs.find(
      ({ right, size }) => right > centreOf(word) && size > 0.6 * word.size && size < 1.6 * word.size,
    );
    word.size = run?.size ?? word.size;
    word.bottom = run ? run.baseline + DESCENT * word.size : middle + word.size / 2;
    word.top = word.bottom - word.size;
  }
}

/** Whether a number is still taller than the words beside it, and so has raised digits that nothing marks. */
export function hasRaisedDigits(words: readonly Word[]): boolean {
  if (words.length < 2) return false;
  return words.some((word) => {
    if (!/^[^⁰¹²³⁴-⁾]*\d[-+]?\d+\W*$/.test(word.text.slice(-12))) return false;
    const others = words.filter((other) => other !== word);
    const raised = median(others.map(({ top }) => top)) - word.top;
    return raised > 0.15 * word.size && word.bottom - word.top > word.size + raised / 2;
  });
}

/** On some pages LiteParse takes the space beside a narrow letter for one between words, as in "D ay" or "2 024". */
export function rejoin(words: Word[], runs: readonly Run[]): void {
  for (let at = words.length - 1; at > 0; at--) {
    const [before, word] = [words[at - 1], words[at]];
    const gap = (word.left - before.right) / word.size;
    if (gap > 0.12) continue;
    const [whole, apart] = ['', ' '].map((space) =>
      runs.some(({ text }) => text.includes(before.text + space + word.text.slice(0, 2))),
    );
    if (apart || !(whole || Math.abs(gap) < 0.02)) continue;
    before.text += word.text;
    before.right = word.right;
    words.splice(at, 1);
  }
}
