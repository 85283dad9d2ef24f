// Text at an angle to the rest of its page: a stamp in the margin, or the label of a chart's axis.

import { addTo } from '../../corpus/group.ts';
import { type Line, lineOf, pieceOf } from './lines.ts';
import { type Box, boxAround, middleOf, overlapOf, type Sheet, type Word } from './sheet.ts';
import { UNSPACED } from './spelling.ts';

/** In font sizes: the widest gap between the words of one run. */
const MAX_GAP = 1.5;
/** The share of a page's width that is margin, on each side. */
const MARGIN = 0.09;

const distance = (a: Box, b: Box): number => Math.max(-overlapOf(a, b), a.top - b.bottom, b.top - a.bottom);

/** Words that are drawn one after another, near each other and at one angle. */
function runsOf(words: readonly Word[]): Word[][] {
  const runs: Word[][] = [];
  let last: Word | undefined;
  let box: Box | undefined;
  for (const word of words.toSorted((a, b) => a.drawn - b.drawn)) {
    if (box && last?.angle === word.angle && distance(box, word) < MAX_GAP * word.size) {
      runs[runs.length - 1].push(word);
      box = boxAround([box, word]);
    } else {
      runs.push([word]);
      box = word;
    }
    last = word;
  }
  return runs;
}

function runLine(run: Word[], sheet: Sheet): Line {
  const box = boxAround(run);
  const text = run.map(({ text }, at) => (at === 0 || UNSPACED.test(text[0]) ? text : ` ${text}`)).join('');
  const word = { ...run[0], ...box, text, monospace: false, heading: 0 };
  return { ...lineOf([pieceOf([word])], sheet), text, y: middleOf(box), aside: 'sideways' };
}

/** Puts each run before the first line that is under or level with it. One in the margin opens or closes the page. */
export function withSideways(lines: Line[], words: readonly Word[], sheet: Sheet): Line[] {
  if (words.length === 0) return lines;
  const runs = runsOf(words).map((run) => runLine(run, sheet));
  if (lines.length === 0) return runs;
  const { left, right } = boxAround(lines);
  const before = new Map<number, Line[]>();
  for (const run of runs) {
    const isOnLeft = run.right < Math.min(left, MARGIN * sheet.width);
    run.isStamp = isOnLeft || run.left > Math.max(right, (1 - MARGIN) * sheet.width);
    const at = isOnLeft
      ? 0
      : lines.findIndex((line) => line.y > run.top && overlapOf(line, run) > -4 * run.size && !run.isStamp);
    addTo(before, at, run);
  }
  return [...lines.flatMap((line, at) => [...(before.get(at) ?? []), line]), ...(before.get(-1) ?? [])];
}
