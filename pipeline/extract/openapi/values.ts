/** A number as the file spells it. JavaScript's own would make 1.1 of 1.10, and round the largest integers. */
export class Numeral {
  readonly spelling: string;

  constructor(spelling: string) {
    this.spelling = spelling;
  }
}

/** A map, unlike an object, keeps keys such as `404` and `200` in their order. */
export type Node = Map<string, Value>;
/** Through the aliases of YAML, a value may be in many places, and within itself. */
export type Value = Node | Value[] | Numeral | string | boolean | null | undefined;

/** The file is over a limit. */
export class TooLarge extends Error {}

/** How deep values may nest, in the file and through its references. */
export const MAX_DEPTH = 200;

export const isNode = (value: Value): value is Node => value instanceof Map;
export const isScalar = (value: Value): boolean => !isNode(value) && !Array.isArray(value);

/** The value under these keys. Real files have anything anywhere, so no shape is taken for granted. */
export function at(value: Value, ...keys: string[]): Value {
  return keys.reduce<Value>((outer, key) => (isNode(outer) ? outer.get(key) : undefined), value);
}

/** A scalar as text. Anything else is empty. */
export function textOf(value: Value): string {
  if (value instanceof Numeral) return value.spelling;
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : '';
}

export const textAt = (value: Value, ...keys: string[]): string => textOf(at(value, ...keys));
