import { headlinesOf, remainderOf, says, withoutCookieBanner } from './measures.ts';
import type { Outline } from './outline.ts';
import { CHALLENGE, CHALLENGE_HEADLINE, CHALLENGE_TOPIC, HOLDING_HEADLINE } from './wording/challenge.ts';

/** The most text on other matters, by how sure the signs are. Some challenges explain themselves at length. */
const MOST_TEXT = { sure: 1800, likely: 120, hinted: 30 };
const MOST_LINKS = { sure: 12, otherwise: 4 };

/** A captcha or a bot check's script. Ordinary pages have these too, so they only bear out what a page says. */
const MACHINERY = /<(?:script|div|form|iframe|img|input)\s[^<>]{0,300}(?:captcha|turnstile|challenge|altcha)/i;
/** What the common bot checks put only on the page that they hold a visitor at. It may have no text at all. */
const HOLDING_SCRIPT =
  /\b_cf_chl_opt\s*=|\bgokuProps\s*=|\.captcha-delivery\.com\/[ci]\.js|id=["']?(?:px-captcha|sec-if-cpt|anubis_challenge)|<iframe[^<>]{0,200}_Incapsula_Resource|\/\.well-known\/(?:sgcaptcha|ddos-guard\/js-challenge)/;

/** A contact or comment form asks for more than the captcha's answer. */
function asksForMore({ fields }: Outline): boolean {
  return fields.some(
    ({ type, name }) => /^(?:textarea|email|tel|password|file)$/.test(type) && !/captcha|challenge/.test(name),
  );
}

export function isChallenge(outline: Outline, html: string): boolean {
  if (asksForMore(outline)) return false;
  const lines = withoutCookieBanner(outline.lines);
  const { size, links } = remainderOf(lines.filter((line) => !says(line, CHALLENGE)));
  if (size > MOST_TEXT.sure || links > MOST_LINKS.sure) return false;

  const headlines = headlinesOf(outline);
  const isNamed = headlines.some((text) => CHALLENGE_HEADLINE.test(text));
  const isHolding = headlines.some((text) => HOLDING_HEADLINE.test(text));
  const isSaid = outline.lines.some((line) => line.kind !== 'h1' && !line.box.isTuckedAway && says(line, CHALLENGE));
  const isHeld = (): boolean => HOLDING_SCRIPT.test(html);
  const hasMachinery = (): boolean => MACHINERY.test(html) || isHeld();
  if ((isNamed || isHolding) && (isSaid || isHeld())) return true;
  if (isNamed && !outline.lines.some(({ isQuoted }) => isQuoted) && hasMachinery()) return true;
  if (links > MOST_LINKS.otherwise) return false;

  const offTopic = remainderOf(lines.filter(({ text }) => !CHALLENGE.test(text) && !CHALLENGE_TOPIC.test(text))).size;
  if (offTopic <= MOST_TEXT.likely && (isSaid || isHolding) && hasMachinery()) return true;
  if (isNamed && offTopic <= MOST_TEXT.hinted && size <= MOST_TEXT.likely) return true;
  // With a single sign, the page must be all but empty.
  return size <= MOST_TEXT.hinted && ((isSaid && remainderOf(lines).size <= 2 * MOST_TEXT.likely) || isHeld());
}
