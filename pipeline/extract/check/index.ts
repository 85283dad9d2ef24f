// Estimates how much of a page's content an extractor has found. docs/filters.md has the method and its accuracy.

import type { Check } from '../../corpus/records/coverage.ts';
import type { Block } from '../html/block.ts';
import { scoreBlocks } from '../html/blocks/index.ts';
import type { PageBlocks } from '../html/page-blocks.ts';
import { type Evidence, evidenceOf } from './evidence.ts';
import { suggestSelector } from './suggest.ts';
import shipped from './weights.json' with { type: 'json' };

/** A logistic regression of the share that is lost, which `train/coverage.ts` fits. */
export interface CoverageModel {
  weights: number[];
  /** A page with less coverage is flagged. */
  bar: number;
}

export function logitOf(features: number[], weights: number[]): number {
  return features.reduce((total, value, at) => total + value * weights[at], 0);
}

/**
 * The labelled pages that lose much are mostly shops, with many short lines. So the regression is held within what the
 * blocks allow: no loss where nothing was left out, and a loss wherever much was, in lines of any length.
 */
export function coverageOf(
  { missing, holes, features }: Pick<Evidence, 'missing' | 'holes' | 'features'>,
  weights: number[],
): number {
  const odds = Math.min(5 * missing, Math.max(Math.exp(logitOf(features, weights)), missing / 5, holes / 2));
  return Math.round(100 / (1 + odds)) / 100;
}

export function checkExtraction(page: PageBlocks, chosen: readonly Block[], model: CoverageModel = shipped): Check {
  const scored = page.scored ?? scoreBlocks(page);
  const evidence = evidenceOf(scored, chosen);
  const coverage = coverageOf(evidence, model.weights);
  if (coverage >= model.bar) return { coverage };
  const select = suggestSelector(scored, evidence.kept, evidence.missed);
  return { coverage, shortfall: { cause: 'extraction', select } };
}
