// Finds the words of a text, in any script, and the parts of its identifiers.

const IDEOGRAPHIC = String.raw`[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]&&[\p{L}\p{Nl}]]`;
const CLUSTERED = String.raw`[[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]&&[\p{L}\p{M}]]`;
/** A letter or digit of a script that has spaces between its words. */
export const SPACED = String.raw`[[\p{L}\p{M}\p{N}]--${IDEOGRAPHIC}--${CLUSTERED}]`;

/** Longer runs are taken in pieces, so that no text makes one term, or one step, of any size. */
const PATTERN = String.raw`${SPACED}{1,64}(?:(?:_{1,2}|::|[.\-])${SPACED}{1,64}){0,8}(?:\+\+|(?<=\b[A-Za-z])#)?|(${IDEOGRAPHIC}{1,512})|(${CLUSTERED}{1,512})`;
/** Each match is a word or an identifier; or, in a group, a run of a script without spaces. */
export const WORDS = new RegExp(PATTERN, 'gv');

/** A consonant with the vowels and tones around it, which no word's end can come between. */
const CLUSTER = /[เ-ไເ-ໄ]?\P{M}(?:[\u17d2\u1039]\P{M}|[\p{M}ะาำะະາຳ])*|\p{M}+/gu;
/** Half-width kana have their voicing marks beside them. */
const IDEOGRAPH = /.[ﾞﾟ]?/gu;
const HUMPS = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/** Positions count in sixths of a word, so that nearness means about the same in every script. */
export const WORD_WIDTH = 6;
const WIDTHS = { ideograph: 4, cluster: 3 };

/** Something that can be searched for. */
export interface Form {
  /** In lower case. */
  text: string;
  /** `whole` is an identifier without its separators, and `part` a word in one. A `letter` is one of a longer run without spaces. */
  kind: 'word' | 'whole' | 'part' | 'gram' | 'letter';
  /** Its position and its characters, from the start of the match. */
  offset: number;
  start: number;
  end: number;
}

/** What one match of `WORDS` holds. */
export interface Split {
  forms: Form[];
  width: number;
}

/** The dot that a Turkish İ leaves behind is dropped, and every script's digits are the same. */
function lower(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  const digit = (own: string): string => String((own.charCodeAt(0) & 15) - (own >= '०' ? 6 : 0));
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('\u0307', '')
    .replace(/[٠-٩۰-۹०-९০-৯]/g, digit);
}

/** `fs.readFile` gives itself, `fs`, `readFile`, `read` and `file`. A dot between digits stays, as 1.15 is not 11.5. */
export function splitWord(word: string): Split {
  const forms: Form[] = [];
  const add = (text: string, kind: Form['kind'], offset: number, start: number): unknown =>
    forms.push({
      text: lower(text).replace(/(?<!\d)\.|\.(?!\d)|[_:-]/g, ''),
      kind,
      offset,
      start,
      end: start + text.length,
    });
  const names = word.split(/::|-|(?<!\d)\.|\.(?!\d)/);
  if (names.length > 1) add(word, 'whole', 0, 0);
  let [width, end] = [0, 0];
  for (const name of names) {
    const parts = name.split(HUMPS);
    if (parts.length > 1) add(name, 'whole', width, word.indexOf(name, end));
    for (const part of parts) {
      const start = word.indexOf(part, end);
      add(part, parts.length > 1 || names.length > 1 ? 'part' : 'word', width, start);
      [width, end] = [width + WORD_WIDTH, start + part.length];
    }
  }
  return { forms, width };
}

/** No dictionary has every word, so a run without spaces is taken as overlapping n-grams. */
export function splitRun(run: string, isClustered: boolean): Split {
  const units = run.match(isClustered ? CLUSTER : IDEOGRAPH) as string[];
  const step = isClustered ? WIDTHS.cluster : WIDTHS.ideograph;
  const texts = run.normalize('NFKC') === run ? units : units.map((unit) => unit.normalize('NFKC'));
  const forms: Form[] = [];
  for (let at = 0, start = 0; at < units.length; start += units[at++].length) {
    const [offset, end] = [at * step, start + units[at].length];
    forms.push({ text: texts[at], kind: units.length > 1 ? 'letter' : 'gram', offset, start, end });
    if (at + 1 < units.length)
      forms.push({ text: texts[at] + texts[at + 1], kind: 'gram', offset, start, end: end + units[at + 1].length });
  }
  return { forms, width: units.length * step };
}
