import {
  hintsOf,
  KIND,
  KINDS,
  NARROW,
  type Rows,
  scaleOf,
  sigmoid,
  WEIGHTS,
  WIDE,
  WORDING,
} from '../pipeline/extract/html/blocks/lexicon.ts';
import { FIRST_ROW } from '../pipeline/extract/html/blocks/vocabulary.ts';
import { seededRandom, shuffled } from './random.ts';
import type { Sample } from './samples.ts';

/** A token must occur on this many sites, or the model would learn the templates of individual sites. */
const MIN_SITES = 6;
const EPOCHS = 3;
const RATE = 0.18;
const KIND_RATE = 4;
const INITIAL_SQUARES = 0.002;

export function commonTokens(samples: readonly Sample[]): Int32Array {
  const seen = new Map<number, { sites: number; last: string }>();
  for (const { site, page } of samples.toSorted((a, b) => (a.site < b.site ? -1 : Number(a.site > b.site)))) {
    for (const hashes of [page.markup.hashes, page.words.hashes]) {
      for (const hash of hashes) {
        const entry = seen.get(hash >> 1);
        if (!entry) seen.set(hash >> 1, { sites: 1, last: site });
        else if (entry.last !== site) Object.assign(entry, { sites: entry.sites + 1, last: site });
      }
    }
  }
  const common = [...seen].filter(([, { sites }]) => sites >= MIN_SITES).map(([hash]) => hash);
  return new Int32Array(common).sort();
}

/** Computes the gradient of one page's log loss. Calls `add` with a weight's index for each term of that gradient. */
function gradients(
  sample: Sample,
  rows: Rows,
  weights: Float32Array,
  add: (place: number, gradient: number) => void,
): void {
  const { page, targets } = sample;
  const { parent, nodeOf } = page.outline;
  const hints = hintsOf(page, rows, weights);
  const spread = (tokens: Int32Array, start: number, end: number, column: number, gradient: number) => {
    if (gradient !== 0)
      for (let at = start; at < end; at++) add(tokens[at] * WEIGHTS + column, gradient * scaleOf(end - start));
  };
  // A node's tokens add to the logit of every block inside it, so its gradient is the sum over those blocks.
  const subtreeGradient = new Float32Array(parent.length);
  for (let at = 0; at < page.count; at++) {
    subtreeGradient[nodeOf[at]] += sample.weights[at] * (sigmoid(hints.markup[nodeOf[at]]) - targets[at]);
    const gradient = sample.weights[at] * (sigmoid(hints.wording[at]) - targets[at]);
    spread(rows.words, page.words.starts[at], page.words.starts[at + 1], WORDING, 4 * gradient);
    add(WEIGHTS + WORDING, gradient);
  }
  for (let node = parent.length - 1, { starts } = page.markup; node > 0; node--) {
    subtreeGradient[parent[node]] += subtreeGradient[node];
    spread(rows.markup, starts[node], starts[node + 1], page.isWide[node] ? WIDE : NARROW, subtreeGradient[node]);
  }
  add(WEIGHTS + NARROW, subtreeGradient[0]);
  KINDS.forEach((kind, at) => {
    const gradient = KIND_RATE * (sigmoid(hints.kinds[at]) - Number(kind === sample.kind));
    for (const row of rows.distinct) add(row * WEIGHTS + KIND + at, gradient * scaleOf(rows.distinct.length));
    add(WEIGHTS + KIND + at, gradient);
  });
}

/** Fits the lexicon's logistic regressions with AdaGrad, one page per step. */
export function fitLexicon(samples: readonly Sample[], rows: Map<Sample, Rows>, tokens: number): Float32Array {
  const weights = new Float32Array((tokens + FIRST_ROW) * WEIGHTS);
  const squares = new Float32Array(weights.length).fill(INITIAL_SQUARES);
  const pending = new Float32Array(weights.length);
  const random = seededRandom(1);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const sample of shuffled(samples, random)) {
      const touched: number[] = [];
      gradients(sample, rows.get(sample) as Rows, weights, (place, gradient) => {
        // Row 0 is for unknown tokens, and its weights stay zero.
        if (place < WEIGHTS) return;
        if (pending[place] === 0) touched.push(place);
        pending[place] += gradient;
      });
      for (const place of touched) {
        squares[place] += pending[place] ** 2;
        weights[place] -= (RATE * pending[place]) / Math.sqrt(squares[place]);
        pending[place] = 0;
      }
    }
  }
  return weights;
}
