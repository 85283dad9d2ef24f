// A strike is a line through the middle of some words, which starts and ends where they do.

import { type Box, middleOf, type Rule, type Rules, type Word } from '../sheet.ts';
import { type Cut, markWord } from './marked-words.ts';
import { Nearby } from './nearby.ts';

/** From a word's middle, in its heights. The baseline is 0.3 away, and an underline 0.35 or more. */
const MAX_OFFSET = 0.18;
/** In font sizes. A strike may take in the space beside its words. */
const MAX_OVERHANG = 0.8;
/** In points. Pieces that are closer make one line: a dashed one, or the border of several cells. */
const MAX_GAP = 2;
/** In points: the largest type that is looked for. */
const MAX_SIZE = 72;

interface Stroke extends Rule {
  pieces: Rule[];
}

function joined(rules: readonly Rule[]): Stroke[] {
  const level = ({ at }: Rule): number => Math.round(at * 4);
  const strokes: Stroke[] = [];
  for (const rule of rules.toSorted((a, b) => level(a) - level(b) || a.from - b.from)) {
    const last = strokes[strokes.length - 1];
    if (last && level(last) === level(rule) && rule.from < last.to + MAX_GAP) {
      last.to = Math.max(last.to, rule.to);
      last.pieces.push(rule);
    } else strokes.push({ at: rule.at, from: rule.from, to: rule.to, pieces: [rule] });
  }
  return strokes;
}

/** A word, with its box as it would be if its line were level. */
interface Level extends Box {
  word: Word;
}

function strikesAlong(words: Level[], rules: Rule[], crossing: readonly Rule[], cut: Cut): Rule[] {
  if (words.length === 0 || rules.length === 0) return [];
  const nearby = new Nearby(words, middleOf);
  const reach =
    MAX_OFFSET *
    Math.min(
      MAX_SIZE,
      words.reduce((most, { top, bottom }) => Math.max(most, bottom - top), 0),
    );
  let others: Nearby<Rule> | undefined;
  return joined(rules).flatMap(({ at, from, to, pieces }) => {
    const crossed = nearby
      .between(at - reach, at + reach)
      .filter((box) => box.right > from + 0.5 && box.left < to - 0.5)
      .filter((box) => Math.abs(middleOf(box) - at) <= MAX_OFFSET * (box.bottom - box.top));
    // Formulas build their braces and arrows of signs and rules.
    const text = crossed.map(({ word }) => word.text).join('');
    if (text.replace(/[^\p{L}\p{N}]/gu, '').length <= text.length / 4) return [];
    const first = crossed.reduce((a, b) => (b.left < a.left ? b : a));
    const last = crossed.reduce((a, b) => (b.right > a.right ? b : a));
    const { size } = first.word;
    const covered = Math.min(to, last.right) - Math.max(from, first.left);
    if (Math.max(first.left - from, to - last.right) > MAX_OVERHANG * size) return [];
    if (covered < 0.2 * size || covered < 0.3 * (to - from)) return [];
    // The side of a frame, or a tick on a chart's axis, meets another line.
    others ??= new Nearby(crossing, (rule) => rule.at);
    if (others.between(from - 1, to + 1).some((rule) => rule.from < at + 1 && rule.to > at - 1)) return [];
    const struck = crossed.filter(({ word }) => markWord(word, { left: from, right: to }, { tag: 's' }, cut));
    return struck.length > 0 ? pieces : [];
  });
}

/** Marks the words that are struck out, and gives the rules that do it. */
export function markStrikes(words: readonly Word[], rules: Rules, unseen: ReadonlySet<Rule>, cut: Cut): Set<Rule> {
  if (rules.across.length + rules.down.length === 0) return new Set();
  const [across, down] = [rules.across, rules.down].map((some) => some.filter((rule) => !unseen.has(rule)));
  const level: Level[] = [];
  const sideways: Level[] = [];
  for (const word of words) {
    const { left, top, right, bottom, angle } = word;
    if (angle % 180 === 0) level.push({ left, top, right, bottom, word });
    else if (angle % 90 === 0) sideways.push({ left: top, top: left, right: bottom, bottom: right, word });
  }
  return new Set([...strikesAlong(level, across, down, cut), ...strikesAlong(sideways, down, across, cut)]);
}
