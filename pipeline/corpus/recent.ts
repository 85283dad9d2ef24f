/** The bound of a large `LRUCache`. With `max` it would allocate room for all entries at once, in each run however small. */
export const upTo = (entries: number): { maxSize: number; sizeCalculation: () => number } => ({
  maxSize: entries,
  sizeCalculation: () => 1,
});
