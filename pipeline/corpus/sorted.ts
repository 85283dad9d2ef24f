// Binary search in numbers that ascend.

type Sorted = Float64Array | Int32Array;

/** The place of the first number that is not below `least`. */
export function seek(sorted: Sorted, least: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const includes = (sorted: Sorted, key: number): boolean => sorted[seek(sorted, key)] === key;
