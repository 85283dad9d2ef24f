// Finds a selector for `--select` that keeps what the extractor chose, and brings in what it seems to have missed.

import { groupBy } from '../../corpus/group.ts';
import { type Outline, runningTotals, totalIn } from '../html/blocks/outline.ts';
import type { Scored } from '../html/blocks/select.ts';
import type { Element, Tree } from '../html/tree.ts';

/** The share of the missing text that a selector must bring. */
const ENOUGH = 0.8;
/** A block is worth taking if its chance of being content is over this. They are tried in turn. */
const BARS = [0.2, 0.1, 0.05, 0.02];
/** One more element in the list is as bad as this share of boilerplate. */
const PRICE = 0.15;
const MAX_ELEMENTS = 6;
const MAX_STEPS = 3;
/** It needs no escaping. A name with a number in it is often that of one page or of one build. */
const PLAIN_NAME = /^[a-z][a-z_-]{0,38}\d?$/i;

/** The nodes whose gains add up to most, at `price` each. They hold every block that is counted in `kept`. */
function bestNodes(outline: Outline, gains: Float64Array, kept: Uint8Array, price: number): number[] {
  const { parent, nodeOf } = outline;
  const ofChildren = new Float64Array(parent.length);
  for (const [at, node] of nodeOf.entries()) if (kept[at]) ofChildren[node] = -Infinity;
  const isTaken = new Uint8Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    const whole = totalIn(outline, gains, node) - price;
    // A wrapper is likelier than its child to hold on other pages too. The root has no name, though.
    isTaken[node] = Number(node === 0 ? whole > ofChildren[node] : whole >= ofChildren[node]);
    if (node > 0) ofChildren[parent[node]] += Math.max(whole, ofChildren[node]);
  }
  const nodes: number[] = [];
  for (let node = 0; node < parent.length; node++) {
    if (node > 0 && isTaken[parent[node]]) isTaken[node] = 1;
    else if (isTaken[node]) nodes.push(node);
  }
  return nodes;
}

/** The simple selectors that match an element, the likeliest to hold on a site's other pages first. */
function namesOf({ name, attributes }: Element): string[] {
  const tag = PLAIN_NAME.test(name) ? name : '*';
  const classes = (attributes.class ?? '').split(/[ \t\n]+/, 8).filter((own) => PLAIN_NAME.test(own));
  return [
    ...(/^(main|article|body|html|h1)$/.test(tag) ? [tag] : []),
    ...(PLAIN_NAME.test(attributes.id ?? '') ? [`${tag}#${attributes.id}`] : []),
    ...classes.map((own) => `${tag}.${own}`),
    tag,
  ];
}

/** Gives selectors that match an element, and at most its siblings and cousins too. Else they match an ancestor. */
function namer({ elements }: Tree): (element: Element) => string {
  const byTag = groupBy(elements, ({ name }) => name);
  /** For each tag, how many elements have each name. */
  const counted = new Map<string, Map<string, number>>();
  const uniqueName = (element: Element): string | undefined => {
    const counts = counted.get(element.name) ?? new Map<string, number>();
    for (const peer of counts.size === 0 ? (byTag.get(element.name) ?? []) : [])
      for (const name of new Set(namesOf(peer))) counts.set(name, (counts.get(name) ?? 0) + 1);
    counted.set(element.name, counts);
    return namesOf(element).find((name) => name[0] !== '*' && counts.get(name) === 1);
  };
  return (element) => {
    const steps: string[] = [];
    for (let at = element; at.parent; at = at.parent) {
      const name = uniqueName(at);
      if (name) return [name, ...steps].join(' > ');
      steps.unshift(namesOf(at).find((own) => own.includes('.')) ?? (namesOf(at).at(-1) as string));
      steps.length = Math.min(steps.length, MAX_STEPS);
    }
    return steps.join(' > ') || '*';
  };
}

/** `missed` is each block's chance of being content that the Document lacks. */
export function suggestSelector({ page, description }: Scored, kept: Uint8Array, missed: Float32Array): string {
  const { outline, size, count } = description;
  const missing = runningTotals(count, (at) => size[at] * missed[at]);
  const price = PRICE * (missing[count] + runningTotals(count, (at) => size[at] * kept[at])[count]);
  for (const bar of BARS) {
    const gains = runningTotals(count, (at) => (kept[at] ? 0 : size[at] * (missed[at] / bar - 1)));
    const nodes = bestNodes(outline, gains, kept, price);
    const brought = nodes.reduce((total, node) => total + totalIn(outline, missing, node), 0);
    if (nodes.length === 0 || brought < ENOUGH * missing[count]) continue;
    const elements = (nodes.length > MAX_ELEMENTS ? [commonAncestor(outline, nodes)] : nodes).map(
      (node) => page.tree.elements[outline.index[node]],
    );
    return [...new Set(elements.map(namer(page.tree)))].join(', ');
  }
  return '*';
}

/** `nodes` are in the order of the page. */
function commonAncestor({ parent, last }: Outline, nodes: number[]): number {
  let node = nodes[0];
  while (last[node] < last[nodes[nodes.length - 1]]) node = parent[node];
  return node;
}
