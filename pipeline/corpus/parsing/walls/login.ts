import { bare, headlinesOf, remainderOf, says, withoutCookieBanner } from './measures.ts';
import type { Line, Outline } from './outline.ts';
import { LOGIN_DEMAND, LOGIN_LABEL, LOGIN_TOPIC } from './wording/login.ts';

/** The most text and links on other matters. A page that calls itself a login page may well advertise its site. */
const MOST = { named: { size: 700, links: 40 }, unnamed: { size: 50, links: 4 }, noPassword: { size: 150, links: 8 } };
/** A longer line explains something, which a form's hints and demands do not. */
const LONGEST = { hint: 90, demand: 240 };

/** The hidden fields of a form that a script posts to an identity provider: SAML, WS-Federation, OpenID. */
const HAND_OVER = /^(?:samlrequest|samlresponse|wtrealm|wresult|openid\.mode|code_challenge)$/;
const IDENTIFIER = /user|login|e-?mail|identifier|account/;

function isDemand(line: Line): boolean {
  return line.size <= LONGEST.demand && !line.box.isTuckedAway && says(line, LOGIN_DEMAND);
}

export function isLoginForm(outline: Outline): boolean {
  const { fields } = outline;
  const passwords = fields.filter(({ type }) => type === 'password');
  // Two password fields are for choosing a password.
  const asksPassword = passwords.filter(({ isTuckedAway }) => !isTuckedAway).length === 1;
  // When the main content demands a password, whatever lies around it is the site's template.
  const main = outline.lines.filter(({ box }) => box.isInMain);
  const lines = asksPassword && main.some(isDemand) ? main : withoutCookieBanner(outline.lines);
  const isHint = ({ text }: Line): boolean => text.length <= LONGEST.hint && LOGIN_TOPIC.test(text);
  const rest = remainderOf(lines.filter((line) => !isHint(line) && !isDemand(line)));
  const isWithin = (most: typeof rest): boolean => rest.size <= most.size && rest.links <= most.links;
  if (!isWithin(MOST.named)) return false;

  const isNamed = headlinesOf(outline).some((text) => LOGIN_LABEL.test(text));
  const isDemanded = lines.some(isDemand);
  if (isNamed && passwords.length > 0) return true;
  if (asksPassword && isDemanded) return isWithin(MOST.noPassword);
  // A page that only shows a picture or two may have a login box beside them. A wall has a logo at most.
  if (asksPassword && outline.media.length <= 1 && isWithin(MOST.unnamed)) return true;
  if (fields.some(({ type, name }) => type === 'hidden' && HAND_OVER.test(name))) return isWithin(MOST.noPassword);
  if (isDemanded && isWithin(MOST.unnamed)) return true;

  // Single sign-on asks for the name first, or only has a button for each provider.
  const asksName = fields.some(({ type, name }) => type === 'email' || (type === 'text' && IDENTIFIER.test(name)));
  const hasButton = lines.some(({ kind, text }) => kind === 'button' && LOGIN_LABEL.test(bare(text)));
  return isNamed && (asksName || hasButton || isDemanded) && isWithin(MOST.noPassword);
}
