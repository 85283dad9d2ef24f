import { CHALLENGE_TOPIC } from './wording/challenge.ts';
import { CONSENT_TOPIC } from './wording/consent.ts';
import { LOGIN_TOPIC } from './wording/login.ts';
import { anyOf } from './wording/patterns.ts';

/** No wall has more prose than this: in all, and on matters other than its own. */
const MOST_PROSE = { all: 3500, offTopic: 800 };
const WALL_TOPIC = anyOf(CHALLENGE_TOPIC.source, CONSENT_TOPIC.source, LOGIN_TOPIC.source);

/** The start of a listing, or of an element that holds none of a page's own text, or 30 characters after a tag. */
const LANDMARK =
  /<(?<tag>pre|script|style|svg|select|header|nav|aside|footer)[\s>]|>\s*(?<prose>[^<>\s][^<>]{29,4000})/;

/**
 * Knows most real pages by their prose, or by a listing, which no wall has. It needs no tokenizer and stops early, so it
 * spares them nearly all the cost of the search for walls.
 */
export function isPlainlyAPage(html: string): boolean {
  const landmarks = new RegExp(LANDMARK, 'g');
  const seen = { all: 0, offTopic: 0 };
  for (let match = landmarks.exec(html); match; match = landmarks.exec(html)) {
    const { tag, prose } = match.groups as Record<string, string | undefined>;
    if (tag === 'pre') return true;
    if (prose === undefined) {
      landmarks.lastIndex = html.indexOf(`</${tag}`, landmarks.lastIndex) + 1 || html.length;
      continue;
    }
    const text = prose.trimEnd();
    seen.all += text.length;
    if (seen.all > MOST_PROSE.all) return true;
    if (!WALL_TOPIC.test(text.toLowerCase())) seen.offTopic += text.length;
    if (seen.offTopic > MOST_PROSE.offTopic) return true;
  }
  return false;
}
