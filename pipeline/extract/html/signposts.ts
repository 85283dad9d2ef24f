import type { Signpost } from '../../corpus/records/signpost.ts';
import { Anchors } from './anchors.ts';
import type { Block } from './block.ts';
import type { Start } from './render.ts';
import { HEADING } from './tags.ts';
import { contains, type Element, nextElement, type Tree } from './tree.ts';

/** An anchor holds until `end`, the index of an element, or until a heading of its level or above. */
interface Scope {
  anchor: string | undefined;
  level: number;
  end: number;
}

const BELOW_HEADINGS = 7;
const MAX_LANGUAGE_NAME = 25;
const MAX_TITLE = 40;
/** The ids of what holds a page together. They lead to no section. */
const LAYOUT =
  /^[_-]*(?:(?:main|page|site|doc|body|primary|inner|outer|mw|contents?|wrap|wrapper|container|root|app|next|nuxt)[_-]*)+$/i;
const BOX = /(?:^|\s)(?:note|tip|hint|warning|caution|important|admonition|alert|callout|sidebar)(?:$|\s)/i;
const TITLE = /(?:^|[\s_-])(?:head(?:er|ing)?|title|caption|label|rubric)(?:$|[\s_-])/i;
/** A box's heading is no deeper in it than this. */
const BOX_DEPTH = 2;

const isTerm = ({ name }: Element): boolean => name === 'dt' || name === 'summary';

/** The heading or the term that a block is, or is in. */
function labelOf(block: Element): Element | null {
  for (let at: Element | null = block, up = 0; at && up < 4; at = at.parent, up++)
    if (at.traits & HEADING || isTerm(at)) return at;
  return null;
}

/** The index of the last element that defines a term. Several terms may share a definition. */
function definitionEnd(tree: Tree, term: Element): number {
  if (term.name === 'summary') return (term.parent ?? term).last;
  let last = term;
  for (const name of ['dt', 'dd'])
    for (let next = nextElement(tree, last), steps = 0; next?.name === name && steps < 100; steps++) {
      last = next;
      next = nextElement(tree, last);
    }
  return last.last;
}

/** The element that a block stands in, apart from any lists. */
function holderOf(block: Element): Element {
  let holder = block.parent ?? block;
  while (holder.parent && /^(?:[uo]l|li)$/.test(holder.name)) holder = holder.parent;
  return holder;
}

/** The text after such an element belongs to what is around it. After other wrappers, it may well be the heading's. */
function isInnerSection({ name, parent }: Element): boolean {
  return name === 'li' || (name === 'section' && parent?.name === 'section');
}

function isLayout({ name, attributes }: Element): boolean {
  if (name === 'body' || name === 'main') return true;
  const { id, class: names = '' } = attributes;
  return id !== undefined && name !== 'section' && !/\bsect/.test(names) && LAYOUT.test(id);
}

function isBox({ name, attributes }: Element): boolean {
  return name === 'aside' || name === 'blockquote' || attributes.role === 'note' || BOX.test(attributes.class ?? '');
}

function roleOfLinks({ pieces }: Block): Signpost['role'] {
  const words = pieces.filter(({ kind, text }) => kind === 'text' && /\p{L}/u.test(text));
  const links = words.map(({ style }) => style.link?.attributes.href);
  const isTranslation = words.some(({ style }) => style.link?.attributes.other('hreflang'));
  if (isTranslation && new Set(links).size > 2 && words.every(({ text }) => text.length <= MAX_LANGUAGE_NAME))
    return 'languages';
  if (links.length === 0 || links.includes(undefined)) return undefined;
  return links.every((href) => /^#./.test(`${href}`)) ? 'contents' : 'link';
}

function roleOf({ block, element, heading }: Start): Signpost['role'] {
  if (!block || block.code || heading > 0) return undefined;
  const role = block.pieces.some(({ style }) => style.link) && roleOfLinks(block);
  if (role) return role;
  if (element.name === 'td' || element.name === 'th') return 'cell';
  return element.name === 'caption' || TITLE.test(element.attributes.class ?? '') ? 'term' : undefined;
}

/** A block with what begins with it. */
interface Opening extends Start {
  label: Element | null;
  /** The elements around its label that hold no earlier block, innermost first. */
  wrappers: Element[];
  /** Its own element holds an earlier block. */
  continues: boolean;
  /** The index of an element at its text, or between two. */
  position: number;
  role: Signpost['role'];
}

function openingsOf(starts: readonly Start[]): Opening[] {
  /** Links that directly follow a paragraph, and in its element, go on from it. They are no table of contents. */
  let paragraph: Element | null = null;
  let position = 0;
  return starts.map((start, at) => {
    const { line, element, heading, block, row } = start;
    const before = starts[at - 1]?.element;
    const holdsBefore = (outer: Element): boolean => before !== undefined && contains(outer, before);
    const label = labelOf(element);
    const wrappers: Element[] = [];
    for (let outer = (label ?? element).parent; outer && !holdsBefore(outer); outer = outer.parent)
      wrappers.push(outer);
    const continues = holdsBefore(element);
    if (!continues) position = element.index;
    for (let inner = before; continues && inner !== element; inner = inner.parent ?? element)
      position = inner.last + 0.5;

    let role = roleOf(start);
    if (role === 'contents' && paragraph && contains(holderOf(element), paragraph)) role = 'link';
    else if (role !== 'contents') paragraph = !heading && Number(block?.text.length) > MAX_TITLE ? element : null;
    if (heading > 0 && before && !label?.attributes.id && wrappers.slice(0, BOX_DEPTH).some(isBox)) role = 'aside';
    else if (label && isTerm(label) && role !== 'contents') role = 'term';
    const inner = wrappers.filter((outer) => !isLayout(outer));
    return { line, element, heading, block, row, label, wrappers: inner, continues, position, role };
  });
}

/** The scope that each heading, term and named place opens. A heading without an anchor opens one too. */
function scopesOf(tree: Tree, openings: Opening[]): (Scope | undefined)[] {
  const anchors = new Anchors(tree);
  const headings = openings.filter(({ heading, role }) => heading > 0 && role !== 'aside');
  const earlier = new Map(
    tree.elements.filter(({ traits }) => traits & HEADING).map((element, at, all) => [element, all[at - 1]]),
  );
  let next = 0;
  let definition = -1;
  return openings.map((opening) => {
    const { element, heading, label, wrappers, continues } = opening;
    if (opening === headings[next]) {
      // What also holds an earlier heading, or the next one of this rank, is not this heading's section.
      let peer = ++next;
      while (wrappers.length > 0 && headings[peer]?.heading > heading) peer++;
      const others = [earlier.get(label ?? element), headings[peer]?.element];
      const own = wrappers.filter((outer) => !others.some((other) => other && contains(outer, other)));
      return {
        anchor: anchors.ofLabel(label ?? element, own),
        level: heading,
        end: own.find(isInnerSection)?.last ?? Number.POSITIVE_INFINITY,
      };
    }
    if (continues || heading > 0) return undefined;
    if (label && isTerm(label)) {
      const end = definitionEnd(tree, label);
      const anchor = anchors.ofLabel(
        label,
        wrappers.filter((outer) => outer.last <= end),
      );
      // Terms that share a definition are cited by the first.
      if (!anchor || (end === definition && wrappers.length === 0)) return undefined;
      definition = end;
      return { anchor, level: BELOW_HEADINGS, end };
    }
    const section = wrappers.find((outer) => outer.name === 'section' && anchors.of(outer));
    const anchor = section ? anchors.of(section) : anchors.named(element);
    return anchor ? { anchor, level: BELOW_HEADINGS, end: section?.last ?? Number.POSITIVE_INFINITY } : undefined;
  });
}

/** Says of the rendered blocks which anchor leads to each, and what else their Markdown does not show. */
export function signpostsOf(tree: Tree, starts: readonly Start[]): Signpost[] {
  const openings = openingsOf(starts);
  const opened = scopesOf(tree, openings);
  let scopes: Scope[] = [];
  let current: string | null = null;
  return openings.flatMap(({ line, position, role, row }, at): Signpost | [] => {
    const own = opened[at];
    const goesOn = !own && scopes.every(({ end }) => end >= position);
    if (goesOn) return role || row ? { line, anchor: undefined, role, closes: undefined, row } : [];
    // A definition may lie within another.
    const outlasts = ({ level, end }: Scope): boolean =>
      !own || level < own.level || (own.level === BELOW_HEADINGS && Number.isFinite(end));
    const ended = scopes.find(({ level, end }) => end < position && level < (own?.level ?? BELOW_HEADINGS));
    scopes = [...scopes.filter((scope) => scope.end >= position && outlasts(scope)), ...(own ? [own] : [])];
    const before = current;
    current = scopes.findLast(({ anchor }) => anchor)?.anchor ?? null;
    const anchor = current === before ? undefined : current && encodeURI(current.toWellFormed()).replaceAll('#', '%23');
    return anchor !== undefined || role || ended || row ? { line, anchor, role, closes: ended?.level, row } : [];
  });
}
