import type { Passage } from '../../web/answer/text-fingerprint.ts';

/** The memory holds between this many passages and twice as many. */
const GENERATION = 2 ** 19;
/** A passage on more pages than this is the site's template. */
const RARE = 7;
/** A page whose text is under this share of another's is a part of that one, such as a chapter of a book, and no copy. */
const PART = 0.7;
/** A copy may have this much of its own for each character that it repeats: a title, a date, a "Print" button. */
const NOISE = 0.1;

/** `little` is text of its own, but less than a document needs: a number, a heading, a box at the side. */
export type Novelty = 'new' | 'little' | 'copy';

/** An entry holds on how many pages a passage was seen, and above that how much new text the page had that it was last new on. */
const sightings = (entry: number): number => entry & 15;
const sourceSize = (entry: number): number => entry >> 4;

/** The passages that the crawl has seen. What it forgets seems new, which only makes the crawl ask for more. */
export class TextMemory {
  #recent = new Map<number, number>();
  #older = new Map<number, number>();

  /** Judges a page, and remembers it. Only pages of one `space` are compared. New text takes `enough` characters. */
  add(space: number, passages: readonly Passage[], enough: number): Novelty {
    // 31 bits are a small integer to V8, which a Map holds without allocating.
    const keyOf = (hash: number): number => (hash ^ space) >> 1;
    const entries = passages.map(({ exact }) => this.#get(keyOf(exact)));
    let size = 0;
    for (const [at, { letters, figures, isFurniture }] of passages.entries())
      if (!isFurniture && sightings(entries[at]) <= RARE) size += letters + figures + 1;
    const isNew = (entry: number): boolean =>
      entry === 0 || (sightings(entry) <= RARE && size < PART * sourceSize(entry));

    const counts = { own: 0, size: 0, repeated: 0, content: 0 };
    for (const [at, { exact, gist, letters, figures, isFurniture }] of passages.entries()) {
      if (!isNew(entries[at])) {
        if (sightings(entries[at]) <= RARE) counts.repeated += letters + figures;
        continue;
      }
      counts.own += letters + figures + 1;
      if (isFurniture) continue;
      const hasNewWords = gist === exact || isNew(this.#get(keyOf(gist)));
      counts.size += letters + figures + 1;
      counts.content += figures + (hasNewWords ? letters : 0);
    }
    const keys = new Set<number>();
    for (const { exact, gist } of passages) keys.add(keyOf(exact)).add(keyOf(gist));
    for (const key of keys) {
      const entry = this.#get(key);
      const source = isNew(entry) ? Math.min(counts.size, 2 ** 26 - 1) : sourceSize(entry);
      this.#set(key, (source << 4) | Math.min(15, sightings(entry) + 1));
    }

    if (counts.content >= enough) return 'new';
    return counts.own <= NOISE * counts.repeated ? 'copy' : 'little';
  }

  #get(key: number): number {
    return this.#recent.get(key) ?? this.#older.get(key) ?? 0;
  }

  #set(key: number, entry: number): void {
    this.#recent.set(key, entry);
    if (this.#recent.size < GENERATION) return;
    this.#older = this.#recent;
    this.#recent = new Map();
  }
}
