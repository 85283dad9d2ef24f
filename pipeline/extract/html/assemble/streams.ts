// React sends a slow section at the end of the page, hidden, with a script that moves it to a waiting `template`.

import type { Element } from '../tree.ts';
import type { Edits } from './edits.ts';

/** The parser puts such a `template`, and the "Loading…" beside it, into an element of this name. */
export const PENDING = '#pending';

/** `B:0` waits for a whole section, and `P:0` for a part of one. Both may have a prefix. */
const PLACE = /[BP]:([\da-f]+)$/;
const MOVE = /\$R[CRS]\("([^"]{3,80})","([^"]{3,80})"/g;

export function placeStreamedSections(edits: Edits, templates: Element[], html: string): void {
  const places = templates.filter(({ attributes }) => PLACE.test(attributes.id ?? ''));
  if (places.length === 0) return;
  const sources = new Map<string, string>();
  for (const [, one, other] of html.matchAll(MOVE)) sources.set(one, other).set(other, one);
  for (const place of places) {
    const id = place.attributes.id as string;
    // An archive may have taken the scripts out. The numbers mostly agree.
    const section = edits.byId(sources.get(id) ?? id.replace(PLACE, 'S:$1'));
    if (!section || section.index <= place.last) continue;
    const { children } = section;
    edits.remove(section);
    edits.replace(place.parent?.name === PENDING ? place.parent : place, children);
  }
}
