import { addTo } from '../../../corpus/group.ts';
import type { Block } from '../block.ts';
import type { Element } from '../tree.ts';
import { contains } from '../tree.ts';
import { APART, CAPTION, headingLevel } from './landmarks.ts';
import { runningTotals, smallestWith } from './outline.ts';
import type { Scored } from './select.ts';

/** A picture credit, such as "Photo: …" or "© …". */
const CREDIT = /(?:^|[(|/.] ?)(?:(?:(?:f|ph)otos?|bild|imagen?|picture|credits?)(?: credits?| source)? ?:|©)/i;
const MAX_CREDIT = 200;
const MIN_ARTICLE = 400;
const MIN_LEAD = 100;
/** In blocks after the headline. A byline or a date may come between the headline and the lead paragraph. */
const MAX_LEAD_DISTANCE = 3;

/** "Read more: …" in any language: a few words, a colon, and the linked title of another page. */
function isReadMoreLink({ text, linkLength, owner }: Block): boolean {
  const colon = text.slice(0, 28).search(/[:：]\s/);
  const rest = text.length - colon;
  return colon > 0 && rest > 25 && linkLength >= rest - 4 && owner.name !== 'li' && !/https?:|www\.|@/.test(text);
}

const isCredit = ({ text }: Block): boolean => text.length < MAX_CREDIT && CREDIT.test(text);

function isCaption({ description: { regions, outline } }: Scored, at: number): boolean {
  return (regions[outline.nodeOf[at]] & CAPTION) !== 0;
}

const APPEAL = /newsletter|subscrib|abonn|suscr[ií]b|sign up|affiliate|follow us|download (?:the|our) app/i;

/** Whether its words show that a publisher added a block: a credit, an appeal or a pointer to another page. */
export function isAddition(block: Block): boolean {
  return isCredit(block) || isReadMoreLink(block) || (block.text.length < 400 && APPEAL.test(block.text));
}

/** Whether a block is a date line or an appeal to the reader, and the model is not sure of it. */
function isAboutPage({ blocks, chances }: Scored, at: number): boolean {
  const { text, owner } = blocks[at];
  if (chances[at] >= 0.9 || headingLevel(blocks[at]) > 0 || !/^(p|div)$/.test(owner.name)) return false;
  return (text.length < 50 && chances[at] < 0.8 && /\b20\d\d\b/.test(text)) || (text.length < 400 && APPEAL.test(text));
}

/**
 * Drops date lines, appeals, picture credits and "read more" links. Captions and the blocks after the article's body,
 * which are mostly teasers, stay only if the model gives them a high probability.
 */
export function trimArticle(scored: Scored, kept: Uint8Array): void {
  const { blocks, description, chances } = scored;
  const { outline, size, count } = description;
  // The fourth power makes the blocks that the model is sure of decide where the body ends.
  const confidentSize = runningTotals(count, (at) => kept[at] * size[at] * chances[at] ** 4);
  const end = outline.last[smallestWith(outline, confidentSize, 0.85)];
  for (let at = 0; at < count; at++) {
    if (!kept[at] || blocks[at].code) continue;
    const isDoubtful = isCaption(scored, at) ? chances[at] < 0.95 : at > end && chances[at] < 0.8;
    if (isDoubtful || isAboutPage(scored, at) || isReadMoreLink(blocks[at]) || isCredit(blocks[at])) kept[at] = 0;
  }
}

/**
 * Keeps the lead paragraph. The model tends to score it low, because it sits with the headline, outside the element
 * that contains the body.
 */
export function keepLead(scored: Scored, kept: Uint8Array): void {
  const { blocks, description, chances } = scored;
  const { size, headline } = description;
  if (headline < 0) return;
  const step = size.subarray(headline + 1, headline + 1 + MAX_LEAD_DISTANCE).findIndex((own) => own >= MIN_LEAD);
  const at = headline + 1 + step;
  if (step >= 0 && chances[at] > 0.05 && blocks[at].linkLength < 0.3 * size[at] && !isCaption(scored, at)) kept[at] = 1;
}

const MIN_PARAGRAPH = 100;
const LIKELY = 0.5;

/**
 * Keeps the paragraphs of the body together. If the prose with one path of tags and classes is likely content as a
 * whole, then all of it is kept from its first likely paragraph to its last.
 */
export function keepLookAlikes(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, chances, description } = scored;
  const { family, size, count } = description;
  const families = new Map<number, number[]>();
  for (let at = 0; at < count; at++) {
    const block = blocks[at];
    const isProse = size[at] >= MIN_PARAGRAPH && block.linkLength < 0.5 * block.text.length;
    if (!isProse || page.furniture.has(block) || isCaption(scored, at) || isCredit(block)) continue;
    addTo(families, family[at], at);
  }
  const contentIn = (members: Iterable<number>) =>
    [...members].reduce((total, at) => total + size[at] * chances[at], 0);
  const allContent = contentIn(chances.keys());
  for (const members of families.values()) {
    const content = contentIn(members);
    const mean = content / members.reduce((total, at) => total + size[at], 0);
    if (members.length < 3 || mean <= LIKELY || content < 0.3 * allContent) continue;
    const isLikely = (at: number) => chances[at] > LIKELY;
    for (const at of members.slice(members.findIndex(isLikely), members.findLastIndex(isLikely) + 1)) kept[at] = 1;
  }
}

const POSSIBLE = 0.1;

/**
 * Keeps the middle of an article that is mostly short lines, such as a price list. Boilerplate between an article's
 * paragraphs is a small part of it, or it has links.
 */
export function keepMiddle(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, chances, description } = scored;
  const { size, regions, outline } = description;
  const left: number[] = [];
  let [keptSize, leftSize] = [0, 0];
  for (let at = kept.indexOf(1), end = kept.lastIndexOf(1); at >= 0 && at <= end; at++) {
    const isApart = regions[outline.nodeOf[at]] & (APART | CAPTION) || page.furniture.has(blocks[at]);
    if (kept[at]) keptSize += size[at];
    else if (chances[at] > POSSIBLE && blocks[at].linkLength === 0 && !isApart) {
      left.push(at);
      leftSize += size[at];
    }
  }
  if (leftSize > 0.5 * keptSize) for (const at of left) kept[at] = 1;
}

function articleOf(element: Element | null): Element | null {
  return element === null || element.name === 'article' ? element : articleOf(element.parent);
}

/**
 * Drops the further articles that some sites append to the page's own. Unlike the posts of a thread, each of them has
 * its own heading.
 */
export function dropOtherArticles({ blocks, description: { size, headline } }: Scored, kept: Uint8Array): void {
  const own = headline < 0 ? null : articleOf(blocks[headline].holder);
  if (!own) return;
  let ownSize = 0;
  const others = new Map<Element, number[]>();
  let other: Element | null = null;
  for (let at = headline; at < blocks.length; at++) {
    const { holder } = blocks[at];
    const level = headingLevel(blocks[at]);
    if (contains(own, holder)) ownSize += kept[at] * size[at];
    else if (other && contains(other, holder)) others.get(other)?.push(at);
    else if (ownSize > MIN_ARTICLE && level >= 1 && level <= 3) {
      const article = articleOf(holder);
      other = article && article.index > own.last ? article : null;
      if (other) others.set(other, [at]);
    }
  }
  for (const [article, members] of others) {
    // One that is far longer and of another class is the body, and the first was only its introduction.
    const isAlike = article.attributes.class?.split(' ', 1)[0] === own.attributes.class?.split(' ', 1)[0];
    const isBody = !isAlike && members.reduce((total, at) => total + kept[at] * size[at], 0) > 3 * ownSize;
    if (!isBody) for (const at of members) kept[at] = 0;
  }
}
