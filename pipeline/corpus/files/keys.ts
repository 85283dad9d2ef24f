/** 64 bits of a hash, as two words. Two of ten million keys are equal by chance once in 300,000 corpora. */
export type Key = [number, number];

export function hexKey(hex: string): Key {
  return [Number.parseInt(hex.slice(0, 8), 16), Number.parseInt(hex.slice(8, 16), 16)];
}

/** The first and last eight digits of `<urn:uuid:…>`, which are all random. */
export function recordKey(recordId: string): Key {
  return hexKey(recordId.slice(10, 18) + recordId.slice(-9, -1));
}

/** Maps keys to row numbers in one typed array. Holds at most `capacity` keys. */
export class KeyIndex {
  readonly #slots: Uint32Array;
  readonly #count: number;

  constructor(capacity: number) {
    this.#count = Math.ceil(capacity * 1.5) + 1;
    this.#slots = new Uint32Array(this.#count * 3);
  }

  /** The row, or -1. */
  get(high: number, low: number): number {
    return this.#slots[this.#find(high, low) + 2] - 1;
  }

  set(high: number, low: number, row: number): void {
    const at = this.#find(high, low);
    this.#slots[at] = high;
    this.#slots[at + 1] = low;
    this.#slots[at + 2] = row + 1;
  }

  #find(high: number, low: number): number {
    const slots = this.#slots;
    for (let slot = ((high ^ low) >>> 0) % this.#count; ; slot = (slot + 1) % this.#count) {
      const at = slot * 3;
      if (slots[at + 2] === 0 || (slots[at] === high && slots[at + 1] === low)) return at;
    }
  }
}
