// What a highlighter puts around a listing. Its title is content, and the rest is not.

import { isGutter, languageOf } from '../code.ts';
import { looksOf, UNREAD } from '../looks.ts';
import { isOrnament } from '../ornaments.ts';
import { HEADING, UNSEEN } from '../tags.ts';
import { childElements, createElement, type Element, findIn, isHidden, textOf } from '../tree.ts';
import type { Edits } from './edits.ts';

const MAX_FRAMES = 3;
/** In nodes: the children of a frame, and the size of a bar in it. */
const MAX_CHILDREN = 11;
const MAX_BAR = 20;
const MAX_TITLE = 100;
const TITLE = /title|caption|file-?name/i;
const LANGUAGE_LABEL = /(?:^|[\s_-])lang(?:uage)?(?:[_-]?(?:label|name|tag|badge))?(?:\s|$)/i;
const SHORT_NAMES = new Map(
  Object.entries({
    javascript: 'js',
    typescript: 'ts',
    python: 'py',
    bash: 'sh',
    shell: 'sh',
    yaml: 'yml',
    'c++': 'cpp',
  }),
);
const COPY_NOTICE = /^cop(?:y|ied)(?: code| to clipboard)?!?$/i;

const shortName = (language: string): string => SHORT_NAMES.get(language) ?? language;
const isTitle = ({ name, attributes }: Element): boolean => name === 'figcaption' || TITLE.test(attributes.class ?? '');
const isProse = ({ name, traits }: Element): boolean =>
  (traits & HEADING) !== 0 || /^(p|pre|[uod]l|d[td]|table|t[dh]|summary)$/.test(name);

/** Whether an element stands beside a listing in its frame, and not in the text around it. */
function isBar(element: Element): boolean {
  if (isProse(element)) return false;
  return element.last - element.index <= MAX_BAR ? !findIn(element, isProse) : isGutter(element);
}

function isFurniture(element: Element, language: string): boolean {
  const looks = looksOf(element);
  if (looks & UNREAD || isHidden(element) || isOrnament(element, looks)) return true;
  const text = textOf(element).toLowerCase();
  if (text === '' || isTitle(element)) return false;
  if (COPY_NOTICE.test(text) || isGutter(element) || shortName(text) === shortName(language)) return true;
  return LANGUAGE_LABEL.test(element.attributes.class ?? '') && /^[\w+#.-]{1,20}$/.test(text);
}

/** Takes the furniture out of a bar, and gives the title in it. */
function tidyBar(edits: Edits, bar: Element, language: string): Element | undefined {
  if (bar.part || bar.traits & UNSEEN) return;
  if (isFurniture(bar, language)) return void edits.remove(bar);
  const hasText = bar.children.some((child) => typeof child === 'string' && child.trim() !== '');
  const inner = hasText ? [] : childElements(bar).map((child) => tidyBar(edits, child, language));
  return isTitle(bar) ? bar : inner.find(Boolean);
}

/** Where a table has line numbers beside the code, a row above them is the title. It goes before the table. */
function liftTitle(edits: Edits, gutter: Element): void {
  const row = gutter.parent as Element;
  const table = row.parent?.name === 'tbody' ? row.parent.parent : row.parent;
  const head = table?.name === 'table' && findIn(table, ({ name }) => name === 'tr', 2);
  if (!head || head.last + 1 !== row.index || childElements(head).length !== 1) return;
  const title = createElement('p', undefined, [textOf(head)]);
  title.part = { is: 'label', of: table };
  table.part ??= { is: 'panel', set: table };
  edits.insertBefore(table, title);
  edits.remove(head);
}

/** Takes language labels, line numbers and notices from around a listing, and makes its title its label. */
export function tidyListing(edits: Edits, listing: Element): void {
  let inner = listing;
  for (let up = 0; up < MAX_FRAMES; up++) {
    const frame = inner.parent as Element;
    if (frame.name === 'td' && isGutter(frame)) liftTitle(edits, frame);
    if (!/^(div|figure)$/.test(frame.name) || frame.children.length > MAX_CHILDREN) return;
    if (frame.children.some((child) => typeof child === 'string' && child.trim() !== '')) return;
    const bars = childElements(frame).filter((child) => child !== inner);
    if (!bars.every(isBar)) return;
    for (const bar of bars) {
      const title = tidyBar(edits, bar, languageOf(listing));
      if (!title || title.index > listing.index || textOf(title).length > MAX_TITLE || isHidden(listing)) continue;
      title.part = { is: 'label', of: listing };
      listing.part ??= { is: 'panel', set: listing };
    }
    inner = frame;
  }
}
