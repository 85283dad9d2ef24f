import * as z from 'zod';

/** The type of an option's value. Each takes the value itself, or its spelling on a command line. */
export interface ValueType<T> {
  /** @internal The published types leave this out, as users do not have zod. */
  schema: z.ZodType<T>;
  /** Ends the sentence "--flag needs …". */
  expected: string;
  /** How a command line gives it: alone, with one value, or with one value each time it is repeated. */
  form: 'switch' | 'single' | 'repeated';
  /** The values that it can take, if they are few. */
  choices?: readonly string[];
}

/** Commands take whole groups. The values are their headings in the docs. */
export const GROUPS = {
  common: 'Every command',
  seeds: 'Seeds',
  config: 'Config file',
  scope: 'Scope',
  network: 'Network',
  render: 'Rendering',
  budget: 'Budget',
  schedule: 'Schedule',
  refresh: 'Refresh',
  check: 'Checking',
  size: 'Page size',
  sources: 'Sources',
  extract: 'Extraction',
  chunks: 'Chunks and tokens',
  embed: 'Embeddings',
  stages: 'Filters and export',
  training: 'Training sets',
  plugins: 'Plug-ins',
  why: 'Explaining',
  sample: 'Sampling',
  search: 'Searching',
  push: 'Pushing',
  read: 'Reading',
  serve: 'Serving',
  cluster: 'Cluster',
  worker: 'Workers',
};

export type OptionGroup = keyof typeof GROUPS;

/**
 * - `stored`: describes the corpus, and is kept in `corpus.json`.
 * - `run`: holds for one run.
 * - `access`: never stored, but the corpus remembers that it needed one.
 * - `command`: an input of the command line, which the pipeline and the library do not take.
 */
export type Lifetime = 'stored' | 'run' | 'access' | 'command';

export interface Declaration<T = unknown, Life extends Lifetime = Lifetime> {
  group: OptionGroup;
  lifetime: Life;
  type: ValueType<T>;
  default: T;
  /** What stands for the value in the help. */
  placeholder?: string;
  environment?: string;
  /** Its value may hold a password, so no message repeats it. */
  isSecret?: boolean;
  help: string;
}

export type ValuesOf<Declared extends Record<string, Declaration>> = {
  [Name in keyof Declared]: Declared[Name]['default'];
};

export function option<T, Life extends Lifetime>(
  group: OptionGroup,
  lifetime: Life,
  type: ValueType<T>,
  initial: NoInfer<T>,
  usage: Pick<Declaration, 'placeholder' | 'environment' | 'isSecret' | 'help'>,
): Declaration<T, Life> {
  return { group, lifetime, type, default: initial, ...usage };
}

export const toggle: ValueType<boolean> = { schema: z.boolean(), expected: 'true or false', form: 'switch' };

/** @internal */
export function number(expected: string, schema: z.ZodNumber): ValueType<number> {
  const spelled = (value: unknown): unknown => (typeof value === 'string' && value.trim() ? Number(value) : value);
  return { schema: z.preprocess(spelled, schema), expected, form: 'single' };
}

export function count(least: number): ValueType<number> {
  return number(`a whole number, ${least} or more`, z.number().int().min(least));
}

export const amount: ValueType<number> = number('a number, 0 or more', z.number().min(0));

export function text(expected: string, accepts: (value: string) => boolean = () => true): ValueType<string> {
  return { schema: z.string().trim().min(1).refine(accepts), expected, form: 'single' };
}

export function choice<const T extends string>(choices: readonly T[]): ValueType<T> {
  const schema = z.string().trim().toLowerCase().pipe(z.enum(choices));
  return { schema, expected: `one of ${choices.join(', ')}`, form: 'single', choices };
}

export function optional<T>(type: ValueType<T>): ValueType<T | null> {
  return { ...type, schema: type.schema.nullable() };
}

export function repeated<T>(item: ValueType<T>): ValueType<T[]> {
  return {
    schema: z.preprocess((value) => [value].flat(), z.array(item.schema)),
    expected: item.expected,
    form: 'repeated',
  };
}

/** Like `repeated`, and `a,b` gives two items. */
export function list<T>(item: ValueType<T>, least = 0): ValueType<T[]> {
  const split = (value: unknown): unknown[] =>
    [value].flat().flatMap((part) => (typeof part === 'string' ? part.trim().split(/[\s,;]+(?=\S)/) : [part]));
  const items = z.array(item.schema).min(least);
  return {
    schema: z.preprocess(split, items).transform((values) => [...new Set(values)]),
    expected: `a list with commas, each ${item.expected}`,
    choices: item.choices,
    form: 'repeated',
  };
}

export const globs: ValueType<string[]> = repeated(text('a glob such as "/blog/**"'));

/** Unlike a text, it keeps the spaces at its ends. */
export const path: ValueType<string> = { schema: z.string().min(1), expected: 'a path', form: 'single' };
