import { detectWall } from '../../corpus/parsing/walls/index.ts';
import { HostUnavailable, type Pacer } from '../pacer.ts';
import { DISALLOWED, fetchSiteFile, type Robots } from './cache.ts';

export type TdmrepAnswer =
  /** The text is empty if the site says that it has no such file. */
  | { type: 'file'; text: string }
  /** What many sites answer to any unknown path: a 403, say, or a page. */
  | { type: 'evasion' }
  /** The site may well have the file. */
  | { type: 'unread'; cause: string };

export const tdmrepUrl = (origin: string): string => `${origin}/.well-known/tdmrep.json`;

/** The file is a list of rules. Some sites give their one rule without the list. */
function isTdmrepFile(json: string): boolean {
  try {
    const value = JSON.parse(json);
    return Array.isArray(value) || 'tdm-reservation' in value;
  } catch {
    return false;
  }
}

/** What the body of a successful response amounts to. */
export function tdmrepIn(text: string): TdmrepAnswer {
  if (text === '' || isTdmrepFile(text)) return { type: 'file', text };
  if (/^\s*\[\s*(?:\{|$)/.test(text)) return { type: 'unread', cause: 'broken JSON' };
  return detectWall(text)?.kind === 'challenge' ? { type: 'unread', cause: 'a bot challenge' } : { type: 'evasion' };
}

/** The file that holds after an answer, given the one before. Empty if the site has none, and null if that is unknown. */
export function tdmrepAfter(answer: TdmrepAnswer, before: string | null): string | null {
  if (answer.type === 'file') return answer.text;
  return before ?? (answer.type === 'evasion' ? '' : null);
}

export async function fetchTdmrep(
  pacer: Pacer,
  origin: string,
  robots: Robots,
  signal: AbortSignal,
  retries: number,
): Promise<TdmrepAnswer> {
  const url = tdmrepUrl(origin);
  if (!robots.allows(url)) return { type: 'unread', cause: DISALLOWED.detail };
  try {
    const answer = await fetchSiteFile(pacer, url, signal, retries, () => true);
    if (typeof answer === 'string') return tdmrepIn(answer);
    return 'reason' in answer ? { type: 'unread', cause: answer.detail } : { type: 'evasion' };
  } catch (error) {
    if (error instanceof HostUnavailable) return { type: 'unread', cause: error.message };
    throw error;
  }
}
