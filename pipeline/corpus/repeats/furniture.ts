// Which passages a host repeats as furniture, and where they stand in a page.

import { type Passage, passageKey } from './passages.ts';

/** In a host's set, these stand for what differs from page to page and yet says nothing new. */
export const HABITS = { entry: 'tables of contents', languages: 'menus of languages' };

/** A passage must be on this many different pages, and on this share of those that were looked at. */
export const LEAST_PAGES = 10;
const SHARE = { anywhere: 1 / 2, onTop: 1 / 10, habit: 1 / 20 };
/** A page that is mostly what others say is a copy or a template. It shows nothing about furniture. */
const LEAST_OWN_SHARE = 1 / 4;
const LEAST_ENTRIES = 3;
const MAX_TITLE = 30;

/** Each heading with the text that stands directly under it. The first has no heading if the page starts without one. */
function sectionsOf(passages: Passage[]): { heading?: Passage; body: Passage[] }[] {
  const sections: ReturnType<typeof sectionsOf> = [{ body: [] }];
  for (const passage of passages) {
    if (passage.kind === 'heading') sections.push({ heading: passage, body: [] });
    else if (passage.letters !== '') sections[sections.length - 1].body.push(passage);
  }
  return sections;
}

/** Entries that stand before the page's first section, and lead on to its headings. */
function contentsOf(passages: Passage[]): Set<Passage> {
  const first = passages.findIndex(({ level, hasAnchor }) => level > 1 && hasAnchor);
  const front = sectionsOf(first < 0 ? passages : passages.slice(0, first));
  const runs = front.flatMap(({ body }) => {
    const entries: Passage[][] = [[]];
    for (const passage of body) {
      if (passage.kind === 'entry') entries[entries.length - 1].push(passage);
      else entries.push([]);
    }
    return entries.filter(({ length }) => length >= Math.min(LEAST_ENTRIES, body.length));
  });
  const startOf = ({ letters }: Passage): string => letters.replace(/^\d+/, '').slice(0, 4).toLowerCase();
  const headings = new Set(passages.filter(({ kind }) => kind === 'heading').map(startOf));
  const leadsOn = (run: Passage[]): boolean =>
    run.filter((entry) => headings.has(startOf(entry))).length > run.length / 2;
  const contents = new Set(runs.filter(leadsOn).flat());
  // Sections of nothing but links that follow it are the rest of the same menu.
  let isInMenu = false;
  for (const { body } of front) {
    isInMenu = body.every(({ isLink }) => isLink) && (isInMenu || body.some((passage) => contents.has(passage)));
    if (isInMenu) for (const passage of body) contents.add(passage);
  }
  return contents;
}

export const lengthOf = (passages: Passage[]): number =>
  passages.reduce((total, { letters }) => total + letters.length, 0);

/** On how many of the pages each passage is. */
function countsOf(pages: Passage[][]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const page of pages) {
    const own = page.filter(({ kind }) => kind === 'prose' || kind === 'entry').map(({ wording }) => wording);
    for (const wording of new Set(own)) counts.set(wording, (counts.get(wording) ?? 0) + 1);
  }
  return counts;
}

/** The keys of the passages that these pages of one host repeat, and its `HABITS`. */
export function learnFurniture(pages: Passage[][]): string[] {
  const least = (share: number): number => Math.max(LEAST_PAGES, pages.length * share);
  const all = countsOf(pages);
  const witnesses = pages.filter((page) => {
    const own = page.filter(({ wording }) => (all.get(wording) ?? 0) < least(SHARE.onTop));
    return lengthOf(own) >= lengthOf(page) * LEAST_OWN_SHARE;
  });
  const repeated = (some: Passage[][], share: number): string[] =>
    [...countsOf(some)].flatMap(([wording, count]) => (count >= least(share) ? passageKey(wording) : []));
  // Links on top are breadcrumbs, which say where the page belongs.
  const tops = witnesses.map((page) =>
    sectionsOf(page)[0]
      .body.slice(0, 1)
      .filter(({ isLink }) => !isLink),
  );
  const habit = (name: string, has: (page: Passage[]) => boolean): string[] =>
    pages.filter(has).length >= least(SHARE.habit) ? [name] : [];
  const titlesOfContents = witnesses.map((page) => {
    const [first] = contentsOf(page);
    const before = page[page.indexOf(first) - 1];
    return before?.letters.length <= MAX_TITLE ? [before] : [];
  });
  const keys = [
    ...repeated(titlesOfContents, SHARE.habit),
    ...repeated(witnesses, SHARE.anywhere),
    ...repeated(tops, SHARE.onTop),
    ...habit(HABITS.entry, (page) => contentsOf(page).size >= LEAST_ENTRIES),
    ...habit(HABITS.languages, (page) => page.some(({ kind }) => kind === 'languages')),
  ];
  return [...new Set(keys)].sort();
}

/** The repeated ones. But an item among items that stay is one of them, such as the salt in every recipe. */
export function outsideMixedLists(passages: Passage[], isRepeated: (passage: Passage) => boolean): Passage[] {
  const mixed = new Set(passages.flatMap((passage) => (isRepeated(passage) ? [] : (passage.list ?? []))));
  return passages.filter((passage) => isRepeated(passage) && (passage.isLink || !mixed.has(passage.list ?? -1)));
}

/** What was found, or none if the page would be left with nothing but headings. */
export function unlessAll(passages: Passage[], found: Passage[]): Passage[] {
  const taken = new Set(found);
  return passages.some((passage) => passage.kind !== 'heading' && !taken.has(passage)) ? found : [];
}

/** The passages of a page that are furniture. None if the page has nothing else. */
export function furnitureIn(passages: Passage[], keys: ReadonlySet<string>): Passage[] {
  const contents = keys.has(HABITS.entry) ? contentsOf(passages) : null;
  const isFurniture = (passage: Passage): boolean =>
    passage.kind !== 'fixed' &&
    (contents?.has(passage) || keys.has(passage.kind === 'languages' ? HABITS.languages : passageKey(passage.wording)));
  const sections = sectionsOf(passages);
  const found = sections.flatMap(({ heading, body }, at) => {
    const own = outsideMixedLists(body, isFurniture);
    if (!heading || heading.level === 1 || own.length === 0 || own.length < body.length) return own;
    // The heading of a menu goes with it.
    const isMenu = own.every(({ isLink }) => isLink) && !(Number(sections[at + 1]?.heading?.level) > heading.level);
    if (isMenu && heading.textLine >= 0) return [heading, ...own];
    // A section that readers can link to, or that stands between others, is the page's own though many have the same.
    return heading.hasAnchor || at < sections.length - 1 ? [] : own;
  });
  return unlessAll(passages, found);
}
