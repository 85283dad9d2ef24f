// What a browser puts together without asking the server, and what a reader sees to belong together.

import { type Element, rename, type Tree } from '../tree.ts';
import { isAriaTable, makeTable } from './aria-tables.ts';
import { openButton } from './buttons.ts';
import { Edits } from './edits.ts';
import { linkFootnotes, mayBeNoteMark } from './footnotes.ts';
import { tidyListing } from './listings.ts';
import { unmaskAddress } from './masked-addresses.ts';
import { fillSlots } from './slots.ts';
import { placeStreamedSections } from './streams.ts';
import { labelSection, labelTabs, mayBeTabList } from './widgets.ts';

/** What a screen reader announces as a section's heading is one. Sites give level 1 to dialogs and teasers too. */
function makeHeading(element: Element): void {
  const name = `h${element.attributes.other('aria-level') ?? 2}`;
  if (/^h[2-6]$/.test(name) && /^(div|p|span)$/.test(element.name)) rename(element, name);
}

export function assemble(tree: Tree, html: string): void {
  const edits = new Edits(tree);
  const { templates } = tree;
  if (templates.length > 0) {
    placeStreamedSections(edits, templates, html);
    fillSlots(edits, templates);
    edits.apply();
  }
  const marks: Element[] = [];
  const tabLists: Element[] = [];
  const buttons: Element[] = [];
  const listings: Element[] = [];
  for (const element of tree.elements) {
    if (element.name === 'a' || element.attributes.class === '__cf_email__') unmaskAddress(element);
    if (element.attributes.role === 'heading') makeHeading(element);
    else if (isAriaTable(element)) makeTable(edits, element);
    if (element.name === 'button') buttons.push(element);
    else if (element.name === 'pre') listings.push(element);
    if (element.name === 'a' && mayBeNoteMark(element)) marks.push(element);
    else if (mayBeTabList(element)) tabLists.push(element);
    else labelSection(edits, element);
  }
  for (const list of tabLists) labelTabs(edits, list);
  for (const button of buttons) openButton(tree, button);
  for (const listing of listings) tidyListing(edits, listing);
  linkFootnotes(edits, marks);
  edits.apply();
}
