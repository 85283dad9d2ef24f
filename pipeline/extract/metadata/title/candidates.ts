// The texts that could be a page's title: its headings, and the titles that its metadata states.

import { looksOf } from '../../html/looks.ts';
import { isOrnament } from '../../html/ornaments.ts';
import { scriptMarks, scriptSignOf, textAfter } from '../../html/scripts.ts';
import { BLOCK, UNSEEN } from '../../html/tags.ts';
import { type Element, isHidden, textOf } from '../../html/tree.ts';
import { stringIn } from '../json-ld.ts';
import { type Sources, squashed } from '../sources.ts';

export interface Candidate {
  title: string;
  /** The first heading that shows it. */
  heading: Element | null;
  /** Where the page has it, such as `h1` and `og`. */
  places: Set<string>;
}

export const SEPARATOR = /(\s[-–—·•»«/~]\s|\s::\s|\s?[|｜]\s?)/;
const MAX_LENGTH = 300;
const MAX_HEADINGS = 12;
const MAX_DESCENDANTS = 60;
const POST_TITLE = /(entry|post|article|page|product|topic|thread)[-_]*(title|name|head)|headline/i;
/** As in "1. Overview". */
const SECTION_NUMBER = /^\d+(\.\d+)*\.\d*\s/;
const NOTICE = /dialog|(?:cookie|consent)[-_]*(?:banner|notice|consent|bar|modal|dialog|popup)/i;
const BADGE = /headerlink|\b(label|badge|prefix)\b/i;

/** A heading's text without its permalink, buttons and badges. */
function headingText(heading: Element, stated: string): string {
  const read = ({ children }: Element): string =>
    children.reduce<string>((before, child, at) => {
      if (typeof child === 'string') return before + child;
      const { name, traits, attributes, part } = child;
      if (traits & UNSEEN || name === 'button' || isHidden(child) || part?.is === 'note-mark') return before;
      if (BADGE.test(attributes.class ?? '') || isOrnament(child, looksOf(child))) return before;
      const text = read(child);
      if (name === 'time' && !stated.includes(text.trim().toLowerCase())) return before;
      const sign = scriptSignOf(child, looksOf(child));
      if (sign) return before + scriptMarks(sign, text, before.slice(-12), textAfter(children, at)).join(text);
      return before + (traits & BLOCK || name === 'br' ? ` ${text} ` : text);
    }, '');
  return read(heading)
    .replace(/[\s\u200B]+/g, ' ')
    .replace(/(¶| [#§🔗]) ?$/u, '')
    .trim();
}

/** Removes the site's name, and section names next to it, from a title. */
function withoutSite(title: string, { isSiteName, resemblesSite }: Sources): string {
  // The parts of the title are at even indexes, and the separators at odd ones.
  const pieces = title.slice(0, MAX_LENGTH).split(SEPARATOR);
  const site = pieces.findIndex((piece, at) => at > 0 && at % 2 === 0 && resemblesSite(piece) && piece.length < 50);
  const start = site < 0 && pieces.length > 1 && isSiteName(pieces[0]) ? 2 : 0;
  return pieces
    .slice(start, site > 0 ? site - 1 : undefined)
    .join('')
    .trim();
}

export function isNamedTitle({ attributes: { class: names, id, itemprop }, parent }: Element): boolean {
  return POST_TITLE.test(`${names} ${id} ${itemprop} ${parent?.attributes.class}`);
}

function isInNotice({ parent }: Element): boolean {
  for (let outer = parent, left = 5; outer && left > 0; outer = outer.parent, left--) {
    const { class: names, id, role } = outer.attributes;
    if (outer.last - outer.index < MAX_DESCENDANTS && NOTICE.test(`${outer.name} ${names} ${id} ${role}`)) return true;
  }
  return false;
}

/** Whether a heading is numbered, and either of a lower rank or one of several, and `title` does not name it. */
function isSection(title: string, heading: Element, { tree }: Sources): boolean {
  if (!tree.title || !SECTION_NUMBER.test(title)) return false;
  const parts = tree.title.slice(0, MAX_LENGTH).split(SEPARATOR).map(squashed);
  if (parts.includes(squashed(title)) || parts.includes(squashed(title.replace(SECTION_NUMBER, '')))) return false;
  if (heading.name !== 'h1') return true;
  const peers = tree.elements.filter(({ name }) => name === heading.name).slice(0, MAX_HEADINGS);
  return peers.some(
    (peer) => peer !== heading && peer.last - peer.index < MAX_DESCENDANTS && SECTION_NUMBER.test(textOf(peer)),
  );
}

/** Sites often make their logo the `h1`. */
function isLogo(heading: Element, { tree, url }: Sources): boolean {
  const around = [heading.parent ?? heading, ...tree.elements.slice(heading.index, heading.last + 1)];
  const home = /^https?:\/\/[^/]+/.exec(url)?.[0];
  return around.some(({ attributes: { href, class: names = '', id = '' } }, at) => {
    if (at < 2 && /(site|blog|menu)[-_]?(title|name)|logo|navbar-brand/i.test(`${names} ${id}`)) return true;
    return href === '/' || (href !== undefined && href.replace(/\/$/, '') === home);
  });
}

/** Texts that differ only in case and punctuation are one candidate, written as its first place has it. */
export function candidatesOf(sources: Sources): Candidate[] {
  const { tree, meta, jsonLd, isSiteName } = sources;
  const found = new Map<string, Candidate>();
  const add = (title: string, place: string, heading: Element | null = null) => {
    const key = squashed(title);
    if (key === '') return;
    const candidate = found.get(key) ?? { title: title.trim(), heading, places: new Set() };
    found.set(key, candidate);
    candidate.places.add(place);
  };
  /** The title without the site's name, and the parts of that which may do alone. */
  const addWithParts = (written: string | null | undefined, place: string, heading: Element | null = null) => {
    if (!written) return;
    const title = withoutSite(written, sources);
    add(title, place, heading);
    if (title !== written) add(title, `${place} without site`);
    // A title that starts with the site's name is mostly that of a home page, or of a product of the same name.
    if (!heading && !written.startsWith(title)) add(written.slice(0, MAX_LENGTH), `${place} after site`);
    const pieces = title.split(SEPARATOR);
    if (pieces.length === 1) return;
    add(pieces[0], `${place} first part`, heading);
    if (heading) return;
    add(pieces.slice(0, -2).join(''), `${place} but last part`);
    add(pieces.slice(2).join(''), `${place} but first part`);
  };
  const stated = `${tree.title} ${meta('og:title')}`.toLowerCase();
  const counts = { h1: 0, lower: 0 };
  for (const heading of tree.elements) {
    const { name, index, last } = heading;
    if ((name !== 'h1' && name !== 'h2' && name !== 'h3') || last - index >= MAX_DESCENDANTS) continue;
    if (counts[name === 'h1' ? 'h1' : 'lower']++ >= MAX_HEADINGS) continue;
    const title = headingText(heading, stated) || textOf(heading);
    if (title.length > MAX_LENGTH || (name !== 'h1' && !/\p{L}/u.test(title)) || title.includes('{{')) continue;
    const isTelling =
      name === 'h1' || counts.lower === 1 || isNamedTitle(heading) || stated.includes(title.toLowerCase());
    if (!isTelling || isSiteName(title) || isLogo(heading, sources) || isInNotice(heading)) continue;
    if (isSection(title, heading, sources)) continue;
    if (name === 'h1') addWithParts(title, 'h1', heading);
    else add(title, 'lower heading', heading);
  }
  addWithParts(meta('og:title', 'twitter:title'), 'og');
  addWithParts(stringIn(jsonLd.works[0]?.headline), 'headline');
  addWithParts(tree.title, 'title');
  return [...found.values()];
}
