import { z } from 'zod';

/** The type of an option's value. Each takes the value itself, or its spelling on a command line. */
export interface ValueType<T> {
  schema: z.ZodType<T>;
  /** Ends the sentence "--flag needs …". */
  expected: string;
  /** How a command line gives it: alone, with one value, or with one value each time it is repeated. */
  form: 'switch' | 'single' | 'repeated';
}

export const toggle: ValueType<boolean> = { schema: z.boolean(), expected: 'true or false', form: 'switch' };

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
  return { schema, expected: `one of ${choices.join(', ')}`, form: 'single' };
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
    form: 'repeated',
  };
}
