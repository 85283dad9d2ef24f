import { bare, headlinesOf, remainderOf, says } from './measures.ts';
import type { Box, Line, Outline } from './outline.ts';
import { ACCEPT, CONSENT_DEMAND, CONSENT_HEADLINE, CONSENT_TOPIC, COOKIES, POLICY } from './wording/consent.ts';

/** The most text and links outside the notice. Any more, and the notice is a banner on a page. */
const MOST = { size: 30, links: 2, linksIfDemanded: 8, menuLinks: 10 };
/** The share of an unmarked notice's text that must be about consent. */
const LEAST_ON_TOPIC = 0.6;

function accepts({ kind, text, links }: Line): boolean {
  return (kind === 'button' ? [text] : links).some((label) => ACCEPT.test(bare(label)));
}

/** The box that calls itself a notice, or else the smallest around the button that says what is to be accepted. */
function noticeAround(button: Line, lines: readonly Line[]): Box | null {
  const reasons = lines.flatMap(({ text, size }, index) => (size > 0 && COOKIES.test(text) ? [index] : []));
  for (let box: Box | null = button.box; box; box = box.parent) {
    const { start, end, parent } = box;
    if (parent?.region !== 'notice' && reasons.some((index) => index >= start && index < end)) return box;
  }
  return null;
}

function isInside(box: Box | null, outer: Box): boolean {
  while (box && box !== outer) box = box.parent;
  return box !== null;
}

export function isConsentWall(outline: Outline): boolean {
  const { lines } = outline;
  const button = lines.find(accepts);
  const notice = button && noticeAround(button, lines);
  if (!notice) return false;
  const headlines = headlinesOf(outline);
  if (headlines.some((text) => POLICY.test(text))) return false;

  const inside = lines.slice(notice.start, notice.end);
  const outside = lines.filter((line) => !inside.includes(line) && !says(line, CONSENT_DEMAND));
  const isNamed = headlines.some((text) => CONSENT_HEADLINE.test(text));
  const isDemanded = isNamed || lines.some((line) => says(line, CONSENT_DEMAND));
  // A page that calls itself a request for consent may go on about it outside the box with the buttons.
  const rest = remainderOf(isNamed ? outside.filter(({ text }) => !CONSENT_TOPIC.test(text)) : outside);
  if (rest.size > MOST.size || rest.links > (isDemanded ? MOST.linksIfDemanded : MOST.links)) return false;
  if (isNamed) return true;

  // The box may be the whole body, or have "cookie" in its name for another reason, with the content in it too.
  const offTopic = remainderOf(inside.filter(({ text }) => !CONSENT_TOPIC.test(text)));
  const isWholePage = notice.tag === 'body' || notice.parent === null;
  const mostOffTopic = isWholePage ? MOST.size : remainderOf(inside).size * (1 - LEAST_ON_TOPIC);
  if (offTopic.size > mostOffTopic || offTopic.links > MOST.linksIfDemanded) return false;
  if (isDemanded) return true;

  // Nothing says that the visitor must agree, so it is a mere banner if the page may have anything else to show.
  const hasHeading = outside.some(({ kind }) => kind === 'h1' || kind === 'heading');
  const isIndex = hasHeading && outline.menuLinks > MOST.menuLinks;
  const hasForm = outline.fields.some(({ type }) => !/^(?:hidden|submit|button|checkbox|radio)$/.test(type));
  const hasMedia = outline.media.some((box) => !isInside(box, notice));
  return !isIndex && !hasForm && !hasMedia && !outline.hasMountPoint;
}
