import { fold, stemmerFor, stemmingOf, typedPlainly, VIETNAMESE } from './languages.ts';
import type { Form } from './split.ts';
import { splitRun, splitWord, WORD_WIDTH, WORDS } from './split.ts';

// From a text to its terms. The index, the query and the ranking all go through here.

const MOST_REMEMBERED = 100_000;

export interface Term extends Form {
  /** Its stem, or the n-gram itself. */
  term: string;
  /** What finds the word in a query that is typed without accents, if `term` does not. */
  unaccented?: string;
}

/** `position` and `start` are those of the match that the term is part of. */
export type TermVisitor = (term: Term, position: number, start: number) => void;

/** For Vietnamese. No word begins with a dot, so these never meet a word that really has no accents. */
export const asUnaccented = (word: string): string => `.${word}`;

class Analyser {
  readonly #stemming: string;
  readonly #stem: (word: string) => string;
  /** Stemming is slow, and nearly every word has come before. */
  readonly #words = new Map<string, { terms: Term[]; width: number }>();

  constructor(stemming: string) {
    this.#stemming = stemming;
    this.#stem = stemmerFor(stemming);
  }

  /** Gives the length of the text, in positions. */
  each(text: string, visit: TermVisitor): number {
    let position = 0;
    WORDS.lastIndex = 0;
    for (let match = WORDS.exec(text); match !== null; match = WORDS.exec(text)) {
      const { terms, width } =
        (match[1] ?? match[2]) ? this.#ofRun(match[0], match[2] !== undefined) : this.#ofWord(match[0]);
      for (const term of terms) visit(term, position, match.index);
      position += width;
    }
    return position;
  }

  #ofRun(run: string, isClustered: boolean): { terms: Term[]; width: number } {
    const { forms, width } = splitRun(run, isClustered);
    return { terms: forms.map((form) => termOf(form, form.text)), width };
  }

  #unaccented(word: string, term: string): string | undefined {
    const plain = typedPlainly(word, this.#stemming);
    if (plain === word) return undefined;
    if (this.#stemming === VIETNAMESE) return asUnaccented(plain);
    // A stemmer may know an ending only with its accent.
    const other = this.#stem(plain);
    return other === term ? undefined : other || undefined;
  }

  #ofWord(word: string): { terms: Term[]; width: number } {
    let known = this.#words.get(word);
    if (known) return known;
    if (this.#words.size >= MOST_REMEMBERED) this.#words.clear();
    // A slice of a text would keep all of that text in memory.
    const copy = Buffer.from(word).toString();
    const { forms, width } = splitWord(copy);
    const terms = forms.map((form) => {
      const term = /[\d+#]/.test(form.text) ? fold(form.text) : this.#stem(form.text);
      return termOf(form, term || form.text, this.#unaccented(form.text, term));
    });
    known = { terms, width };
    this.#words.set(copy, known);
    return known;
  }
}

function termOf({ text, kind, offset, start, end }: Form, term: string, unaccented?: string): Term {
  return { text, kind, offset, start, end, term, unaccented };
}

const analysers = new Map<string, Analyser>();

/** Visits each term of a text in a language. Gives the text's length in words. */
export function eachTerm(text: string, language: string | null, visit: TermVisitor): number {
  const stemming = stemmingOf(language);
  if (!analysers.has(stemming)) analysers.set(stemming, new Analyser(stemming));
  return (analysers.get(stemming) as Analyser).each(text, visit) / WORD_WIDTH;
}
