/** 64 bits of a hash, as two words. Two of ten million keys are equal by chance once in 300,000 corpora. */
export type Key = [number, number];

/** Maps keys to numbers in one typed array. A `Map` of millions would not fit in memory. */
export class KeyIndex {
  #added = 0;
  /** For each slot the two words of its key, and 1 + its number. */
  readonly #slots: Int32Array;
  readonly #mask: number;
  readonly #shift: number;

  /** It holds at most `capacity` keys. */
  constructor(capacity: number) {
    this.#shift = Math.clz32(capacity * 1.5 + 1);
    this.#mask = -1 >>> this.#shift;
    this.#slots = new Int32Array((this.#mask + 1) * 3);
  }

  /** The key's number, or -1. */
  get(high: number, low: number): number {
    return this.#slots[this.#slotOf(high | 0, low | 0) + 2] - 1;
  }

  set(high: number, low: number, number: number): void {
    const at = this.#slotOf(high | 0, low | 0);
    this.#slots[at] = high;
    this.#slots[at + 1] = low;
    this.#slots[at + 2] = number + 1;
  }

  /** Numbers the keys in the order in which they are first added. */
  add(high: number, low: number): number {
    const known = this.get(high, low);
    if (known >= 0) return known;
    this.set(high, low, this.#added);
    return this.#added++;
  }

  clear(): void {
    this.#slots.fill(0);
    this.#added = 0;
  }

  #slotOf(high: number, low: number): number {
    const slots = this.#slots;
    for (let slot = Math.imul(high ^ low, 0x9e3779b1) >>> this.#shift; ; slot = (slot + 1) & this.#mask) {
      const at = slot * 3;
      if (slots[at + 2] === 0 || (slots[at] === high && slots[at + 1] === low)) return at;
    }
  }
}
