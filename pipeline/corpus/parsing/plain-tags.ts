// Nearly all tags are plain. Here those are read in one loop, where htmlparser2 would go through its states for each
// character. The callbacks are the same, with the same arguments.

import { QuoteType, type TokenizerCallbacks } from 'htmlparser2';
import { codeAt } from './text.ts';

const [SLASH, EQUALS, GREATER_THAN, DOUBLE_QUOTE, SINGLE_QUOTE] = Array.from('/=>"\'', (mark) => mark.charCodeAt(0));

const [SPACE, ENDS_TAG_NAME, ENDS_ATTRIBUTE_NAME, ENDS_VALUE] = [1, 2, 4, 8];
/** For each character below 64. None above has a meaning within a tag. */
const ROLES = new Uint8Array(64);
for (const space of ' \t\n\f\r') ROLES[space.charCodeAt(0)] = SPACE | ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME | ENDS_VALUE;
ROLES[GREATER_THAN] = ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME | ENDS_VALUE;
ROLES[SLASH] = ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME;
ROLES[EQUALS] = ENDS_ATTRIBUTE_NAME;

/** A name's first two letters and its length. */
const keyOf = (html: string, start: number, length: number): number =>
  ((codeAt(html, start) & 31) << 9) | ((codeAt(html, start + 1) & 31) << 4) | Math.min(length, 15);
/** What follows these tags is not markup. */
const MAY_BE_RAW = new Uint8Array(2 ** 14);
for (const name of ['script', 'style', 'title', 'textarea', 'iframe', 'noembed', 'noframes', 'plaintext', 'xmp'])
  MAY_BE_RAW[keyOf(name, 0, name.length)] = 1;

const FIELDS = 4;
/** For each attribute of the tag at hand: the start and the end of its name, and of its value or -1. */
const spans = new Int32Array(64 * FIELDS);

/** The first place from `start` with a character of this role, or the end of the page. */
function next(html: string, start: number, role: number): number {
  let at = start;
  for (const { length } = html; at < length; at++) {
    const code = codeAt(html, at);
    if (code < 64 && ROLES[code] & role) break;
  }
  return at;
}

/** 0 past the end, since one read out of bounds would slow all later ones. */
const codeOrZero = (html: string, at: number): number => (at < html.length ? codeAt(html, at) : 0);

const isLetter = (code: number): boolean => (code | 32) >= 0x61 && (code | 32) <= 0x7a;
const isSpace = (code: number): boolean => code < 64 && (ROLES[code] & SPACE) !== 0;

function reportAttributes(html: string, count: number, callbacks: TokenizerCallbacks): void {
  for (let at = 0; at < count; at += FIELDS) {
    const start = spans[at + 2];
    const end = spans[at + 3];
    callbacks.onattribname(spans[at], spans[at + 1]);
    if (start < 0) {
      callbacks.onattribend(QuoteType.NoValue, spans[at + 1]);
      continue;
    }
    callbacks.onattribdata(start, end);
    const before = codeAt(html, start - 1);
    if (before === EQUALS) callbacks.onattribend(QuoteType.Unquoted, end);
    else callbacks.onattribend(before === DOUBLE_QUOTE ? QuoteType.Double : QuoteType.Single, end + 1);
  }
}

/** Reports the tag whose `<` is at `open`, and gives the place of its `>`. If it is not plain, it only gives -1. */
export function readPlainTag(html: string, open: number, callbacks: TokenizerCallbacks): number {
  const isEndTag = codeOrZero(html, open + 1) === SLASH;
  const name = open + (isEndTag ? 2 : 1);
  if (!isLetter(codeOrZero(html, name))) return -1;
  const nameEnd = next(html, name, ENDS_TAG_NAME);
  if (isEndTag) {
    if (codeOrZero(html, nameEnd) !== GREATER_THAN) return -1;
    callbacks.onclosetag(name, nameEnd);
    return nameEnd;
  }
  if (nameEnd === html.length || MAY_BE_RAW[keyOf(html, name, nameEnd - name)]) return -1;

  let count = 0;
  let at = nameEnd;
  for (let code = codeOrZero(html, at); code !== GREATER_THAN && code !== SLASH; code = codeOrZero(html, at)) {
    if (isSpace(code)) {
      at++;
      continue;
    }
    if (code === EQUALS || at >= html.length || count === spans.length) return -1;
    spans[count] = at;
    at = spans[count + 1] = next(html, at, ENDS_ATTRIBUTE_NAME);
    spans[count + 2] = -1;
    if (codeOrZero(html, at) === EQUALS) {
      const quote = codeOrZero(html, at + 1);
      const isQuoted = quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE;
      const start = at + (isQuoted ? 2 : 1);
      const end = isQuoted ? html.indexOf(quote === DOUBLE_QUOTE ? '"' : "'", start) : next(html, start, ENDS_VALUE);
      if (end < 0 || (end === start && !isQuoted)) return -1;
      spans[count + 2] = start;
      spans[count + 3] = end;
      at = isQuoted ? end + 1 : end;
    }
    count += FIELDS;
  }
  const closesItself = codeOrZero(html, at) === SLASH;
  if (closesItself && codeOrZero(html, ++at) !== GREATER_THAN) return -1;
  callbacks.onopentagname(name, nameEnd);
  reportAttributes(html, count, callbacks);
  if (closesItself) callbacks.onselfclosingtag(at);
  else callbacks.onopentagend(at);
  return at;
}
