const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/gs;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON forbids in a string
const CONTROL = /[\u0000-\u001f]/g;

/** Cuts off what templates put around the JSON: a CDATA section, an HTML comment, a final semicolon. */
function unwrapped(source: string): string {
  const start = source.search(/\{|\[\s*\{/);
  const end = source.lastIndexOf('}') + 1;
  return source.slice(start, end) + (source[start] === '[' ? ']' : '');
}

function escapeControls(string: string): string {
  return string.replace(CONTROL, (character) => JSON.stringify(character).slice(1, -1));
}

/** The value of a JSON-LD script, or null if it is broken. Raw line breaks in strings, a common mistake, are kept. */
export function parseJsonLd(source: string): unknown {
  try {
    return JSON.parse(unwrapped(source).replace(STRING, escapeControls));
  } catch {
    return null;
  }
}
