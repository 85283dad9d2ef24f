import type { Config } from '../corpus/config.ts';
import { type ColumnMap, columnMap } from '../rows/columns.ts';
import type { Options } from './declarations.ts';

/** The columns that were given with a stored path, or else those that were given without one. */
export function columnsFor({ columns }: Config, { column }: Pick<Options, 'column'>, path: string): ColumnMap {
  return columnMap(Object.hasOwn(columns, path) ? columns[path] : column);
}

/** The stored columns, encodings or names of sources after a command that names these paths. `--unset` without a path unsets them all. */
export function withPathValues<Value>(
  stored: Record<string, Value>,
  paths: string[],
  given: Value | null | undefined,
  isUnset: boolean,
): Record<string, Value> {
  const named = new Set(paths);
  const kept = Object.entries(stored).filter(([path]) => !isUnset || (named.size > 0 && !named.has(path)));
  return Object.fromEntries([...kept, ...(given ? paths.map((path) => [path, given]) : [])]);
}
