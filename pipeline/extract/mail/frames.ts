// A saved page has each of its frames as a part of its own.

import { decodeHTML, escapeAttribute } from 'entities';

export interface SavedPage {
  html: string;
  location: string;
  /** Its `Content-ID`, as a `cid:` address. */
  id: string;
}

const MAX_DEPTH = 32;
const FRAME = /<iframe\b([^<>]*)>(?:[^<]*<\/iframe>)?|<frame\b([^<>]*)>|<\/?frameset\b[^<>]*>/gi;
const SOURCE = /\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))/i;
const LINK = /(<a\s(?:[^<>]*?\s)?href=)"([^"<>]*)"/gi;
/** What would speak for the whole page. */
const OF_A_PAGE = /<title\b[^<]*<\/title>|<(?:!doctype|\/?(?:html|head|body|main|meta|link|base))(?=[\s/>])[^<>]*>/gi;

const resolved = (address: string, base: string): string =>
  URL.canParse(address, base) ? new URL(address, base).href : address;

/** The page with what its frames show in their places, each once. */
export function withFrames(page: SavedPage, others: SavedPage[]): string {
  if (others.length === 0) return page.html;
  const byAddress = new Map(others.flatMap((other) => [other.location, other.id].map((key) => [key, other] as const)));
  const placed = new Set<SavedPage>();
  const filled = ({ html, location }: SavedPage, depth: number): string =>
    html.replace(FRAME, (tag, inline?: string, plain?: string) => {
      const attributes = inline ?? plain;
      if (attributes === undefined) return '';
      const source = decodeHTML(SOURCE.exec(attributes)?.slice(1).join('') ?? '');
      const frame = source && (byAddress.get(source) ?? byAddress.get(resolved(source, location)));
      if (!frame || placed.has(frame)) return tag;
      if (depth === MAX_DEPTH) throw new Error(`its frames are nested deeper than the limit of ${MAX_DEPTH}`);
      placed.add(frame);
      const own = frame.html
        .replace(OF_A_PAGE, '')
        .replace(LINK, (_, start, href) => `${start}"${escapeAttribute(resolved(decodeHTML(href), frame.location))}"`);
      return `<div>${filled({ ...frame, html: own }, depth + 1)}</div>`;
    });
  return filled(page, 0);
}
