/**
 * Boosted trees, all full and of one depth. Each takes `2 ** depth` places of every array: node 1 is the root, and
 * node n has children 2n and 2n + 1, so a walk needs no pointers and no branches.
 */
export interface Forest {
  depth: number;
  columns: Uint8Array;
  thresholds: Float32Array;
  leaves: Float32Array;
}

/** The log-odds for the row that starts at `start`. */
export function predict({ depth, columns, thresholds, leaves }: Forest, rows: Float32Array, start: number): number {
  const width = 1 << depth;
  let total = 0;
  for (let tree = 0; tree < leaves.length; tree += width) {
    let node = 1;
    while (node < width) node = 2 * node + +(rows[start + columns[tree + node]] > thresholds[tree + node]);
    total += leaves[tree + node - width];
  }
  return total;
}
