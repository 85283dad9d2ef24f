import type { Document } from '../corpus/records/document.ts';
import { LEAST_PAGES } from '../corpus/repeats/furniture.ts';
import { FurnitureLearner } from '../corpus/repeats/learner.ts';
import { siteHost } from '../corpus/repeats/stored.ts';

const SAMPLE_DOCUMENTS = 100;
/** A longer document is taken to have no furniture worth its reading. */
const MAX_CHARACTERS = 20_000;

/** Of a long text, as estimated from its start. */
function lettersIn(text: string): number {
  const start = text.slice(0, MAX_CHARACTERS);
  return (start.replace(/[^\p{L}\p{N}]+/gu, '').length * text.length) / Math.max(1, start.length);
}

/** Estimates from some of a shard's documents how much of its text is furniture. */
export class RepeatsProbe {
  readonly #sample: Document[] = [];
  readonly #step: number;
  #offered = 0;

  constructor(documents: number) {
    this.#step = Math.ceil(documents / SAMPLE_DOCUMENTS);
  }

  offer(document: Document): void {
    if (this.#offered++ % this.#step === 0) this.#sample.push(document);
  }

  share(): number {
    const learner = new FurnitureLearner();
    const hosts = this.#sample.map(({ url }) => siteHost(url));
    for (const [at, document] of this.#sample.entries()) {
      const hasEnough = hosts.filter((host) => host === hosts[at]).length >= LEAST_PAGES;
      if (hasEnough && document.text.length <= MAX_CHARACTERS) learner.add(document);
    }
    const repeated = learner.repeatedLetters();
    if (repeated === 0) return 0;
    return (
      repeated /
      Math.max(
        1,
        this.#sample.reduce((total, { text }) => total + lettersIn(text), 0),
      )
    );
  }
}
