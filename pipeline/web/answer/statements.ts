// What a page says of its own use: opt-outs, and links to licences that may hold more.

import { robotsDirectives } from '../../corpus/parsing/robots-meta.ts';
import { isRslLink, rslLinksInHeader } from '../../corpus/records/headers.ts';
import { type OptOut, pageOptOuts, unionOf } from '../../corpus/records/opt-outs.ts';
import { decodeText, type RawPage } from '../../corpus/records/raw-page.ts';
import { normalizeUrl } from '../../corpus/urls/normalize.ts';
import { linkContext, resolveLink } from '../../corpus/urls/resolve.ts';
import { MAX_LICENSES } from '../robots/opt-outs.ts';
import { licenseOptOuts, parseRsl } from '../robots/rsl.ts';
import { readTags, type Tag } from './html-tags.ts';

export interface Statements {
  /** Those of its headers, meta tags and inline licences. */
  optOuts: OptOut[];
  /** The addresses of the RSL licences that it links to. */
  licenses: string[];
}

type Page = Pick<RawPage, 'url' | 'kind' | 'headers' | 'body'>;

const mentionsTerms = (body: Buffer): boolean =>
  /noai|tdm-reservation|rsl\+xml|rel\s*=[^<>=]{0,40}license/i.test(body.toString('latin1'));

/** Goes by the `+`, which is rare, and so needs no copy of the page as a string. */
function mentionsRsl(body: Buffer): boolean {
  for (const mark of ['+x', '+X'])
    for (let at = body.indexOf(mark, 3); at >= 0; at = body.indexOf(mark, at + 1))
      if (body.toString('latin1', at - 3, at + 4).toLowerCase() === 'rsl+xml') return true;
  return false;
}

/** The tags of a stored page. Few pages have any that matter, and a search for a word in them spares the others. */
function tagsIfMentioned({ kind, headers, body }: Page, isMentioned: (body: Buffer) => boolean): Tag[] {
  if (kind !== 'html') return [];
  const isUtf16 = body.subarray(0, 64).includes(0);
  if (!isUtf16 && !isMentioned(body)) return [];
  return readTags(decodeText(body, headers['content-type'])).tags;
}

function inlineIn(tags: Tag[], url: string): OptOut[] {
  const scripts = tags.filter(({ name, attributes }) => name === 'script' && /rsl\+xml/i.test(attributes.type ?? ''));
  return scripts.flatMap(({ text }) => {
    // In XHTML a script's text is wrapped like this.
    const terms = parseRsl(text.replace(/^\s*(?:\/\/\s*)?<!\[CDATA\[/, ''));
    return terms ? licenseOptOuts(terms, url) : ['rsl:unread'];
  });
}

/** The opt-outs of the licences in a page's `<script type="application/rsl+xml">` elements. */
export function inlineOptOuts(page: Page): OptOut[] {
  return inlineIn(tagsIfMentioned(page, mentionsRsl), page.url);
}

export function statementsIn({ url, headers }: Pick<Page, 'url' | 'headers'>, tags: Tag[], agent?: string): Statements {
  const named = (wanted: string): Tag['attributes'][] =>
    tags.filter(({ name }) => name === wanted).map(({ attributes }) => attributes);
  const metas = named('meta').map(({ name = '', content = '' }) => ({ name: name.trim().toLowerCase(), content }));
  const own = pageOptOuts(headers, metas, robotsDirectives(metas, headers['x-robots-tag'], agent));
  const base = named('base').find(({ href }) => href !== undefined)?.href;
  const linked = [
    ...rslLinksInHeader(headers.link).map((href) => normalizeUrl(href, url)),
    ...named('link')
      .filter(isRslLink)
      .map(({ href }) => resolveLink(href, linkContext(url, base, 'utf-8'))),
  ];
  const licenses = [...new Set(linked.filter((address) => address !== null))];
  return {
    optOuts: unionOf(own, inlineIn(tags, url), licenses.length > MAX_LICENSES ? ['rsl:unread'] : []),
    licenses: licenses.slice(0, MAX_LICENSES),
  };
}

/** For a page that is not scanned for its links anyway. */
export function statementsOf(page: Page, agent?: string): Statements {
  return statementsIn(page, tagsIfMentioned(page, mentionsTerms), agent);
}
