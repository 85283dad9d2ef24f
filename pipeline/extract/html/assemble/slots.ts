// An element with a shadow tree shows that tree. Its own children are seen only where the tree has a `slot` for them.

import { groupBy } from '../../../corpus/group.ts';
import type { Element, Node } from '../tree.ts';
import type { Edits } from './edits.ts';

function childrenBySlot(host: Element, shadow: Element): Map<string, Node[]> {
  const children = host.children.filter((child) => child !== shadow);
  return groupBy(children, (child) => (typeof child === 'string' ? '' : (child.attributes.other('slot') ?? '')));
}

export function fillSlots(edits: Edits, templates: Element[]): void {
  const assigned = new Map<Element, Map<string, Node[]>>();
  for (const shadow of templates) {
    const host = shadow.parent as Element;
    // A second shadow tree is inert.
    const isSecond = assigned.has(host.children[0] as Element);
    if (shadow.attributes.other('shadowrootmode') === undefined || isSecond) continue;
    assigned.set(shadow, childrenBySlot(host, shadow));
    edits.setChildren(host, [shadow]);
    edits.replace(shadow, shadow.children);
  }
  if (assigned.size === 0) return;
  for (const slot of edits.tree.elements.filter(({ name }) => name === 'slot')) {
    let shadow = slot.parent;
    while (shadow && !assigned.has(shadow)) shadow = shadow.parent;
    const own = shadow && assigned.get(shadow);
    const name = slot.attributes.other('name') ?? '';
    edits.replace(slot, own?.get(name) ?? slot.children);
    own?.delete(name);
  }
}
