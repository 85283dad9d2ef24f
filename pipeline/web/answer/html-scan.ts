import { decodeHTMLAttribute } from 'entities/decode';
import { createTokenizer, nameAt } from '../../corpus/parsing/html-tokenizer.ts';
import { robotsDirectives } from '../../corpus/parsing/robots-meta.ts';
import { decodeText, type RawPage } from '../../corpus/records/raw-page.ts';
import { normalizeUrl } from '../../corpus/urls/normalize.ts';
import { hashString, TextFingerprint } from './text-fingerprint.ts';

const READ_TAGS = new Set(['a', 'area', 'frame', 'iframe', 'base', 'meta', 'link']);
/** A longer wait is a page that someone is meant to read first. */
const MAX_REFRESH_SECONDS = 5;

/** What the crawl needs to know of an HTML page. */
export interface HtmlScan {
  /** Absolute, each once. None if the page says nofollow. */
  links: string[];
  feeds: string[];
  /** Where a `<meta http-equiv="refresh">` leads at once, as written. */
  refresh: { location: string; base: string } | null;
  /** Equal for pages whose text differs only in its numbers. */
  gist: number;
  /** Equal for pages that differ only in the ids that their links carry. */
  copyHash: number;
  /** Equal for pages that differ only in their query and their numbers. */
  variantHash: number;
}

interface Tag {
  name: string;
  attributes: Record<string, string>;
}

/** Uses the tokenizer alone: links need no tree, and without one no nesting can slow it. */
function readTags(html: string, fingerprint: TextFingerprint): Tag[] {
  const tags: Tag[] = [];
  let tag: Tag | null = null;
  let hidden = false;
  let attribute = '';
  let value = '';
  const ignore = (): void => {};
  const tokenizer = createTokenizer({
    onopentagname(start, end) {
      const name = nameAt(html, start, end);
      hidden = name === 'script' || name === 'style';
      tag = READ_TAGS.has(name) ? { name, attributes: Object.create(null) } : null;
      if (tag) tags.push(tag);
    },
    onattribname(start, end) {
      if (tag) attribute = nameAt(html, start, end);
    },
    onattribdata(start, end) {
      if (tag) value += html.slice(start, end);
    },
    onattribend() {
      if (tag) tag.attributes[attribute] ??= value.includes('&') ? decodeHTMLAttribute(value) : value;
      value = '';
    },
    onclosetag() {
      hidden = false;
    },
    ontext(start, end) {
      if (!hidden) fingerprint.add(html, start, end);
    },
    onattribentity: ignore,
    ontextentity: ignore,
    onopentagend: ignore,
    onselfclosingtag: ignore,
    oncdata: ignore,
    oncomment: ignore,
    ondeclaration: ignore,
    onprocessinginstruction: ignore,
    onend: ignore,
  });
  tokenizer.write(html);
  tokenizer.end();
  return tags;
}

function refreshLocation(metas: Tag[]): string | undefined {
  const content = metas.find(({ attributes }) => attributes['http-equiv']?.toLowerCase() === 'refresh')?.attributes
    .content;
  const match = /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(content?.slice(0, 8192) ?? '');
  return match && Number(match[1]) <= MAX_REFRESH_SECONDS ? match[2].trim() : undefined;
}

/** `html` is the decoded body, for a caller that has it already. */
export function scanHtml(
  { url, headers, body }: Pick<RawPage, 'url' | 'headers' | 'body'>,
  html: string = decodeText(body, headers['content-type']),
): HtmlScan {
  const fingerprint = new TextFingerprint();
  // A page for readers without JavaScript may send them to an apology. That is no redirect of the page.
  const tags = readTags(html.replace(/<noscript>\s*<meta[^<>]{0,500}refresh[^<>]{0,500}>/gi, ''), fingerprint);
  const metas = tags.filter((tag) => tag.name === 'meta');
  const directives = robotsDirectives(
    metas.map(({ attributes }) => ({ name: attributes.name ?? '', content: attributes.content ?? '' })),
    headers['x-robots-tag'],
  );
  const baseHref = tags.find((tag) => tag.name === 'base' && 'href' in tag.attributes)?.attributes.href;
  const base = normalizeUrl(baseHref ?? url, url) ?? url;

  const hrefs = new Set<string>();
  const feeds = new Set<string>();
  for (const { name, attributes } of directives.has('nofollow') ? [] : tags) {
    const href = (name.endsWith('frame') ? attributes.src : attributes.href)?.replace(/#.*/s, '#');
    if (!href || href === '#' || name === 'base' || name === 'meta') continue;
    if (name !== 'link') hrefs.add(href);
    else if (/rss|atom|feed\+json/i.test(attributes.type ?? '')) feeds.add(href);
  }
  const absolute = (all: Set<string>): string[] => [
    ...new Set([...all].flatMap((href) => normalizeUrl(href, base) ?? [])),
  ];
  const location = refreshLocation(metas);
  const withoutIds = [...hrefs].join(' ').replace(/[a-z\d]{8,}/gi, (word) => (/\d/.test(word) ? '' : word));
  return {
    links: absolute(hrefs),
    feeds: absolute(feeds),
    refresh: location && normalizeUrl(location, base) !== url ? { location, base } : null,
    gist: fingerprint.gist,
    copyHash: hashString(withoutIds, fingerprint.exact),
    variantHash: hashString(url.split('?', 1)[0], fingerprint.gist),
  };
}
