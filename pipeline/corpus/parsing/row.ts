/** One line of an ingested JSONL file. */
export interface Row {
  text: string;
  url: string | null;
  title: string | null;
  id: string | null;
  /** All other columns, `id` included, as a JSON object. */
  extra: string | null;
}

/** The index after the closing quote of the string that opens at `start`. */
function stringEnd(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); ; quote = json.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (json[quote - 1 - escapes] === '\\') escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
}

/**
 * The members of a valid JSON object as compact JSON, copied from its source.
 * Writing the parsed values back would round 64-bit ids.
 */
function members(json: string, skipped: readonly (string | undefined)[]): Map<string, string> {
  const found = new Map<string, string>();
  let key: string | undefined;
  let wanted = false;
  let value = '';
  let depth = 0;
  for (let at = json.indexOf('{') + 1; depth >= 0; ) {
    const character = json[at];
    if (character === '"') {
      const source = json.slice(at, stringEnd(json, at));
      at += source.length;
      if (key === undefined) {
        key = JSON.parse(source) as string;
        wanted = !skipped.includes(key);
      } else if (wanted) {
        value += source.includes('\\') ? JSON.stringify(JSON.parse(source)) : source;
      }
      continue;
    }
    at++;
    if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
    if (depth < 0 || (depth === 0 && character === ',')) {
      if (key !== undefined && wanted) found.set(key, value);
      key = undefined;
      value = '';
    } else if (character > ' ' && (depth > 0 || character !== ':')) {
      value += character;
    }
  }
  return found;
}

const ONE_A_LINE = 'for an array or indented JSON, write one object a line, as jq -c does';

function whyNotJson(line: string): string {
  if (/^[[\]}"]|,$/.test(line)) return `not valid JSON; ${ONE_A_LINE}`;
  if (/[:[,] ?-?(?:NaN|Infinity)[,\]}]/.test(line)) return 'not valid JSON; write null for NaN and Infinity';
  return line.includes('}\r{') ? 'not valid JSON; end lines with LF or CRLF, not CR alone' : 'not valid JSON';
}

export function parseRow(line: string): Row | { error: string } {
  // trim() also removes a byte order mark.
  const json = line.trim();
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch {
    return { error: whyNotJson(json) };
  }
  if (Array.isArray(parsed)) return { error: `not a JSON object; ${ONE_A_LINE}` };
  if (typeof parsed !== 'object' || parsed === null) return { error: 'not a JSON object' };
  const columns = parsed as Record<string, unknown>;
  const keys = Object.keys(columns);
  const keyOf = (name: string) => (keys.includes(name) ? name : keys.find((key) => key.trim().toLowerCase() === name));
  // A url or title of another type is not lost: it stays among the other columns.
  const stringKeyOf = (name: string) => {
    const key = keyOf(name);
    return key !== undefined && (typeof columns[key] === 'string' || columns[key] === null) ? key : undefined;
  };
  const optional = (key: string | undefined) => (key && (columns[key] as string | null)?.trim()) || null;

  const textKey = keyOf('text');
  if (textKey === undefined) return { error: 'no "text" column' };
  const text = columns[textKey];
  if (typeof text !== 'string') return { error: 'the "text" column is not a string' };
  const urlKey = stringKeyOf('url');
  const titleKey = stringKeyOf('title');
  const row: Row = { text, url: optional(urlKey), title: optional(titleKey), id: null, extra: null };

  const taken = [textKey, urlKey, titleKey];
  if (keys.every((key) => taken.includes(key))) return row;
  const others = members(json, taken);
  row.extra = `{${Array.from(others, ([key, value]) => `${JSON.stringify(key)}:${value}`).join(',')}}`;
  const idKey = keyOf('id');
  if (idKey !== undefined && columns[idKey] !== null) {
    const id = columns[idKey];
    row.id = (typeof id === 'string' ? id : others.get(idKey)) || null;
  }
  return row;
}
