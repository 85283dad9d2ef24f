import { type ColumnMap, isObject, keyOf, type RowField, valuesAt } from './columns.ts';
import { members, objectOf, parseWithDigits } from './json-source.ts';

/** One row of a data set, in any format, as JSON. */
export interface Row {
  json: string;
  /** The same as UTF-8, if the file had it so. */
  bytes?: Buffer;
  values: Record<string, unknown>;
  columns: ColumnMap;
}

export interface RowError {
  error: string;
  /** The row is sound, but has no such column. */
  lacks?: string;
}

const ONE_A_LINE = 'write one object a line, as jq -c does';

function whyNotJson(line: string): string {
  if (/^[[\]}"]|,$/.test(line)) return `not valid JSON; ${ONE_A_LINE}`;
  if (/[:[,] ?-?(?:NaN|Infinity)[,\]}]/.test(line)) return 'not valid JSON; write null for NaN and Infinity';
  return line.includes('}\r{') ? 'not valid JSON; end lines with LF or CRLF, not CR alone' : 'not valid JSON';
}

export function parseRow(line: string, columns: ColumnMap = {}): Row | RowError {
  // trim() also removes a byte order mark.
  const json = line.trim();
  let values: unknown;
  try {
    values = JSON.parse(json);
  } catch {
    return { error: whyNotJson(json) };
  }
  if (isObject(values)) return { json, bytes: undefined, values, columns };
  return { error: `not a JSON object${Array.isArray(values) ? `; ${ONE_A_LINE}` : ''}` };
}

function partsAt(row: Row, paths: string[]): unknown[] {
  const partsOf = (values: unknown): unknown[] => paths.flatMap((path) => valuesAt(values, path)).flat(8);
  const parts = partsOf(row.values);
  const isRounded = parts.some((part) => typeof part === 'number' && !Number.isSafeInteger(part));
  return (isRounded ? partsOf(parseWithDigits(row.json)) : parts).filter((part) => part !== null && part !== '');
}

/** The columns that the user named for a field, joined by a blank line. Undefined if none were named. */
export function mapped(row: Row, field: RowField): string | undefined {
  const paths = row.columns[field];
  if (!paths) return undefined;
  return partsAt(row, paths)
    .filter((part) => !isObject(part))
    .join('\n\n');
}

export function textOf(row: Row): string | RowError {
  const paths = row.columns.text;
  const lacks = (paths ?? ['text']).filter((path) => valuesAt(row.values, path).length === 0);
  // Rows of JSON may leave out what they do not have.
  if (lacks.length === (paths?.length ?? 1)) return { error: `no "${lacks[0]}" column`, lacks: lacks[0] };
  if (!paths) {
    const [text] = valuesAt(row.values, 'text');
    return typeof text === 'string' ? text : { error: 'the "text" column is not a string' };
  }
  const nested = paths.find((path) => valuesAt(row.values, path).flat(8).some(isObject));
  return nested
    ? { error: `the "${nested}" column holds objects; name a path into them` }
    : (mapped(row, 'text') ?? '');
}

/** A url or title of another type than a string is not taken, and so stays among the other columns. */
function stringKeyOf({ values }: Row, name: string): string | undefined {
  const key = keyOf(values, name);
  return key !== undefined && (typeof values[key] === 'string' || values[key] === null) ? key : undefined;
}

/** The row's own `url` or `title` column, or those that the user named. */
export function plainField(row: Row, field: 'url' | 'title'): string | null {
  const key = stringKeyOf(row, field);
  return (mapped(row, field) ?? (key && (row.values[key] as string | null)))?.trim() || null;
}

export function idOf(row: Row): string | null {
  if (row.columns.id) return mapped(row, 'id') || null;
  const key = keyOf(row.values, 'id');
  const id = key === undefined ? null : row.values[key];
  if (id === null || typeof id === 'string') return id || null;
  const others = Object.keys(row.values).filter((other) => other !== key);
  return members(row.json, others).get(key as string) ?? null;
}

/** All columns but those of the text, the URL and the title, as a JSON object. */
export function extraOf(row: Row): string | null {
  const taken: (string | undefined)[] = [];
  for (const field of ['text', 'url', 'title'] as const)
    for (const name of row.columns[field] ?? [field]) taken.push(stringKeyOf(row, name));
  return Object.keys(row.values).every((key) => taken.includes(key)) ? null : objectOf(members(row.json, taken));
}
