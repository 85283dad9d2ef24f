import { codeAt } from '../../../corpus/parsing/text.ts';
import type { Block } from '../block.ts';
import { mix } from './tokens.ts';

/** What a block's text looks like, in any language. */
export interface TextShape {
  /** Its length. A Chinese, Japanese or Korean character counts as 2.5, since it says as much as several letters. */
  size: number;
  /** How much running text it has: its size outside links, discounted below 100 characters and zero up to 25. */
  prose: number;
  hash: number;
  /** The fraction of the text that is inside links. */
  linked: number;
  commas: number;
  stops: number;
  /** `digits`, `capitals` and `spaces` are fractions of `size`. `commas` and `stops` are counts. */
  digits: number;
  capitals: number;
  spaces: number;
  hasPrice: boolean;
  /** 3 for a full stop, 2 for a colon or question mark, 1 for an ellipsis. */
  ending: number;
}

const COMMA = 1;
const STOP = 2;
const DIGIT = 3;
const CAPITAL = 4;
const SPACE = 5;
const CURRENCY = 6;
const IDEOGRAPH = 7;

const CLASSES = new Uint8Array(0x10000).fill(IDEOGRAPH, 0x3040, 0xa000).fill(IDEOGRAPH, 0xac00, 0xd7b0);
CLASSES.fill(DIGIT, 48, 58).fill(CAPITAL, 65, 91).fill(CAPITAL, 0x391, 0x3aa).fill(CAPITAL, 0x410, 0x430);
CLASSES[32] = SPACE;
for (const sign of '$€£¥₹') CLASSES[sign.charCodeAt(0)] = CURRENCY;
for (const sign of ',;，、；،؛') CLASSES[sign.charCodeAt(0)] = COMMA;
for (const sign of '.!?。！？؟।۔։።') CLASSES[sign.charCodeAt(0)] = STOP;

const counts = new Int32Array(IDEOGRAPH + 1);

function endingOf(text: string): number {
  const last = text[text.length - 1];
  if (last === '…' || text.endsWith('...') || text.endsWith('…]')) return 1;
  if (':?：？'.includes(last)) return 2;
  const closesQuote = '"”“’»)」'.includes(last) && text.length > 1;
  // Thai has no full stop.
  const isThai = last >= '\u0e01' && last <= '\u0e5b' && text.length > 60;
  return isThai || CLASSES[codeAt(text, text.length - (closesQuote ? 2 : 1))] === STOP ? 3 : 0;
}

export function shapeOf({ text, linkLength }: Block): TextShape {
  counts.fill(0);
  let hash = 0;
  for (let at = 0, end = text.length; at < end; at++) {
    const code = codeAt(text, at);
    counts[CLASSES[code]]++;
    hash = mix(hash, code);
  }
  const size = text.length + 1.5 * counts[IDEOGRAPH];
  const linked = Math.min(1, linkLength / text.length);
  const unlinked = size * (1 - linked);
  return {
    size,
    prose: unlinked * Math.min(1, Math.max(0, (unlinked - 25) / 75)),
    hash: hash >> 1,
    linked,
    commas: counts[COMMA],
    stops: counts[STOP],
    digits: counts[DIGIT] / size,
    capitals: counts[CAPITAL] / size,
    spaces: counts[SPACE] / size,
    hasPrice: counts[CURRENCY] > 0,
    ending: endingOf(text),
  };
}
