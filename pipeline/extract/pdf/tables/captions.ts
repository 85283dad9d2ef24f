// "Table 3" says that a table is near, and is no part of it.

import { type Box, type Word, within } from '../sheet.ts';
import { type Phrase, phraseLines } from './phrases.ts';

const CAPTION =
  /^(?:tab(?:le|leau|el|ell[ae]?|ela|la|lo|ulka|\.)|taulukko|таблица|таблиця|πίνακας|表|표) ?(?:[a-z]?[.-]?\d|[ivx]+\b)/iu;
/** In points: how far above a table its caption may start, and how far below. */
const [ABOVE, BELOW] = [60, 30];

export const isCaption = ([{ words }]: readonly Pick<Phrase, 'words'>[]): boolean =>
  CAPTION.test(`${words[0].text} ${words[1]?.text ?? ''}`);

export function hasCaption(box: Box, words: readonly Word[]): boolean {
  return [
    { ...box, top: box.top - ABOVE, bottom: box.top },
    { ...box, top: box.bottom, bottom: box.bottom + BELOW },
  ].some((near) => phraseLines(within({ ...near, left: box.left - ABOVE }, words), []).some(isCaption));
}
