import { sortedBy } from '../sheet.ts';

/** Things in the order of one of their coordinates, so that a shape is held against its neighbours only. */
export class Nearby<T> {
  readonly #items: T[];
  readonly #placeOf: (item: T) => number;

  constructor(items: readonly T[], placeOf: (item: T) => number) {
    this.#items = sortedBy(items, placeOf);
    this.#placeOf = placeOf;
  }

  between(from: number, to: number): T[] {
    return this.#items.slice(this.#countBelow(from), this.#countBelow(to));
  }

  #countBelow(place: number): number {
    let low = 0;
    let high = this.#items.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#placeOf(this.#items[middle]) < place) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
