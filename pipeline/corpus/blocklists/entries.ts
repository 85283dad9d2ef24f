// One line of a blocklist: a name, a line of a hosts file, or a rule of an ad blocker or of dnsmasq for a whole domain.

import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';

const NAME = /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/;
/** Nearly every line of a long list is like this. */
const USUAL = /^(?:(?:0\.0\.0\.0|127\.0\.0\.1)[ \t])?((?:[a-z\d_-]{1,63}\.){1,20}(?!localdomain$)[a-z]{2,63})$/;
const COMMENT = /^(?:[#!;]|\/\/|\[adblock|$)/i;
/** Without a space before it, `##` and its like begin a rule that only hides a part of a page. */
const LATE_COMMENT = /\s[#!;].*|#(?<=^[^#]*#)(?![@?$%]*#).*/s;
/** The addresses by which a hosts file blocks a name. */
const NOWHERE = /^(?:0|0\.0\.0\.0|127\.[\d.]+|::[01]?)$/;
/** What every hosts file says of its own machine. */
const OWN_NAME = /^(?:localhost[46]?(?:\.localdomain[46]?)?|local|broadcasthost|ip6-[a-z]+|0\.0\.0\.0)$/;
/** These say that a name is a domain, so it may be a top-level one. */
const MARKED = [
  /^\|\|(?:\*\.)?([^^]+)\^\|?(?:\$(?:important|all|doc|document)(?:,(?:important|all|doc|document|popup))*)?$/,
  /^\*?\.(.+)$/,
  /^(?:local|server|address)=\/\.?([^/]+)\/(?:#|0\.0\.0\.0|127\.0\.0\.1|::)?$/,
];
const MAX_NAME_LENGTH = 253;

/** As the hostname of a URL has it, or null. */
function hostname(typed: string): string | null {
  if (typed.length > 4 * MAX_NAME_LENGTH) return null;
  if (isIP(typed) === 6) return domainToASCII(`[${typed}]`) || null;
  // It would read a name up to the first of these, and drop the rest.
  const name = (NAME.test(typed) || /[/\\?#]/.test(typed) ? typed : domainToASCII(typed)).replace(/\.$/, '');
  return name.length <= MAX_NAME_LENGTH && NAME.test(name) ? name : null;
}

/** The domains and addresses that a line blocks. A comment has none. Null if it cannot be taken for whole domains. */
export function entriesIn(line: string): string[] | null {
  const usual = USUAL.exec(line);
  if (usual) return [usual[1]];
  const trimmed = line.trim();
  if (COMMENT.test(trimmed)) return [];
  const words = trimmed.replace(LATE_COMMENT, '').trim().toLowerCase().split(/\s+/);
  const [first, ...others] = words;
  if (others.length === 0) {
    const marked = MARKED.map((form) => form.exec(first)?.[1]).find(Boolean);
    if (!marked && OWN_NAME.test(first)) return [];
    const name = hostname(marked ?? first.replace(/^https?:\/\/([^/]+)\/?$/, '$1'));
    // A bare word is more likely a heading than a top-level domain.
    return name && (marked || /[.:]/.test(name)) ? [name] : null;
  }
  const names = others.filter((name) => !OWN_NAME.test(name)).map((name) => hostname(name.replace(/^\*\./, '')));
  if (names.length === 0 && isIP(first)) return [];
  if (!NOWHERE.test(first)) return null;
  // In a hosts file, a name without a dot is a machine's own.
  const domains = names.filter((name) => name?.includes('.')) as string[];
  return domains.length > 0 ? domains : null;
}
