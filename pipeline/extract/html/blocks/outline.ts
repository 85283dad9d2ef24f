import type { Block } from '../block.ts';
import type { Element, Tree } from '../tree.ts';

/**
 * The DOM reduced to the elements that contain text, called nodes. They are numbered so that a parent comes before its
 * children, and node 0 is the root.
 */
export interface Outline {
  parent: Int32Array;
  /** For each node, its place in `Tree.elements`. */
  index: Int32Array;
  /** For each node, the indexes of the first and the last block inside it. */
  first: Int32Array;
  last: Int32Array;
  /** For each node, the nearest ancestor that contains more blocks. This skips wrappers around the same text. */
  wider: Int32Array;
  /** For each block, the innermost node that contains all of its text. */
  nodeOf: Int32Array;
}

export function outlineOf(tree: Tree, blocks: readonly Block[]): { outline: Outline; elements: Element[] } {
  const numbers = new Int32Array(tree.elements.length).fill(-1);
  numbers[0] = 0;
  const elements = [tree.root];
  const parents = [0];
  const add = (element: Element): number => {
    if (numbers[element.index] < 0) {
      parents.push(add(element.parent as Element));
      numbers[element.index] = elements.push(element) - 1;
    }
    return numbers[element.index];
  };
  const nodeOf = new Int32Array(blocks.length);
  for (let at = 0; at < blocks.length; at++) nodeOf[at] = add(blocks[at].holder);

  const parent = new Int32Array(parents);
  const first = new Int32Array(parent.length).fill(blocks.length);
  const last = new Int32Array(parent.length);
  for (let at = 0; at < blocks.length; at++) {
    first[nodeOf[at]] = Math.min(first[nodeOf[at]], at);
    last[nodeOf[at]] = at;
  }
  for (let node = parent.length - 1; node > 0; node--) {
    first[parent[node]] = Math.min(first[parent[node]], first[node]);
    last[parent[node]] = Math.max(last[parent[node]], last[node]);
  }
  const wider = new Int32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    const up = parent[node];
    wider[node] = first[up] === first[node] && last[up] === last[node] ? wider[up] : up;
  }
  const index = new Int32Array(parent.length).map((_, node) => elements[node].index);
  return { outline: { parent, index, first, last, wider, nodeOf }, elements };
}

/** A block's group: the smallest node that contains it and at least one other block. */
export function groupOf({ nodeOf, first, last, wider }: Outline, block: number): number {
  const node = nodeOf[block];
  return first[node] === last[node] ? wider[node] : node;
}

/** `totals[n]` is the sum of the first n values, which makes any node's sum one subtraction. */
export function runningTotals(count: number, value: (at: number) => number): Float64Array {
  const totals = new Float64Array(count + 1);
  for (let at = 0; at < count; at++) totals[at + 1] = totals[at] + value(at);
  return totals;
}

/** The sum over a node's blocks, given their `runningTotals`. */
export function totalIn({ first, last }: Outline, totals: Float64Array, node: number): number {
  return totals[last[node] + 1] - totals[first[node]];
}

/** The smallest node that has more than one block and at least `share` of the sum in `totals`, or else the root. */
export function smallestWith(outline: Outline, totals: Float64Array, share: number): number {
  const enough = share * totals[totals.length - 1];
  return Math.max(
    0,
    outline.first.findLastIndex(
      (first, node) => first < outline.last[node] && totalIn(outline, totals, node) >= enough,
    ),
  );
}
