// Puts a page's words right before anything is made of them.

import { type Box, median, type Rules, type Sheet, type Word, wordAt } from './sheet.ts';
import { spelled } from './spelling.ts';

/** Slanted text of this size is a watermark. */
const WATERMARK_SIZE = 24;

/** Turns a page whose text is mostly sideways, as a wide table's often is. */
function upright(sheet: Sheet): Sheet {
  const { words } = sheet;
  const lengthAt = (angle: number): number =>
    words.reduce((sum, word) => sum + (word.angle === angle ? word.text.length : 0), 0);
  const angle = [90, 180, 270].find(
    (each) => words.some((word) => word.angle === each) && lengthAt(each) > lengthAt(0),
  );
  if (angle === undefined) return sheet;
  const turned = ({ left, top, right, bottom }: Box): Box => ({ left: -bottom, top: left, right: -top, bottom: right });
  const turnedRules = ({ across, down }: Rules): Rules => ({
    across: down.map(({ at, from, to }) => ({ at, from: -to, to: -from })),
    down: across.map((rule) => ({ ...rule, at: -rule.at })),
  });
  const quarter = {
    ...sheet,
    words: words.map((word) => ({ ...word, ...turned(word), angle: (word.angle + 270) % 360 })),
    rules: turnedRules(sheet.rules),
    shading: turnedRules(sheet.shading),
  };
  return upright(quarter);
}

/** Bold type and shadows are often the same word, drawn again a little to the side. */
function withoutOverprints(words: readonly Word[]): Word[] {
  const seen = new Map<string, Word[]>();
  return words.filter((word) => {
    const same = seen.get(word.text);
    const reach = Math.min(0.2 * word.size, (word.right - word.left) / 2);
    if (same?.some(({ left, top }) => Math.abs(left - word.left) < reach && Math.abs(top - word.top) < 0.2 * word.size))
      return false;
    if (!same?.push(word)) seen.set(word.text, [word]);
    return true;
  });
}

/** Writes each field's value at the top left of its box, in the size of the text around it. */
export function withFields(sheet: Sheet, fields: readonly Word[]): Sheet {
  const size = median(sheet.words.map((word) => word.size)) ?? 10;
  const values = fields.map(({ text, left, top, right, bottom }) => {
    const start = Math.min(top + size / 2, (top + bottom - size) / 2);
    return wordAt(
      text,
      { left, top: start, right: Math.min(right, left + (text.length * size) / 2), bottom: start + size },
      size,
    );
  });
  return { ...sheet, words: [...sheet.words, ...values] };
}

export function tidied(sheet: Sheet): Sheet {
  for (const word of sheet.words) word.text = spelled(word.text);
  const isText = ({ text, angle, size }: Word): boolean =>
    text !== '' && size > 0 && (angle % 90 === 0 || size < WATERMARK_SIZE);
  return upright({ ...sheet, words: withoutOverprints(sheet.words.filter(isText)) });
}
