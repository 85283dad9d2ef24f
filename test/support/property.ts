import fc from 'fast-check';

/** Checks a property on the same cases every time. `PROPERTY_SCALE=100` makes a long run of it. */
export function check(property, runs = 200) {
  return fc.assert(property, { seed: 1, numRuns: runs * Number(process.env.PROPERTY_SCALE ?? 1) });
}

/** Texts glued from these pieces. */
export const soup = (pieces, maxLength = 30) => fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });
