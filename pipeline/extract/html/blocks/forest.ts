/**
 * Gradient-boosted trees. Their number is a multiple of four, and all are complete binary trees of the same depth. Each
 * tree takes `2 ** depth` entries of every array. Node 1 is the root and node n has children 2n and 2n + 1, so
 * traversal needs neither pointers nor branches.
 */
export interface Forest {
  depth: number;
  columns: Uint8Array;
  thresholds: Float32Array;
  leaves: Float32Array;
}

/** Several trees are traversed in one loop, so that the processor can overlap their independent comparisons. */
const TREES_AT_ONCE = 4;

/** The logit for the row that starts at `start`. Once the sum falls to `floor`, the remaining trees are skipped. */
export function predict(forest: Forest, rows: Float32Array, start: number, floor: number): number {
  const { depth, columns, thresholds, leaves } = forest;
  const width = 1 << depth;
  let total = 0;
  for (let one = 0; one < leaves.length && total > floor; one += TREES_AT_ONCE * width) {
    const two = one + width;
    const three = two + width;
    const four = three + width;
    let a = 1;
    let b = 1;
    let c = 1;
    let d = 1;
    while (a < width) {
      a = (a << 1) | +(rows[start + columns[one + a]] > thresholds[one + a]);
      b = (b << 1) | +(rows[start + columns[two + b]] > thresholds[two + b]);
      c = (c << 1) | +(rows[start + columns[three + c]] > thresholds[three + c]);
      d = (d << 1) | +(rows[start + columns[four + d]] > thresholds[four + d]);
    }
    // Each node number is now `width` plus its leaf's index, so `one + b` is `two + b - width`, and so on.
    total += leaves[one + a - width] + leaves[one + b] + leaves[two + c] + leaves[three + d];
  }
  return total;
}
