/** The tokens that the lexicon knows. Every token of every page is looked up, which is too slow in a `Map`. */
export interface Vocabulary {
  tokens: Int32Array;
  /** A hash table with open addressing. Each slot is a token followed by its row. Row 0 marks a free slot. */
  slots: Int32Array;
}

/** Row 0 is for unknown tokens, and row 1 for the biases. */
export const FIRST_ROW = 2;

function slotOf(slots: Int32Array, token: number): number {
  const mask = slots.length - 2;
  let slot = (token ^ (token >> 15)) & mask;
  while (slots[slot + 1] !== 0 && slots[slot] !== token) slot = (slot + 2) & mask;
  return slot;
}

export function vocabularyOf(tokens: Int32Array): Vocabulary {
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(tokens.length + 1) + 2));
  for (let at = 0; at < tokens.length; at++) {
    const slot = slotOf(slots, tokens[at]);
    slots[slot] = tokens[at];
    slots[slot + 1] = at + FIRST_ROW;
  }
  return { tokens, slots };
}

export function rowOf({ slots }: Vocabulary, token: number): number {
  return slots[slotOf(slots, token) + 1];
}
