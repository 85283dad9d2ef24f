import type { Prose } from './quality/prose.ts';
import { wordCounter } from './quality/words.ts';

const ISO_639_1 = new Set(
  (
    'aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee ' +
    'el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is ' +
    'it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms ' +
    'mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk ' +
    'sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi ' +
    'yo za zh zu'
  ).split(' '),
);

/** Languages that eld takes for a close relative. The page's own word decides between them. */
const RELATIVES: Record<string, string[] | undefined> = {
  bg: ['mk'],
  es: ['gl'],
  hi: ['ne'],
  hr: ['bs', 'sr'],
  mr: ['ne'],
  ms: ['id'],
  nl: ['af'],
  pt: ['gl'],
  sr: ['mk'],
};

const countEnglishWords = wordCounter('the and of to that with this you your from have are be it for is');
/** These words are about a fifth of English prose, so a text that is half in another language stays below this. */
const ENGLISH_SHARE = 0.13;
/** Other languages share a few of them. */
const ENGLISH_VARIETY = 6;

/** eld reads no further than this into what it is given. */
const SAMPLE_BYTES = 350;
const WINDOWS = 7;

let detector: Promise<typeof import('eld/extrasmall')> | undefined;

/** Pieces from all over the text, each `phase` of the way into its stretch. */
function sample(text: string, phase: number): string {
  const width = Math.floor(((SAMPLE_BYTES / WINDOWS) * text.length) / Buffer.byteLength(text));
  if (text.length <= width * WINDOWS) return text;
  return Array.from({ length: WINDOWS }, (_, window) => {
    const start = Math.floor(((window + phase) * (text.length - width)) / WINDOWS);
    const piece = text.slice(start, start + width + 4);
    // Starts at a word, where the script has spaces.
    return piece.slice(piece.slice(0, width / 3).indexOf(' ') + 1);
  }).join(' ');
}

function isoCode(tag: string | null): string | null {
  const code = /^\s*([a-z]{2})(?![a-z])/i.exec(tag ?? '')?.[1].toLowerCase() ?? '';
  if (code === 'nb' || code === 'nn') return 'no';
  return ISO_639_1.has(code) ? code : null;
}

/** Templates often declare the wrong language, so `declared` counts only where the text leaves doubt. */
export async function detectLanguage(prose: Prose, declared: string | null): Promise<string | null> {
  const { text, words } = prose;
  const stated = isoCode(declared);
  if (words.alphabetic === 0) return prose.wordCount > 0 ? stated : null;
  const english = countEnglishWords(words).filter(Boolean);
  if (english.length >= ENGLISH_VARIETY && english.reduce((a, b) => a + b) >= ENGLISH_SHARE * words.count) return 'en';

  detector ??= import('eld/extrasmall');
  const { eld } = await detector;
  let result = eld.detect(sample(text, 0.5));
  if (result.language === stated) return stated;
  if (!result.isReliable() && text.length > 2 * SAMPLE_BYTES) result = eld.detect(sample(text, 0.1));
  if (!result.isReliable()) return stated;
  return stated && RELATIVES[result.language]?.includes(stated) ? stated : result.language;
}
