import type { Markup } from './markup.ts';
import { at, isNode, isScalar, type Node, textAt, type Value } from './values.ts';

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** The steps of a JSON Pointer (RFC 6901) in a fragment. */
const stepsOf = (reference: string): string[] =>
  decoded(reference)
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** What a reference calls its target: `Pet`, or for a part of that, `Pet.owner`. */
export function nameIn(reference: string): string {
  if (!reference.startsWith('#/')) return reference.replace(/^#/, '');
  const steps = stepsOf(reference);
  const own = steps.slice(steps[0] === 'components' ? 2 : 1).filter((step) => step !== 'properties');
  return own.join('.') || reference;
}

/** Follows the references within a file. Those to other files and URLs are never fetched. */
export class References {
  /** All that a reference has led to. */
  readonly reached = new Set<Value>();
  readonly #root: Node;
  readonly #markup: Markup;
  #named: Map<string, Value> | undefined;

  constructor(root: Node, markup: Markup) {
    this.#root = root;
    this.#markup = markup;
  }

  /** Undefined if it is not in the file. */
  target(reference: string): Value {
    this.#markup.spend(reference.length / 4);
    if (!reference.startsWith('#/')) return this.#byName(reference) ?? at(this.#root, 'definitions', reference);
    const step = (outer: Value, key: string): Value => (Array.isArray(outer) ? outer[Number(key)] : at(outer, key));
    return stepsOf(reference).reduce(step, this.#root);
  }

  /** What stands for a target that cannot be shown. */
  missing(reference: string): string {
    this.#markup.isPartial = true;
    const cause = reference.startsWith('#') ? 'a broken reference' : 'in another file, which is not read';
    return `${this.#markup.code(reference)} (${cause})`;
  }

  /**
   * The object that a value is or refers to. What stands beside a reference outranks its target. `missing` is set if
   * the way ends before an object.
   */
  resolve(value: Value): { node: Node; missing: string } {
    const node: Node = new Map();
    const seen = new Set<Value>();
    for (let own = value; ; ) {
      seen.add(own);
      this.reached.add(own);
      for (const [key, field] of this.#markup.entries(own)) if (!node.has(key)) node.set(key, field);
      const reference = textAt(own, '$ref');
      if (!reference) return { node, missing: '' };
      own = this.target(reference);
      if (!isNode(own) || seen.has(own)) return { node, missing: this.missing(reference) };
    }
  }

  /** In JSON Schema, a schema may give itself a name or an address. */
  #byName(reference: string): Value {
    if (!this.#named) {
      this.#named = new Map();
      const all = new Set<Value>([this.#root]);
      for (const value of all) {
        for (const key of ['$id', '$anchor', '$dynamicAnchor'])
          if (textAt(value, key)) this.#named.set((key === '$id' ? '' : '#') + textAt(value, key), value);
        for (const inner of (value as Node | Value[]).values()) if (!isScalar(inner)) all.add(inner);
      }
    }
    return this.#named.get(reference);
  }
}
