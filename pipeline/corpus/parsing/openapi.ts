// Tells an OpenAPI or Swagger file from other JSON and YAML by its top-level keys, without parsing it.

/** The keys that Swagger 2.0 and OpenAPI 3 allow at the top. */
const ROOT_KEY =
  /^(?:openapi|swagger|info|paths|components|servers|tags|security|externalDocs|webhooks|jsonSchemaDialect|host|basePath|schemes|consumes|produces|definitions|parameters|responses|securityDefinitions|\$schema|\$self|x-.*)$/;
const CONTENT_KEY = /^(?:info|paths|components|webhooks|definitions)$/;
const VERSION = /^(?:openapi ["']?3(?:\.\d|["'\s,]|$)|swagger ["']?2(?:\.0|["'\s,]|$))/;

/** A key with the start of its value. Null stands for what shows that the text is not one mapping. */
type Entry = [key: string, value: string] | null;

const unquoted = (key: string): string => key.replace(/^["']|["']$/g, '');

/** Where the string that opens at `start` ends. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === '\\') before--;
    if ((end - before) % 2 === 1) return end + 1;
  }
  return text.length;
}

/** Of JSON, or YAML in braces. */
function* entriesInBraces(text: string, start: number): Generator<Entry> {
  const sign = /["{}[\],]/g;
  const entry = /\s*("[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w$-]{1,200})\s*:\s*(?=(.{0,8}))/y;
  let depth = 0;
  sign.lastIndex = start;
  while (sign.test(text)) {
    const at = sign.lastIndex;
    const found = text[at - 1];
    if (found === '"') sign.lastIndex = endOfString(text, at - 1);
    else if (found === '{' || found === '[') depth++;
    else if (found !== ',' && --depth === 0) {
      if (/^\s*[^\s#]/.test(text.slice(at))) yield null;
      return;
    }
    if (depth !== 1 || (found !== '{' && found !== ',')) continue;
    entry.lastIndex = at;
    const match = entry.exec(text);
    if (match) yield [unquoted(match[1]), match[2]];
  }
}

/** Of JSON or YAML. A manual that quotes a description has lines at its margin that are no keys. */
function* entriesOf(text: string): Generator<Entry> {
  let margin: number | undefined;
  for (const { 1: indent, 2: line, index } of text.matchAll(/^\ufeff?([ \t]*)(\S.*)/gm)) {
    if (line[0] === '#' || (margin === undefined && /^(?:%|---\s*(?:#|$))/.test(line))) continue;
    if (margin === undefined && line[0] === '{') return yield* entriesInBraces(text, index);
    const isFirst = margin === undefined;
    margin ??= indent.length;
    if (indent.length > margin) continue;
    const match = /^("[^"]*"|'[^']*'|[\w$<][\w$<./-]*)\s*:(?:\s+(.{0,8})|$)/.exec(line);
    if (match) yield [unquoted(match[1]), match[2] ?? ''];
    else if (isFirst || !/^(?:-(?:\s|$)|[\]}]|(?:---|\.\.\.)\s*$)/.test(line)) yield null;
  }
}

/** Whether a text, in JSON or YAML, says that it describes an API. Its keys may come in any order. */
export function looksLikeOpenApi(text: string): boolean {
  let [hasVersion, hasContent] = [false, false];
  for (const entry of entriesOf(text)) {
    if (!entry) return false;
    hasVersion ||= VERSION.test(entry.join(' '));
    hasContent ||= CONTENT_KEY.test(entry[0]);
  }
  return hasVersion && hasContent;
}

/** Whether a text that starts like this may be one. With sorted keys, the version comes long after the start. */
export function mayStartOpenApi(start: string): boolean {
  for (const entry of entriesOf(start))
    if (!entry || ROOT_KEY.test(entry[0])) return entry !== null || isComment(start);
  return isComment(start);
}

/** A licence may fill the whole start. Its last line is cut off, and so says nothing. */
function isComment(start: string): boolean {
  const lines = start.split('\n');
  return /^\s*[#%-]/.test(start) && lines.slice(0, -1).every((line) => /^\s*(?:[#%]|---|$)/.test(line));
}
