import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import { isoCode } from '../../corpus/records/language-codes.ts';

// What differs between languages: how a word is cut to its stem, and which words say little.

/** Each stemmer and list is loaded when a text first needs it. */
const load = createRequire(import.meta.url);

// biome-ignore format: a table
const STEMMERS: Record<string, string | undefined> = {
  bg: 'bulgarian', da: 'danish', de: 'german', el: 'greek', en: 'english', es: 'spanish', fi: 'finnish', fr: 'french',
  ga: 'irish', hi: 'indian', hu: 'hungarian', hy: 'armenian', id: 'indonesian', it: 'italian', lt: 'lithuanian',
  ms: 'indonesian', ne: 'nepali', nl: 'dutch', no: 'norwegian', pt: 'portuguese', ro: 'romanian', ru: 'russian',
  sr: 'serbian', sv: 'swedish', ta: 'tamil', tr: 'turkish', uk: 'ukrainian',
};
/** Their own words are cut into n-grams. The others in such a text are mostly English. */
const UNSPACED = ['zh', 'yue', 'wuu', 'ja', 'ko', 'th', 'lo', 'km', 'my'];
/** Its words have no endings, and its accents tell most of them apart. */
export const VIETNAMESE = 'vi';

/** Spellings that people use for one another are made one. */
export function fold(word: string): string {
  if (/^[ -~]*$/.test(word)) return word;
  return word
    .normalize('NFD')
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0640\u093c]/g, '')
    .replace(/[^ -~]/g, (letter) => VARIANTS[letter] ?? letter)
    .normalize('NFC');
}

// biome-ignore format: a table
const VARIANTS: Record<string, string | undefined> = {
  ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ', ى: 'ي', ی: 'ي', ک: 'ك', ة: 'ه', '\u0901': '\u0902',
};

/** Takes off only articles, conjunctions and endings, as Larkey's "light10" does. That serves a search better than roots. */
function stemArabic(word: string): string {
  let stem = fold(word)
    .replace(/^و(?=.{3})/, '')
    .replace(/^(?:[بكف]?ال|لل)(?=.{2})/, '');
  for (const ending of ['ها', 'ان', 'ات', 'ون', 'ين', 'يه', 'ه', 'ي', 'ا'])
    if (stem.length >= ending.length + 2 && stem.endsWith(ending)) stem = stem.slice(0, -ending.length);
  return stem;
}

/** For a language without a stemmer. Most inflect at a word's end, so its start does nearly as well. */
const truncated = (word: string): string =>
  fold(word)
    // The Persian plural is written both joined and apart.
    .replace(/(?<=.{2})هاي{0,2}$/, '')
    .replace(/(?<=.{3})[aeiouyаеиоуыэюяі\p{M}]+$/u, '')
    .slice(0, 6);

/** Languages that have one name here share their stems. */
export function stemmingOf(language: string | null): string {
  if (language === null || UNSPACED.includes(language)) return 'en';
  return language in STEMMERS || language === 'ar' || language === VIETNAMESE ? language : 'other';
}

/** Each script, and the languages with a stemmer that are written in it, the commonest first. */
const SCRIPTS: [RegExp, string[]][] = [
  [/\p{sc=Cyrillic}/u, ['ru', 'uk', 'bg', 'sr']],
  [/\p{sc=Greek}/u, ['el']],
  [/\p{sc=Arabic}/u, ['ar']],
  [/\p{sc=Devanagari}/u, ['hi', 'ne']],
  [/\p{sc=Armenian}/u, ['hy']],
  [/\p{sc=Tamil}/u, ['ta']],
];

/** Gives the term under which a word in lower case is indexed. On a page that is partly translated, a word in another script goes by that script. */
export function stemmerFor(stemming: string): (word: string) => string {
  const stemmers = new LRUCache<string, (word: string) => string>({ max: SCRIPTS.length + 1, memoMethod: loadStemmer });
  const isLatin = stemming === 'sr' || !SCRIPTS.some(([, languages]) => languages.includes(stemming));
  return (word) => {
    const languages = SCRIPTS.find(([script]) => script.test(word))?.[1] ?? [isLatin ? stemming : 'en'];
    return stemmers.memo(stemming === 'other' || languages.includes(stemming) ? stemming : languages[0])(word);
  };
}

/** A word as it is typed on a keyboard without its accents. */
export function typedPlainly(word: string, stemming: string): string {
  return fold(stemming === 'de' ? word.replace(/[äöü]/g, '$&e') : word);
}

function loadStemmer(stemming: string): (word: string) => string {
  if (stemming === VIETNAMESE) return (word) => word;
  if (stemming === 'ar') return stemArabic;
  if (stemming === 'other') return truncated;
  const { stemmer }: { stemmer(word: string): string } = load(`@orama/stemmers/${STEMMERS[stemming]}`);
  // The Romanian one knows only the older letters, with a cedilla.
  return (word) => fold(stemmer(word.replaceAll('ș', 'ş').replaceAll('ț', 'ţ')) || word);
}

/** The library's list is made for statements, and these come in questions. */
const ASKING = 'does doing done when why whom whose will shall may its there so not no us she s t'.split(' ');

const stopWords = new Map<string, Set<string>>();

/** Folded, except in Vietnamese. */
export function stopWordsOf(language: string | null): Set<string> {
  const code = language ?? 'en';
  if (!stopWords.has(code)) {
    const lists: Record<string, string[]> = load('stopword');
    const own = Object.keys(lists).flatMap((name) => (name.length === 3 && isoCode(name) === code ? lists[name] : []));
    stopWords.set(
      code,
      new Set([...own, ...(code === 'en' ? ASKING : [])].map((word) => (code === VIETNAMESE ? word : fold(word)))),
    );
  }
  return stopWords.get(code) as Set<string>;
}
