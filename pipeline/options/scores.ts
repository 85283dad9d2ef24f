// `--require` and `--scores`. They are no filter's options: they apply to what the catalog holds, and judge nothing again.

import { UsageError } from '../corpus/errors.ts';
import { COVERAGE } from '../corpus/records/coverage.ts';
import { MEASURE_SCORES } from '../corpus/records/measures.ts';
import type { Settings } from './settings.ts';
import { suggestion } from './suggest.ts';
import { choice, option, optional, repeated, text } from './types.ts';

export const LANGUAGE_SCORE = 'language_score';
export const BUILT_IN_SCORES: readonly string[] = [LANGUAGE_SCORE, COVERAGE, ...MEASURE_SCORES];

export interface Requirement {
  score: string;
  sign: '>=' | '<=';
  limit: number;
}

/** `quality.words>=50`. Only a plug-in's names can have capitals or spaces. */
export function parseRequirement(typed: string): Requirement | null {
  const [, name, sign, figure] =
    /^([^<>=]+)([<>]=)\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*$/i.exec(typed) ?? [];
  const [score, limit] = [name?.trim(), Number(figure)];
  return score && Number.isFinite(limit) ? { score, sign: sign as Requirement['sign'], limit } : null;
}

const requirement = text(
  "the form SCORE>=N or SCORE<=N, in quotes for the shell, such as 'quality.words>=50'",
  (value) => parseRequirement(value) !== null,
);

export const SCORE_OPTIONS = {
  require: option('stages', 'stored', repeated(requirement), [], {
    placeholder: "'SCORE>=N'",
    help: 'Drop documents whose score is lower, or with <= higher. One without that score stays',
  }),
  scores: option('stages', 'stored', optional(choice(['on', 'off'])), null, {
    placeholder: 'on|off',
    help: 'Whether the quality measures are exported; off unless --purpose train, or --require names one',
  }),
};

/** The scores that are required anywhere: in general, or of a site. */
export function requiredScores(settings: Settings): string[] {
  const typed = [settings.require, ...settings.sites.map(({ options }) => options.require ?? [])].flat();
  return [...new Set(typed.map((own) => (parseRequirement(own) as Requirement).score))];
}

export function exportsMeasures(settings: Settings): boolean {
  if (settings.scores) return settings.scores === 'on';
  return settings.purpose === 'train' || requiredScores(settings).some((score) => MEASURE_SCORES.includes(score));
}

export function unknownScore(score: string, others: string[], advice = ''): UsageError {
  const names = [...BUILT_IN_SCORES, ...others];
  const meant = MEASURE_SCORES.find((name) => name === `quality.${score.replaceAll('-', '_')}`);
  const guess = meant ? ` Did you mean ${meant}?` : suggestion(score, names);
  return new UsageError(`--require: there is no score "${score}".${guess} There are: ${names.join(', ')}.${advice}`);
}

/** Which scores a plug-in's filter gives is known only once it has run, so filter/requirements.ts checks those. */
export function requireKnownScores(settings: Settings): void {
  const filters = settings.plugins.flatMap((plugin) => plugin.filters);
  const isKnown = (score: string): boolean =>
    BUILT_IN_SCORES.includes(score) || filters.some((name) => score.startsWith(`${name}.`));
  const unknown = requiredScores(settings).find((score) => !isKnown(score));
  if (unknown === undefined) return;
  const patterns = filters.map((name) => `${name}.NAME`);
  throw unknownScore(unknown, patterns, ' If the requirement is stored, give --require anew, or --unset require.');
}
