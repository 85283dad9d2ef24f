import { groupBy } from '../corpus/group.ts';
import { fold, stemmingOf, stopWordsOf, VIETNAMESE } from './words/languages.ts';
import { SPACED } from './words/split.ts';
import type { Term } from './words/terms.ts';
import { asUnaccented, eachTerm } from './words/terms.ts';

// What a person has typed, as terms and phrases. Nothing in it is syntax but a pair of quotes.

/** Of a longer query, the rarest count. */
const MOST_WORDS = 96;
/** An identifier is there twice, whole and in parts, and so is each letter of a script without spaces. */
const SHARES = { word: 1, whole: 0.8, part: 0.6, gram: 1, letter: 1 };
/** In other scripts without spaces, one letter means nothing. */
const MEANINGFUL_LETTER = /[\p{sc=Han}\p{sc=Hangul}]/u;
const STOP_SHARE = 0.25;
/** What each repetition adds to a word, which in a long query shows what that is about. */
const REPEAT_SHARE = 0.3;
const MOST_REPEATS = 3;

const QUOTED = /"([^"]+)"|[“„]([^“”„]+)[”“]|«([^«»]+)»|「([^「」]+)」/g;

/** One word, part or n-gram of a query. */
export interface Word {
  text: string;
  /** Its stems in the languages of the corpus. A query is too short to tell its own. */
  terms: string[];
  /** How many chunks have it. */
  frequency: number;
  /** Its inverse document frequency, times its share. */
  weight: number;
  /** It says little, and finds no chunk by itself. */
  isStop: boolean;
  /** Whether a snippet marks it. */
  isShown: boolean;
  /** Every chunk with the query's phrases has it. */
  isRequired: boolean;
  /** It is nowhere as it stands, so it finds the words that begin with it. */
  isPrefix: boolean;
}

export interface Query {
  words: Word[];
  /** By term, the place in `words`. */
  places: Map<string, number>;
  /** Words that follow one another, and by how many positions. */
  pairs: { first: number; second: number; distance: number }[];
  phrases: RegExp[];
  /** Whether it has words outside its phrases. */
  hasMore: boolean;
}

/** What a query needs to know of the index. */
export interface Vocabulary {
  chunks: number;
  /** The most frequent first. */
  languages: (string | null)[];
  frequencyOf(term: string): number;
}

/** The same words in the same order, whatever their letter case and what stands between them. */
function phrasePattern(phrase: string): RegExp | null {
  const words = phrase.normalize('NFKC').match(/[\p{L}\p{M}\p{N}]+(?:\+\+)?/gu);
  if (!words) return null;
  const edge = `(?:(?<!${SPACED})|(?!${SPACED}))`;
  const literals = words.map((word) => word.replaceAll('+', '\\+'));
  return new RegExp(edge + literals.join(String.raw`[^\p{L}\p{N}]+`) + edge, 'iv');
}

interface Token extends Pick<Term, 'text' | 'kind' | 'start' | 'end'> {
  position: number;
  terms: Set<string>;
}

function tokensOf(text: string, languages: (string | null)[]): Token[] {
  const tokens: Token[] = [];
  for (const language of new Map(languages.map((own) => [stemmingOf(own), own])).values()) {
    // A text is split alike in every language.
    let at = 0;
    eachTerm(text, language, (own, position, start) => {
      const place = { position: position + own.offset, start: start + own.start, end: start + own.end };
      tokens[at] ??= { text: own.text, kind: own.kind, ...place, terms: new Set() };
      tokens[at].terms.add(own.term);
      if (language !== VIETNAMESE) tokens[at].terms.add(own.unaccented ?? own.term);
      else if (fold(text) === text) tokens[at].terms.add(asUnaccented(own.term));
      at++;
    });
  }
  return tokens;
}

/** By the list that has most of them. A word in capitals, such as SQL's WHERE, is meant. */
function stopTokens(text: string, tokens: Token[], languages: (string | null)[]): Set<Token> {
  const isMeant = ({ kind, start, end }: Token): boolean =>
    kind === 'part' || kind === 'whole' || (/^\p{Lu}{2,}$/u.test(text.slice(start, end)) && /\p{Ll}/u.test(text));
  const found = languages.map((language) => {
    const list = stopWordsOf(language);
    return tokens.filter(
      (token) => !isMeant(token) && (list.has(token.text) || list.has(language === VIETNAMESE ? '' : fold(token.text))),
    );
  });
  const listed = found.reduce((most, own) => (own.length > most.length ? own : most), []);
  const scraps = tokens.filter(({ kind, text: own }) =>
    kind === 'letter' ? !MEANINGFUL_LETTER.test(own) : kind === 'part' && /^\p{L}$/u.test(own),
  );
  const stops = new Set([...listed, ...scraps]);
  return stops.size < tokens.length ? stops : new Set(scraps);
}

export function parseQuery(text: string, { chunks, languages, frequencyOf }: Vocabulary): Query {
  const quoted = [...text.matchAll(QUOTED)];
  const isQuoted = ({ start }: Token): boolean =>
    quoted.some(({ 0: all, index }) => start > index && start < index + all.length);
  const tokens = tokensOf(text, languages);
  const stops = stopTokens(text, tokens, languages);

  const byStem = new Map<string, Word>();
  const wordOf = tokens.map((token): Word => {
    const terms = [...token.terms];
    const frequency = Math.max(...terms.map(frequencyOf));
    const isRequired = isQuoted(token) && (token.kind === 'word' || token.kind === 'gram');
    const isStop = stops.has(token) && !isRequired;
    const isShown = !isStop && token.kind !== 'letter';
    const rarity = Math.log(1 + (chunks - frequency + 0.5) / (frequency + 0.5));
    const weight = rarity * (isStop ? STOP_SHARE : SHARES[token.kind]);
    const isPrefix =
      frequency === 0 && token.kind === 'word' && !isStop && !isRequired && /^\p{L}{4,}$/u.test(terms[0]);
    const known = byStem.get(terms[0]);
    if (known)
      return Object.assign(known, {
        weight: Math.max(known.weight, weight),
        isStop: known.isStop && isStop,
        isShown: known.isShown || isShown,
        isRequired: known.isRequired || isRequired,
      });
    const word = { text: token.text, terms, frequency, weight, isStop, isShown, isRequired, isPrefix };
    byStem.set(terms[0], word);
    return word;
  });
  for (const [word, { length }] of groupBy(wordOf, (own) => own))
    if (!word.isStop) word.weight *= 1 + REPEAT_SHARE * Math.min(length - 1, MOST_REPEATS);
  const standing = ({ isRequired, frequency, weight }: Word): number =>
    (isRequired ? 100 : 0) + (frequency > 0 ? weight : 0);
  const words = [...byStem.values()].sort((a, b) => standing(b) - standing(a)).slice(0, MOST_WORDS);

  const chain = tokens
    .map(({ position }, at) => ({ position, place: words.indexOf(wordOf[at]) }))
    // Of those at one position, the last is the part of an identifier, or the longer n-gram.
    .filter(({ position }, at) => position !== tokens[at + 1]?.position)
    .filter(({ place }) => place >= 0 && !words[place].isStop);
  const pairs = chain.slice(1).flatMap(({ position, place }, at) => {
    const before = chain[at];
    return place === before.place ? [] : { first: before.place, second: place, distance: position - before.position };
  });
  return {
    words,
    places: new Map(
      words.flatMap(({ terms }, place) => terms.map((term): [string, number] => [term, place])).reverse(),
    ),
    pairs: pairs.slice(0, MOST_WORDS),
    phrases: quoted.flatMap(([all]) => phrasePattern(all) ?? []),
    hasMore: !tokens.every(isQuoted),
  };
}

/** The place in `words` of the word that a term of a text matches, if any. */
export function matcherOf({ words, places }: Query): (term: Term) => number | undefined {
  const prefixes = [...words.entries()].filter(([, { isPrefix }]) => isPrefix);
  return ({ term, unaccented }) =>
    places.get(term) ??
    (unaccented === undefined ? undefined : places.get(unaccented)) ??
    prefixes.find(([, { terms }]) => term.startsWith(terms[0]))?.[0];
}
