import type { Document } from '../corpus/records/document.ts';
import { FurnitureLearner } from '../corpus/repeats/learner.ts';

const SAMPLE_DOCUMENTS = 100;
/** A longer document is taken to have no furniture worth its reading. */
const MAX_CHARACTERS = 20_000;

/** Estimates from some of a shard's documents how much of its text is furniture. */
export class RepeatsProbe {
  readonly #learner = new FurnitureLearner();
  readonly #step: number;
  #offered = 0;
  #letters = 0;

  constructor(documents: number) {
    this.#step = Math.ceil(documents / SAMPLE_DOCUMENTS);
  }

  offer(document: Document): void {
    if (this.#offered++ % this.#step !== 0) return;
    const { text } = document;
    const start = text.slice(0, MAX_CHARACTERS);
    this.#letters += (start.replace(/[^\p{L}\p{N}]+/gu, '').length * text.length) / Math.max(1, start.length);
    if (text.length <= MAX_CHARACTERS) this.#learner.add(document);
  }

  share(): number {
    return this.#learner.repeatedLetters() / Math.max(1, this.#letters);
  }
}
