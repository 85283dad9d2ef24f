// Reading JSON from its source, because writing parsed values back would round 64-bit numbers.

/** The index after the closing quote of the string that opens at `start`. */
function stringEnd(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); ; quote = json.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (json[quote - 1 - escapes] === '\\') escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
}

/** The members of a valid JSON object, each as compact JSON. */
export function members(json: string, skipped: readonly (string | undefined)[] = []): Map<string, string> {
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
        key = source.includes('\\') ? (JSON.parse(source) as string) : source.slice(1, -1);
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

/** The items of a valid, compact JSON array. */
export function items(json: string): string[] {
  const found: string[] = [];
  for (let at = 1, start = 1, depth = 0; depth >= 0; ) {
    const character = json[at];
    at = character === '"' ? stringEnd(json, at) : at + 1;
    if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
    if (depth >= 0 && (depth > 0 || character !== ',')) continue;
    if (at - 1 > start) found.push(json.slice(start, at - 1));
    start = at;
  }
  return found;
}

/** The reverse of `members`. Null if there are none. */
export function objectOf(found: Iterable<[key: string, json: string]>): string | null {
  let written = '';
  for (const [key, value] of found) written += `${written ? ',' : '{'}${JSON.stringify(key)}:${value}`;
  return written ? `${written}}` : null;
}

/** Parses valid JSON, and gives each number as the string of its digits. */
export function parseWithDigits(json: string): unknown {
  const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
  return JSON.parse(json.replace(tokens, (token) => (token.startsWith('"') ? token : `"${token}"`)));
}
