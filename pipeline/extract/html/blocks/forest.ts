/**
 * Boosted trees, a multiple of four, all full and of one depth. Each takes `2 ** depth` places of every array: node 1 is the root, and
 * node n has children 2n and 2n + 1, so a walk needs no pointers and no branches.
 */
export interface Forest {
  depth: number;
  columns: Uint8Array;
  thresholds: Float32Array;
  leaves: Float32Array;
}

/** Trees are walked this many at a time, so that the processor need not wait for each comparison. */
const ABREAST = 4;

/** The log-odds for the row that starts at `start`. Once they fall below `floor`, the other trees are not asked. */
export function predict(forest: Forest, rows: Float32Array, start: number, floor: number): number {
  const { depth, columns, thresholds, leaves } = forest;
  const width = 1 << depth;
  let total = 0;
  for (let one = 0; one < leaves.length && total > floor; one += ABREAST * width) {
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
    total += leaves[one + a - width] + leaves[one + b] + leaves[two + c] + leaves[three + d];
  }
  return total;
}
