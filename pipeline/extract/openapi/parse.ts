import { MAX_DEPTH, type Node, Numeral, TooLarge, type Value } from './values.ts';

/** The YAML parser needs some 50 bytes of memory for each character. */
const MAX_YAML_LENGTH = 12 << 20;
const MAX_MERGED_KEYS = 1_000_000;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.?[^"\\]*)*"?|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new TooLarge(`over the limit of ${MAX_DEPTH} nested values`);
}

/** Undefined if the text is no strict JSON. Strings and numbers get a mark, under which `JSON.parse` leaves them as they are. */
function parseJson(text: string): Value {
  const unmarked = (value: unknown, depth: number): Value => {
    checkDepth(depth);
    if (typeof value === 'string') return value[0] === 's' ? value.slice(1) : new Numeral(value.slice(1));
    if (typeof value !== 'object' || value === null) return value as boolean | null;
    if (Array.isArray(value)) return value.map((item) => unmarked(item, depth + 1));
    return new Map(Object.entries(value).map(([key, item]) => [key.slice(1), unmarked(item, depth + 1)]));
  };
  let marked: unknown;
  try {
    marked = JSON.parse(text.replace(STRING_OR_NUMBER, (own) => (own[0] === '"' ? `"s${own.slice(1)}` : `"n${own}"`)));
  } catch {
    return undefined;
  }
  return unmarked(marked, 0);
}

/** An alias gives the very value of its anchor and no copy, so that nothing grows here. */
async function parseYaml(text: string): Promise<Value> {
  if (text.length > MAX_YAML_LENGTH)
    throw new TooLarge(`over the limit of ${MAX_YAML_LENGTH >> 20} Mi characters for YAML, or for JSON that is broken`);
  const { isAlias, isMap, isScalar, isSeq, parseDocument } = await import('yaml');
  // The search for a repeated key takes quadratic time.
  const { contents, errors } = parseDocument(text, { uniqueKeys: false, schema: 'core', prettyErrors: false });
  const error = errors.find(({ code }) => code !== 'MULTIPLE_DOCS' || /^\w/m.test(text.slice(errors[0].pos[0])));
  if (error?.code === 'RESOURCE_EXHAUSTION') checkDepth(Number.POSITIVE_INFINITY);
  if (error) throw new Error(`line ${text.slice(0, error.pos[0]).split('\n').length}: ${error.message}`);

  const anchors = new Map<string, Value>();
  let merged = 0;
  const merge = (into: Node, from: Value): void => {
    for (const source of Array.isArray(from) ? from : [from]) {
      merged += source instanceof Map ? source.size + 1 : 1;
      if (merged > MAX_MERGED_KEYS) throw new TooLarge(`over the limit of ${MAX_MERGED_KEYS} keys that << merges`);
      if (source instanceof Map) for (const [key, value] of source) if (!into.has(key)) into.set(key, value);
    }
  };
  const convert = (node: unknown, depth: number): Value => {
    checkDepth(depth);
    if (isAlias(node)) {
      if (!anchors.has(node.source)) throw new Error(`the alias *${node.source} has no anchor`);
      return anchors.get(node.source);
    }
    const anchored = <V extends Value>(value: V): V => {
      const { anchor } = (node ?? {}) as { anchor?: string };
      if (anchor) anchors.set(anchor, value);
      return value;
    };
    if (isSeq(node)) {
      const list = anchored<Value[]>([]);
      for (const item of node.items) list.push(convert(item, depth + 1));
      return list;
    }
    if (isMap(node)) {
      const map = anchored<Node>(new Map());
      for (const pair of node.items) {
        const key = convert(pair.key, depth + 1);
        const value = convert(pair.value, depth + 1);
        if (key === '<<') merge(map, value);
        else map.set(key instanceof Numeral ? key.spelling : typeof key === 'object' && key ? '?' : String(key), value);
      }
      return map;
    }
    if (!isScalar(node)) return null;
    const { value, source = '' } = node;
    if (typeof value === 'number') return anchored(new Numeral(source));
    return anchored(typeof value === 'boolean' || value === null ? value : source);
  };
  return convert(contents, 0);
}

/** YAML includes JSON, so its slower parser also reads JSON with a trailing comma, or names the line of an error. */
export async function parseDescription(text: string): Promise<Value> {
  return (/^\s*\{/.test(text) ? parseJson(text) : undefined) ?? parseYaml(text);
}
