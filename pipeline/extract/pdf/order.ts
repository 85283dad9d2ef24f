import type { Line } from './read.ts';

/** Lines drawn one below another: a column, or part of one. */
interface Run {
  lines: Line[];
  left: number;
  right: number;
}

/** Keeps the time linear on a page of scattered labels, such as a map. */
const MAX_MOVES = 50;
/** In font sizes. Text further down may belong to something else. */
const MAX_STEP = 5;

function runsOf(page: readonly Line[]): Run[] {
  const runs: Run[] = [];
  for (const [n, line] of page.entries()) {
    const step = n === 0 ? -1 : line.y - page[n - 1].y;
    if (step < 0 || step > MAX_STEP * line.size) runs.push({ lines: [], left: line.left, right: line.right });
    const run = runs[runs.length - 1];
    run.lines.push(line);
    run.left = Math.min(run.left, line.left);
    run.right = Math.max(run.right, line.right);
  }
  return runs;
}

function isAbove(run: Run, other: Run): boolean {
  const overlap = Math.min(run.right, other.right) - Math.max(run.left, other.left);
  const narrower = Math.min(run.right - run.left, other.right - other.left);
  return run.lines[run.lines.length - 1].y < other.lines[0].y && overlap > narrower / 2;
}

/**
 * Files mostly draw text in the order it was written, columns included. The exceptions, such as footnotes and text
 * boxes, show as a run that stands wholly above the one drawn before it.
 */
export function inReadingOrder(page: readonly Line[]): Line[] {
  const ordered: Run[] = [];
  for (const run of runsOf(page)) {
    let at = ordered.length;
    while (at > 0 && ordered.length - at < MAX_MOVES && isAbove(run, ordered[at - 1])) at--;
    ordered.splice(at, 0, run);
  }
  return ordered.flatMap(({ lines }) => lines);
}
