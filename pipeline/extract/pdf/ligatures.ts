// A font may not say which letters a ligature stands for. PDFium then gives its code, which is a control character.

import type { Word } from './sheet.ts';

const GAP = /\p{Cc}(?=[a-z]{2})|(?<=[a-z]{2})\p{Cc}/u;
/** In the order in which both of TeX's encodings have them, from the codes 11 and 27. */
const LIGATURES = ['ff', 'fi', 'fl', 'ffi', 'ffl'];

const lettersOf = (text: string): string => text.toLowerCase().replace(/\P{L}+/gu, '');

/** Completes the words that one ligature makes into a known one. Gives the others. */
function complete(words: Word[], known: readonly Word[]): Word[] {
  const spellings = new Set(known.map(({ text }) => lettersOf(text.normalize('NFKC'))));
  return words.filter((word) => {
    const whole = [...LIGATURES, 'ti', 'tt', 'ft', 'Th']
      .map((letters) => word.text.replace(GAP, letters))
      .find((text) => spellings.has(lettersOf(text)));
    word.text = whole ?? word.text;
    return whole === undefined;
  });
}

/** `reread` gives the page's words as PDF.js reads them, which knows a glyph by its name. */
export async function completeLigatures(words: readonly Word[], reread: () => Promise<Word[]>): Promise<void> {
  let open = words.filter(({ text }) => GAP.test(text));
  if (open.length > 0) open = complete(open, words);
  if (open.length > 0) open = complete(open, await reread());
  // A font of bitmaps has no names, and comes from TeX.
  for (const word of open)
    word.text = word.text.replace(/\p{Cc}/gu, (code) => LIGATURES[(code.charCodeAt(0) - 11) % 16] ?? '');
}
