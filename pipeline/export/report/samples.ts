import { readCached } from '../../corpus/files/cache.ts';
import type { Document } from '../../corpus/records/document.ts';
import { addressOf, label, startOf, TopK } from './bounds.ts';
import type { Excerpt, Passage } from './data.ts';

const SAMPLED = 150;
const SHORTEST = 25;
const EXCERPT_CHARACTERS = 3000;

type Ranked = Pick<Document, 'id' | 'word_count'>;
export type Samples = Record<'sample' | 'shortest', Excerpt[]>;

/** An id is a hash, so the lowest ids are a uniform sample, which stays much the same from night to night. */
const byId = (a: Ranked, b: Ranked): number => (a.id < b.id ? -1 : 1);

function emptyDraw<T extends Ranked>(): Record<keyof Samples, TopK<T>> {
  return {
    sample: new TopK<T>(SAMPLED, byId),
    shortest: new TopK<T>(SHORTEST, (a, b) => a.word_count - b.word_count || byId(a, b)),
  };
}

export function passageOf({ url, title }: Document, text: string, characters: number): Passage {
  return {
    url: addressOf(url),
    title: title && label(title),
    text: startOf(text, characters),
    cut: text.length > characters,
  };
}

function excerptOf(document: Document): Excerpt {
  const { id, word_count, language, extractor, quality_flags, text } = document;
  return { ...passageOf(document, text, EXCERPT_CHARACTERS), id, word_count, language, extractor, quality_flags };
}

/** Draws from a shard's documents while they are being written, so that the report need not read them again. */
export class Sampler {
  readonly #draw = emptyDraw<Document>();

  offer(document: Document): void {
    this.#draw.sample.offer(document);
    this.#draw.shortest.offer(document);
  }

  samples(): Samples {
    return { sample: this.#draw.sample.items.map(excerptOf), shortest: this.#draw.shortest.items.map(excerptOf) };
  }
}

/** What one `Sampler` would have drawn from all these shards. */
export function mergeSamples(paths: string[]): Samples {
  const draw = emptyDraw<Excerpt>();
  for (const path of paths) {
    const { sample, shortest } = readCached<Samples>(path);
    for (const excerpt of sample) draw.sample.offer(excerpt);
    for (const excerpt of shortest) draw.shortest.offer(excerpt);
  }
  return { sample: draw.sample.items, shortest: draw.shortest.items };
}
