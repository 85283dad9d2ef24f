import { COLUMNS } from '../pipeline/extract/html/blocks/describe.ts';
import type { Forest } from '../pipeline/extract/html/blocks/forest.ts';
import { sigmoid } from '../pipeline/extract/html/blocks/lexicon.ts';
import { seededRandom, shuffled } from './random.ts';
import type { Sample } from './samples.ts';

export interface ForestPlan {
  trees: number;
  depth: number;
  /** The learning rate. */
  rate: number;
  /** How many of a row's columns, from the left, the trees may split on. */
  columns: number;
}

/** Training rows, with each value replaced by the number of its bin. */
interface Table {
  width: number;
  bins: Uint8Array;
  edges: number[][];
  targets: number[];
  weights: number[];
}

const BINS = 32;
/** The fraction of the columns, drawn at random, that each tree may split on. */
const COLUMN_SHARE = 0.25;
const ROWS_PER_TREE = 20_000;
/** A row with a smaller weight is sampled in proportion to that weight, and gets this weight if it is kept. */
const MIN_WEIGHT = 0.01;
/**
 * The L2 penalty on leaf values, and the least Hessian sum on each side of a split. Both are in units of row weight,
 * where the content of one page weighs about 1.
 */
const L2_PENALTY = 5;
const MIN_HESSIAN = 0.5;

function tableOf(samples: readonly Sample[], width: number, wanted: (sample: Sample, at: number) => boolean): Table {
  const random = seededRandom(2);
  const rows: Float32Array[] = [];
  const targets: number[] = [];
  const weights: number[] = [];
  for (const sample of samples) {
    sample.weights.forEach((weight, at) => {
      if (weight <= MIN_WEIGHT * random() || !wanted(sample, at)) return;
      rows.push(sample.page.rows.subarray(at * COLUMNS, at * COLUMNS + width));
      targets.push(sample.targets[at]);
      weights.push(Math.max(weight, MIN_WEIGHT));
    });
  }
  const quantileRows = rows.filter(() => random() * rows.length < 8000);
  const edges = Array.from({ length: width }, (_, column) => {
    const values = Float32Array.from(quantileRows, (row) => row[column]).sort();
    return [
      ...new Set(Array.from({ length: BINS - 1 }, (_, at) => values[Math.floor(((at + 1) * values.length) / BINS)])),
    ];
  });
  const bins = new Uint8Array(rows.length * width);
  rows.forEach((row, at) => {
    for (let column = 0; column < width; column++) {
      const own = edges[column];
      let bin = 0;
      for (let step = BINS / 2; step > 0; step >>= 1)
        if (bin + step <= own.length && row[column] > own[bin + step - 1]) bin += step;
      bins[at * width + column] = bin;
    }
  });
  return { width, bins, edges, targets, weights };
}

/** Grows one tree from per-bin histograms of the loss's gradient and Hessian. */
class TreeGrower {
  readonly columns: Uint8Array;
  /** For each node, the last bin that goes left. A node that does not split sends every row left. */
  readonly cuts: Uint8Array;
  readonly leaves: Float32Array;
  private readonly table: Table;
  /** The columns that this tree may split on. */
  private readonly offered: Int32Array;
  /** The gradient and the Hessian of each row, interleaved. */
  private readonly loss: Float64Array;

  constructor(table: Table, depth: number, offered: Int32Array, loss: Float64Array) {
    this.table = table;
    this.offered = offered;
    this.loss = loss;
    this.columns = new Uint8Array(1 << depth);
    this.cuts = new Uint8Array(1 << depth).fill(BINS);
    this.leaves = new Float32Array(1 << depth);
  }

  histogram(rows: Int32Array): Float64Array {
    const { offered, loss } = this;
    const { bins, width } = this.table;
    const sums = new Float64Array(offered.length * BINS * 2);
    for (let next = 0; next < rows.length; next++) {
      const start = rows[next] * width;
      const gradient = loss[2 * rows[next]];
      const hessian = loss[2 * rows[next] + 1];
      for (let at = 0; at < offered.length; at++) {
        const place = 2 * (at * BINS + bins[start + offered[at]]);
        sums[place] += gradient;
        sums[place + 1] += hessian;
      }
    }
    return sums;
  }

  grow(node: number, rows: Int32Array, sums: Float64Array): void {
    let gradient = 0;
    let hessian = 0;
    for (let bin = 0; bin < BINS; bin++) {
      gradient += sums[2 * bin];
      hessian += sums[2 * bin + 1];
    }
    const width = this.leaves.length;
    if (node >= width) {
      this.leaves[node - width] = -gradient / (hessian + L2_PENALTY);
      return;
    }
    this.chooseCut(node, sums, gradient, hessian);
    const { bins, width: stride } = this.table;
    let split = 0;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      if (bins[row * stride + this.columns[node]] > this.cuts[node]) continue;
      rows[at] = rows[split];
      rows[split++] = row;
    }
    const sides = [rows.subarray(0, split), rows.subarray(split)];
    // Only the smaller side's histogram is computed. The other is the parent's minus that one.
    const small = Number(sides[1].length < sides[0].length);
    const smallSums = this.histogram(sides[small]);
    for (let at = 0; at < sums.length; at++) sums[at] -= smallSums[at];
    this.grow(2 * node + small, sides[small], smallSums);
    this.grow(2 * node + 1 - small, sides[1 - small], sums);
  }

  private chooseCut(node: number, sums: Float64Array, gradient: number, hessian: number): void {
    let best = (gradient * gradient) / (hessian + L2_PENALTY);
    for (let at = 0; at < this.offered.length; at++) {
      let leftGradient = 0;
      let leftHessian = 0;
      for (let bin = 0; bin < BINS - 1; bin++) {
        leftGradient += sums[2 * (at * BINS + bin)];
        leftHessian += sums[2 * (at * BINS + bin) + 1];
        const rightHessian = hessian - leftHessian;
        if (leftHessian < MIN_HESSIAN || rightHessian < MIN_HESSIAN) continue;
        const gain =
          (leftGradient * leftGradient) / (leftHessian + L2_PENALTY) +
          (gradient - leftGradient) ** 2 / (rightHessian + L2_PENALTY);
        if (gain <= best) continue;
        best = gain;
        this.columns[node] = this.offered[at];
        this.cuts[node] = bin;
      }
    }
  }
}

/**
 * Fills `loss`, and samples rows in proportion to their absolute gradient plus Hessian. The sampled rows' values are
 * divided by their sampling probability, so that the sums stay unbiased.
 */
function drawRows(
  { targets, weights }: Table,
  scores: Float64Array,
  loss: Float64Array,
  random: () => number,
): Int32Array {
  let total = 0;
  for (let row = 0; row < scores.length; row++) {
    const chance = sigmoid(scores[row]);
    loss[2 * row] = weights[row] * (chance - targets[row]);
    loss[2 * row + 1] = weights[row] * chance * (1 - chance);
    total += Math.abs(loss[2 * row]) + loss[2 * row + 1];
  }
  const drawn: number[] = [];
  for (let row = 0; row < scores.length; row++) {
    const chance = Math.min(1, ((Math.abs(loss[2 * row]) + loss[2 * row + 1]) * ROWS_PER_TREE) / total);
    if (random() >= chance) continue;
    loss[2 * row] /= chance;
    loss[2 * row + 1] /= chance;
    drawn.push(row);
  }
  return new Int32Array(drawn);
}

/** Gradient boosting on the log loss, over the blocks that are `wanted`. */
export function fitForest(
  samples: readonly Sample[],
  plan: ForestPlan,
  wanted = (_sample: Sample, _at: number) => true,
): Forest {
  const table = tableOf(samples, plan.columns, wanted);
  const { bins, width: stride, edges } = table;
  const width = 1 << plan.depth;
  const size = plan.trees * width;
  const forest = {
    depth: plan.depth,
    columns: new Uint8Array(size),
    thresholds: new Float32Array(size),
    leaves: new Float32Array(size),
  };
  const scores = new Float64Array(table.targets.length);
  const loss = new Float64Array(2 * scores.length);
  const random = seededRandom(3);
  for (let start = 0; start < size; start += width) {
    const offered = new Int32Array(
      shuffled([...edges.keys()], random).slice(0, Math.ceil(stride * COLUMN_SHARE)),
    ).sort();
    const rows = drawRows(table, scores, loss, random);
    const grower = new TreeGrower(table, plan.depth, offered, loss);
    grower.grow(1, rows, grower.histogram(rows));
    const { columns, cuts, leaves } = grower;
    for (let node = 0; node < width; node++) {
      forest.columns[start + node] = columns[node];
      forest.thresholds[start + node] = edges[columns[node]][cuts[node]] ?? Infinity;
      forest.leaves[start + node] = plan.rate * leaves[node];
    }
    for (let row = 0; row < scores.length; row++) {
      let node = 1;
      while (node < width) node = 2 * node + +(bins[row * stride + columns[node]] > cuts[node]);
      scores[row] += plan.rate * leaves[node - width];
    }
  }
  return forest;
}
