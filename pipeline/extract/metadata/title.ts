import { BLOCK, UNSEEN } from '../html/tags.ts';
import { type Element, isHidden, textOf } from '../html/tree.ts';
import { stringIn } from './json-ld.ts';
import { type Sources, squashed } from './sources.ts';

export interface Headline {
  title: string | null;
  /** Where the page shows it. The byline and the date are usually near. */
  heading: Element | null;
}

const SEPARATOR = /(\s[-–—·•»«/~]\s|\s::\s|\s?[|｜]\s?)/;
const MAX_LENGTH = 300;
const MAX_HEADINGS = 12;
const MAX_DESCENDANTS = 60;
/** An `h1` at least this similar to a title in the page's metadata is taken as the headline. */
const MIN_SIMILARITY = 0.4;
const POST_TITLE = /\b(entry|post|article)[-_]?title\b/i;
const ORNAMENT = /sr-only|visually-?hidden|screen-reader|headerlink|\b(label|badge|prefix)\b/i;

/** In scripts without spaces, each character stands for a word. */
const WORD = /[\u0E00-\u0EFF\u3040-\u9FFF]|[\p{L}\p{N}]+/gu;
const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(WORD));

/** The Dice coefficient of two sets of words. */
function similarity(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}

/** A heading's text without its permalink, buttons and badges. */
function headingText(heading: Element): string {
  const read = (element: Element): string =>
    element.children
      .map((child) => {
        if (typeof child === 'string') return child;
        const { name, traits, attributes } = child;
        if (traits & UNSEEN || /^(button|time)$/.test(name) || isHidden(child)) return '';
        if (ORNAMENT.test(attributes.class ?? '')) return '';
        return traits & BLOCK || name === 'br' ? ` ${read(child)} ` : read(child);
      })
      .join('');
  return read(heading)
    .replace(/[\s\u200B]+/g, ' ')
    .replace(/(¶| [#§🔗]) ?$/u, '')
    .trim();
}

/** Removes the site's name, and section names next to it, from a title. */
function withoutSite(title: string, { isSiteName, resemblesSite }: Sources, isDocumentTitle: boolean): string {
  // The parts of the title are at even indexes, and the separators at odd ones.
  const pieces = title.slice(0, MAX_LENGTH).split(SEPARATOR);
  let start = 0;
  let end = pieces.length;
  const site = pieces.findIndex((piece, at) => at > 0 && at % 2 === 0 && resemblesSite(piece) && piece.length < 50);
  if (site > 0) end = site - 1;
  else if (end > 1 && isSiteName(pieces[0])) start = 2;
  else if (end > 1 && isDocumentTitle && pieces[end - 1].length < Math.max(30, title.length / 2)) end -= 2;
  const bar = pieces.findIndex((piece, at) => at > start && at < end && /[|｜]/.test(piece));
  if (bar > 0 && pieces.slice(start, bar).join('').length > 12) end = bar;
  return pieces.slice(start, end).join('').trim();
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

/** Prefers a visible heading that agrees with the titles in the metadata, and falls back on those titles. */
export function findTitle(sources: Sources): Headline {
  const { tree, meta, jsonLd, isSiteName } = sources;
  const written = [meta('og:title', 'twitter:title'), stringIn(jsonLd.works[0]?.headline), tree.title];
  const stated = written
    .flatMap((title) => (title ? withoutSite(title, sources, title === tree.title) : []))
    .filter((title) => squashed(title) !== '')
    .sort((a, b) => Number(isSiteName(a)) - Number(isSiteName(b)));
  const parts = tree.title?.slice(0, MAX_LENGTH).split(SEPARATOR) ?? [];
  const longestPart = parts.filter((part) => !sources.resemblesSite(part)).sort((a, b) => b.length - a.length)[0];
  const statedWords = [...stated, longestPart ?? ''].map(wordsOf);
  const suffix = parts.length > 1 && !isSiteName(parts[0]) ? squashed(parts[parts.length - 1]) : null;
  const headingsNamed = (names: RegExp, limit: number) =>
    tree.elements
      .filter(({ name, index, last }) => name.length === 2 && names.test(name) && last - index < MAX_DESCENDANTS)
      .slice(0, limit)
      .map((heading) => ({ heading, title: headingText(heading) || textOf(heading) }))
      .filter(({ title }) => title.length <= MAX_LENGTH && /\p{L}/u.test(title) && !title.includes('{{'))
      .filter(({ heading, title }) => !isSiteName(title) && squashed(title) !== suffix && !isLogo(heading, sources))
      .map((each) => {
        const words = wordsOf(each.title);
        return { ...each, score: Math.max(0, ...statedWords.map((title) => similarity(words, title))) };
      });

  // A heading's own dashes and bars belong to it, unless the site's name follows.
  const withoutSuffix = (title: string) =>
    sources.resemblesSite(title.split(SEPARATOR).at(-1) ?? '') ? withoutSite(title, sources, false) : title;

  const first = headingsNamed(/h1/, MAX_HEADINGS);
  const best = first.toSorted((a, b) => b.score - a.score)[0];
  if (best?.score >= MIN_SIMILARITY) return { heading: best.heading, title: withoutSuffix(best.title) };
  const lower = headingsNamed(/h[23]/, 2 * MAX_HEADINGS);
  const matching = lower.find(({ score }) => score > 0.9);
  if (matching) return matching;
  // A heading that shares no word with the stated title is a slogan or a section's name.
  if (best && (stated.length === 0 || sources.resemblesSite(stated[0]) || best.score > 0)) return first[0];
  const posts = lower.filter(({ heading }) => POST_TITLE.test(heading.attributes.class ?? ''));
  if (posts.length === 1 && sources.resemblesSite(stated[0] ?? '')) return posts[0];
  return { title: stated[0] ?? lower[0]?.title ?? null, heading: best?.heading ?? null };
}
