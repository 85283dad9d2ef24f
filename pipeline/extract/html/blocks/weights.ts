import type { Forest } from './forest.ts';
import type { Model } from './model.ts';
import { vocabularyOf } from './vocabulary.ts';

/**
 * The format of `weights.json`. Arrays are little-endian, in base64. Each lexicon weight is quantised to a multiple of
 * `STEP` and stored in one byte.
 */
export interface StoredModel {
  tokens: string;
  weights: string;
  first: StoredForest;
  second: StoredForest;
}

interface StoredForest {
  depth: number;
  columns: string;
  thresholds: string;
  leaves: string;
}

const STEP = 1 / 32;

const encode = (array: ArrayBufferView) =>
  Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString('base64');
const decode = (text: string) => new Uint8Array(Buffer.from(text, 'base64')).buffer;

export function storeModel({ lexicon, first, second }: Model): StoredModel {
  const store = ({ depth, columns, thresholds, leaves }: Forest) => ({
    depth,
    columns: encode(columns),
    thresholds: encode(thresholds),
    leaves: encode(leaves),
  });
  const steps = Int8Array.from(lexicon.weights, (weight) => Math.max(-127, Math.min(127, Math.round(weight / STEP))));
  return {
    tokens: encode(lexicon.vocabulary.tokens),
    weights: encode(steps),
    first: store(first),
    second: store(second),
  };
}

export function loadModel({ tokens, weights, first, second }: StoredModel): Model {
  const load = ({ depth, columns, thresholds, leaves }: StoredForest) => ({
    depth,
    columns: new Uint8Array(decode(columns)),
    thresholds: new Float32Array(decode(thresholds)),
    leaves: new Float32Array(decode(leaves)),
  });
  const vocabulary = vocabularyOf(new Int32Array(decode(tokens)));
  const lexicon = {
    vocabulary,
    weights: new Float32Array(new Int8Array(decode(weights))).map((steps) => steps * STEP),
  };
  return { lexicon, first: load(first), second: load(second) };
}
