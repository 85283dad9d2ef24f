import type { Line } from './read.ts';

/** Lines drawn one below another: a column, or part of one. */
interface Run {
  lines: Line[];
  left: number;
  right: number;
}

/** A run moves back past at most this many others. That keeps the time linear on a page of scattered labels. */
const MAX_MOVES = 50;
/** A vertical gap of more than this many font sizes starts a new run. */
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
 * Puts a page's lines in reading order. Most PDFs already draw them in that order, even across columns. The exceptions,
 * such as footnotes and text boxes, appear as a run that lies entirely above the one drawn before it, and such a run is
 * moved ahead.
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
