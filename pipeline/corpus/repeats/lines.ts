// Which lines of a document `--drop-lines` counts, and which it may take out.

import { outsideMixedLists, unlessAll } from './furniture.ts';
import { type Passage, passageKey } from './passages.ts';

/** What is to go from the Documents of one part. */
export interface Cuts {
  /** The keys of the learnt lines that occur in it. */
  keys: number[];
  /** The Documents that keep some of them, each by its position in the part. */
  kept: [position: number, keys: number[]][];
}

/** A shorter line is a label or an answer, such as "Returns" or "Yes.", which means something else in each place. */
const LEAST_LETTERS = 12;
/** A data set's code has no fences. In doubt, a line with these signs is code. */
const CODE_SIGNS = /[={}\\]|<\/?\w|[\w>][([]|\w_\w|::|->|^(?:[#$%@;]|\/[/*]|\*\/|--|>>>|"""|''')/;
const SENTENCE_END = /\p{Sentence_Terminal}[\p{Pe}\p{Pf}"']*$/u;
const LOWER_CASE = /^\p{Ll}/u;

/** 52 bits of the passage's key, which a number holds exactly. */
export const lineKey = ({ wording }: Passage): number => Number.parseInt(passageKey(wording).slice(0, 13), 16);

/** The lines of a text that was wrapped within a sentence belong together. Any other line is a run by itself. */
function runsOf(passages: Passage[]): Passage[][] {
  const runs: Passage[][] = [];
  for (const [at, passage] of passages.entries()) {
    const before = passages[at - 1];
    const goesOn =
      before?.textLine === passage.textLine - 1 &&
      before.kind !== 'heading' &&
      !SENTENCE_END.test(before.wording) &&
      LOWER_CASE.test(passage.wording);
    if (goesOn) runs[runs.length - 1].push(passage);
    else runs.push([passage]);
  }
  return runs;
}

function isProse(run: Passage[]): boolean {
  // Such as `import numpy as np`.
  const isStatement = LOWER_CASE.test(run[0].wording) && !SENTENCE_END.test(run[run.length - 1].wording);
  return (
    !isStatement &&
    run.every(({ kind, wording }) => kind === 'prose' && !CODE_SIGNS.test(wording)) &&
    run.reduce((total, { letters }) => total + letters.length, 0) >= LEAST_LETTERS
  );
}

export function proseKeys(passages: Passage[]): number[] {
  return [...new Set(runsOf(passages).filter(isProse).flat().map(lineKey))];
}

/** The passages that go for their keys, together with those that go `already`. */
export function withRepeatedLines(passages: Passage[], already: Passage[], goes: (key: number) => boolean): Passage[] {
  const runs = runsOf(passages).filter((run) => isProse(run) && run.every((passage) => goes(lineKey(passage))));
  const repeated = new Set([...already, ...runs.flat()]);
  const found = new Set([...already, ...outsideMixedLists(passages, (passage) => repeated.has(passage))]);
  const all = unlessAll(
    passages,
    passages.filter((passage) => found.has(passage)),
  );
  return all.length > 0 ? all : already;
}
