import { canonicalOf, isCanonical } from '../../corpus/parsing/canonical.ts';
import { robotsDirectives } from '../../corpus/parsing/robots-meta.ts';
import { escapeHighBytes, linksInHeader } from '../../corpus/records/headers.ts';
import { decodeText, encodingOf, type RawPage } from '../../corpus/records/raw-page.ts';
import { normalizeUrl } from '../../corpus/urls/normalize.ts';
import { type LinkContext, linkContext, resolveLink, withEncodedQuery } from '../../corpus/urls/resolve.ts';
import { routeOf } from '../../corpus/urls/routes.ts';
import { saysLogOut } from '../actions.ts';
import { descriptionsIn } from './api-descriptions.ts';
import { readTags, type Tag } from './html-tags.ts';
import { parseRefresh } from './refresh.ts';
import { routeReader } from './routed-links.ts';
import { type Statements, statementsIn } from './statements.ts';
import { hashString, type TextFingerprint } from './text-fingerprint.ts';

/** The relations of a `<link>` that lead to another page of the site. */
const PAGE_RELATION =
  /(?:^|\s)(?:next|prev|previous|first|last|up|start|contents|toc|index|chapter|section|subsection|appendix|glossary)(?:\s|$)/i;
const MEDIA_TYPE = /^\s*(?:image|audio|video)\/|flash/i;
const LLMS_TXT = /\/llms\.txt$/i;
/** Parsing Markdown takes far longer than scanning HTML, and holds up all other hosts. */
const MAX_MARKDOWN_CHARACTERS = 2 ** 20;

/** Where a page leads. All URLs are absolute, and each is there once. There are none if the page says nofollow. */
export interface PageLinks {
  links: string[];
  /** Those of `links` that only links marked `rel="nofollow"` lead to, or links that say "log out". */
  nofollow: Set<string>;
  feeds: string[];
  /** The OpenAPI files that it shows. */
  descriptions: string[];
}

/** What the crawl needs to know of a page. */
export interface Scan extends PageLinks {
  canonical: string | null;
  /** From a Refresh header or a meta tag. The address is absolute, and as it would be sent. */
  refresh: { seconds: number; address: string } | null;
  isNoindex: boolean;
  isNofollow: boolean;
  statements: Statements;
  /** As the page declares it. */
  language: string;
  /** Without passages, unless the page is HTML or Markdown. */
  text: TextFingerprint;
  /** Equal for pages whose links are written alike, and whose text differs only in its numbers. */
  copyHash: number;
  /** The page is Markdown, and so long that its later links were not read. */
  isCut?: boolean;
}

type Page = Pick<RawPage, 'url' | 'headers' | 'body'>;

/** The page that an element leads to or embeds. */
function hrefOf({ name, attributes }: Tag): string | undefined {
  const { href, rel = '', type = '' } = attributes;
  if (name === 'a' || name === 'area') return href ?? attributes['xlink:href'];
  if (name === 'frame' || name === 'iframe') return attributes.src;
  if (name === 'embed' || name === 'object') return MEDIA_TYPE.test(type) ? '' : (attributes.src ?? attributes.data);
  const isTranslation = /alternate/i.test(rel) && 'hreflang' in attributes && /^$|html/i.test(type);
  return name === 'link' && (isTranslation || PAGE_RELATION.test(rel)) ? href : undefined;
}

/** Whether a link says that it is not for crawlers, or that it acts. Rails sends one with `data-method` as a form. */
function isMarked({ attributes, text }: Tag): boolean {
  const { rel = '', title = '', 'aria-label': label = '' } = attributes;
  const method = attributes['data-method'] ?? attributes['data-turbo-method'] ?? '';
  return /nofollow/i.test(rel) || /delete|patch|post|put/i.test(method) || [text, title, label].some(saysLogOut);
}

function refreshOf({ url, headers }: Page, metas: Tag[], { base, encoding }: LinkContext): Scan['refresh'] {
  // A page for readers without JavaScript may send them to an apology. That is no redirect of the page.
  const written = metas.flatMap(({ attributes, inNoscript }) =>
    !inNoscript && attributes['http-equiv']?.toLowerCase() === 'refresh' ? (attributes.content ?? []) : [],
  );
  for (const [at, content] of [escapeHighBytes(headers.refresh ?? ''), ...written].entries()) {
    const refresh = parseRefresh(content);
    if (!refresh) continue;
    const [location, from] = [withEncodedQuery(refresh.location, encoding) || url, at === 0 ? url : base];
    if (!URL.canParse(location, from)) continue;
    // With any other scheme, a browser starts another program or refuses, and goes on showing the page.
    const address = new URL(location, from).href;
    return /^https?:/.test(address) ? { seconds: refresh.seconds, address } : null;
  }
  return null;
}

/** `agent` is our name in robots.txt. `html` is the page's decoded body, or what stands for it. */
export function scanHtml(page: Page, agent: string, html: string, encoding = 'utf-8'): Scan {
  const { url, headers } = page;
  const { tags, text } = readTags(html);
  const named = (name: string): Tag[] => tags.filter((tag) => tag.name === name);
  const metas = named('meta');
  const directives = robotsDirectives(
    metas.map(({ attributes }) => ({ name: attributes.name ?? '', content: attributes.content ?? '' })),
    headers['x-robots-tag'],
    agent,
  );
  const isNofollow = directives.has('nofollow');
  const context = linkContext(url, named('base').find((tag) => 'href' in tag.attributes)?.attributes.href, encoding);
  const hrefsWhere = (test: (attributes: Tag['attributes']) => boolean): string[] =>
    named('link').flatMap(({ attributes }) => (test(attributes) && attributes.href) || []);
  const ownNames = hrefsWhere(({ rel }) => isCanonical(rel));
  const canonical = canonicalOf(url, headers.link, ownNames, context);
  const refresh = refreshOf(page, metas, context);

  /** For each target, whether every link to it is marked. */
  const written = new Map<string, boolean>();
  const described = [
    ...hrefsWhere(({ rel = '' }) => /(?:^|\s)service-desc(?:\s|$)/i.test(rel)),
    ...descriptionsIn(html),
  ];
  const routed = tags.flatMap((tag) => hrefOf(tag)?.match(/#[/!].*/s) ?? []);
  // The viewer of an API has a route for each operation, and each shows the whole page.
  const routeIn = routed.length === 0 || described.length > 0 ? () => '' : routeReader(url, html, routed);
  for (const tag of tags) {
    const whole = hrefOf(tag);
    const isHome = routeOf(url) !== '' && /^#[/!]/.test(whole ?? '');
    const href = whole?.replace(/#.*/s, (fragment) => routeIn(fragment) || (isHome ? '#/' : '#'));
    if (!href || href === '#' || written.get(href) === false) continue;
    written.set(href, isMarked(tag));
  }
  const targets = new Map<string, boolean>();
  const add = (target: string | null, marked = false): void => {
    if (target && !isNofollow) targets.set(target, marked && targets.get(target) !== false);
  };
  for (const [href, marked] of written) add(resolveLink(href, context)?.concat(routeOf(href)) ?? null, marked);
  for (const { href, rel } of linksInHeader(headers.link)) if (PAGE_RELATION.test(rel)) add(normalizeUrl(href, url));
  for (const other of [canonical, refresh && normalizeUrl(refresh.address)]) if (other !== url) add(other);
  const feeds = isNofollow ? [] : hrefsWhere(({ type = '' }) => /rss|atom|feed\+json/i.test(type));

  return {
    links: [...targets.keys()],
    nofollow: new Set([...targets].flatMap(([target, marked]) => (marked ? target : []))),
    feeds: [...new Set(feeds.flatMap((href) => resolveLink(href, context) ?? []))],
    descriptions: isNofollow ? [] : [...new Set(described.flatMap((href) => resolveLink(href, context) ?? []))],
    canonical,
    refresh,
    isNoindex: directives.has('noindex'),
    isNofollow,
    statements: statementsIn(page, tags, agent),
    language: named('html')[0]?.attributes.lang ?? headers['content-language'] ?? '',
    text,
    copyHash: hashString([...written.keys()].join(' '), text.gist),
  };
}

/** A list of a site's pages for language models, in Markdown: https://llmstxt.org. */
export function isLlmsTxt(url: string, kind: string): boolean {
  return (kind === 'text' || kind === 'markdown') && LLMS_TXT.test(url);
}

async function markdownAsHtml(markdown: string): Promise<string> {
  const { default: MarkdownIt } = await import('markdown-it');
  const parser = new MarkdownIt({ html: true, linkify: true });
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  // The URL parser escapes as a browser does, and markdown-it escapes more.
  parser.normalizeLink = (link) => link;
  // Each level of brackets within brackets is one more pass over them. A linked image needs three.
  parser.core.ruler.before('inline', 'shallow', () => void Object.assign(parser.options, { maxNesting: 4 }));
  return parser.render(markdown.slice(0, MAX_MARKDOWN_CHARACTERS));
}

/** Scans a page of any kind. Of those that are neither HTML nor Markdown, only the headers are read. */
export async function scanPage(page: Page & Pick<RawPage, 'kind'>, agent: string, decoded?: string): Promise<Scan> {
  const { url, kind, headers, body } = page;
  const source = (): string => decoded ?? decodeText(body, headers['content-type']);
  if (kind === 'html') return scanHtml(page, agent, source(), encodingOf(body, headers['content-type']));
  if (kind !== 'markdown' && !isLlmsTxt(url, kind)) return scanHtml(page, agent, '');
  const markdown = source();
  return { ...scanHtml(page, agent, await markdownAsHtml(markdown)), isCut: markdown.length > MAX_MARKDOWN_CHARACTERS };
}
