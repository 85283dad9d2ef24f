// The options that finish a training set.

import { z } from 'zod';
import { count, list, option, optional, path, repeated, text } from './types.ts';

export const TRAIN = 'train';
/** Folders of `export/`, and a name that `datasets` refuses. */
const TAKEN = ['all', 'chunks', 'markdown', 'tokens'];

/** `validation=0.01` or `validation=1%`. */
function parseShare(typed: string): [name: string, share: number] | null {
  const [, name, figure, percent] = /^([a-z][a-z\d_]{0,39})=([^%]+)(%?)$/.exec(typed.toLowerCase()) ?? [];
  const share = Number((Number(figure) / (percent ? 100 : 1)).toPrecision(12));
  return share > 0 && share < 1 && !TAKEN.includes(name) ? [name, share] : null;
}

/** Each split but `train`, with its share. They are sorted, so the order in which they were typed deals nothing anew. */
export function sharesOf(split: readonly string[]): [name: string, share: number][] {
  return split
    .map((typed) => parseShare(typed) as [string, number])
    .filter(([name]) => name !== TRAIN)
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The names of all splits, with `train` first. Without `--split` there is only that. */
export const splitNames = (split: readonly string[]): string[] => [TRAIN, ...sharesOf(split).map(([name]) => name)];

function addsUp(split: string[]): boolean {
  const shares = split.map(parseShare).filter((own) => own !== null);
  const total = shares.reduce((sum, [, share]) => sum + share, 0);
  const names = new Set(shares.map(([name]) => name));
  return names.size === split.length && (names.has(TRAIN) ? Math.abs(total - 1) < 1e-9 : total < 1);
}

const shareList = list(text('NAME=SHARE'));
const shares = {
  ...shareList,
  expected: `a list such as validation=0.01,test=1%, whose shares leave a rest for train, and with no split named ${TAKEN.join(', ')}`,
  schema: z.preprocess(spelled, shareList.schema).refine(addsUp),
};

/** A config file may have a mapping, and people type spaces around `=`. */
function spelled(value: unknown): unknown[] {
  const isMapping = typeof value === 'object' && value !== null && !Array.isArray(value);
  const items = isMapping ? Object.entries(value).map((pair) => pair.join('=')) : [value].flat();
  return items.map((item) => (typeof item === 'string' ? item.replace(/\s*=\s*/g, '=') : item));
}

const MULTIPLES: Record<string, number> = { '': 1, k: 1e3, m: 1e6, b: 1e9, t: 1e12 };

/** `web=1.5B`, `web=200_000` or `web=2e6`. */
export function parseBudget(typed: string): [source: string, tokens: number] | null {
  const [, source, figure, multiple] = /^(.+)=(\d[\d._,e]*) ?([kmbt]?)$/is.exec(typed) ?? [];
  if (!source) return null;
  const plain = figure.replace(/[_,](?=\d{3}(?!\d))/g, '');
  const tokens = Number((Number(plain) * MULTIPLES[multiple.toLowerCase()]).toPrecision(15));
  // `1.000` is a thousand in many countries.
  return Number.isInteger(tokens) && (multiple || !/\.\d+$/.test(plain)) ? [source, tokens] : null;
}

const budgetList = repeated(text('the form SOURCE=TOKENS, such as web=500M', (value) => parseBudget(value) !== null));

export const TRAINING_OPTIONS = {
  blockDomains: option('training', 'stored', repeated(path), [], {
    placeholder: 'FILE',
    help: 'Drop the domains in this list or hosts file, with their subdomains, and never fetch them. It adds to the stored ones',
  }),
  dropLines: option('training', 'stored', optional(count(1)), null, {
    placeholder: 'N',
    help: 'Take the lines of prose that over N documents share out of all but the first',
  }),
  budget: option('training', 'stored', { ...budgetList, schema: z.preprocess(spelled, budgetList.schema) }, [], {
    placeholder: 'SOURCE=TOKENS',
    help: 'Take no more tokens of this source, such as web=500M',
  }),
  split: option('training', 'stored', shares, [], {
    placeholder: 'NAME=SHARE,…',
    help: 'Set these shares of the documents aside, such as validation=1%; the rest is train',
  }),
  shuffle: option('training', 'stored', optional(count(0)), null, {
    placeholder: 'SEED',
    help: "Write the shards' rows and the tokens in a random order, by this number",
  }),
};
