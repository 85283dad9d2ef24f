import type { Failure } from '../corpus/records/reasons.ts';
import { withoutRoute } from '../corpus/urls/routes.ts';
import type { FormatTraits } from './format.ts';
import { html } from './html.ts';
import { FORMATS } from './index.ts';
import { mayBeOffice } from './office.ts';

/** Types that say nothing about a body, or only what it is packed in. */
const VAGUE =
  /^$|\/(x-)?(octet-stream|download|force-download|unknown|binary|zip(-compressed)?|ole-storage|cdfv2|vnd\.ms-office)$|^\*\/\*$/;
/** Types that say only that a body is text. */
const GENERIC_TEXT = /^text\/plain$|^(application|text)\/xml$/;
const FEED_TYPE = /^(application|text)\/(xml|(x-)?(rss|atom|rdf)(\+xml)?|feed\+json)$/;
/** What a sitemap or JSON feed is also served as. */
const PACKED_LISTING = /\/(x-)?(gzip|gunzip|json)$/;
const FEED_ROOT = /^(?:\s|<[?!][^>]*>)*<(?:\w+:)?(?:rss|feed|urlset|sitemapindex|RDF)[\s>]/;

const XML_TYPE = /^(application|text)\/xml$/;

export const FEED: Failure = { reason: 'feed', detail: 'a feed or sitemap' };

/** The plug-ins' formats come first, so that they can take the place of a built-in one. */
export function formatsWith(plugins: readonly { formats: readonly FormatTraits[] }[]): FormatTraits[] {
  return [...plugins.flatMap((plugin) => plugin.formats), ...FORMATS];
}

function essence(contentType: string | undefined): string {
  return (contentType ?? '').split(/[;,]/, 1)[0].trim().toLowerCase();
}

function isHtmlRoot(start: string): boolean {
  return /^(?:\s|<\?[^>]*>)*<(?:!doctype\s+)?html[\s>]/i.test(start.replace(/<!--.*?-->/gs, ''));
}

function refusalOf(type: string): Failure {
  if (FEED_TYPE.test(type)) return FEED;
  return { reason: 'unsupported-type', detail: type || 'no Content-Type, and no known format' };
}

/** Whether a URL's path or its query ends in one of these. */
export function hasExtension(url: string, extensions: readonly string[]): boolean {
  const lower = withoutRoute(url).toLowerCase();
  const [path] = lower.split('?', 1);
  return extensions.some((extension) => path.endsWith(extension) || lower.endsWith(extension));
}

/** The format that a URL's extension stands for, where the type leaves room for it. */
function formatByName<F extends FormatTraits>(
  url: string,
  type: string,
  start: string,
  formats: readonly F[],
): F | undefined {
  // A wiki's page about a file ends in the file's name.
  if (html.mediaTypes.includes(type) && !url.startsWith('file:')) return undefined;
  // A file is stored under its built-in format's type, and a plug-in may know it by its extension alone.
  const isTypeOfName = (format: FormatTraits): boolean =>
    format !== html && format.mediaTypes.includes(type) && hasExtension(url, format.extensions);
  const mayBeText =
    GENERIC_TEXT.test(type) ||
    FORMATS.some((format) => format.isText && isTypeOfName(format)) ||
    (VAGUE.test(type) && !start.includes('\0') && !html.opening?.test(start));
  // A file that is called .html and is served as text is the source of a page.
  const goesByName = (format: F): boolean =>
    format !== (html as FormatTraits) && !format.signature && (mayBeText || !format.isText);
  return formats.find((format) => goesByName(format) && hasExtension(url, format.extensions));
}

/** The format that a body's bytes show. If they show only an archive, as when it is cut off, its type or name decides. */
function formatByBytes<F extends FormatTraits>(
  url: string,
  type: string,
  body: Buffer,
  start: string,
  formats: readonly F[],
): F | undefined {
  const signed = formats.filter(({ signature }) => signature?.test(start));
  const proven = signed.filter(({ holds }) => holds?.(body) ?? true);
  const likely = proven.length > 0 ? proven : signed;
  return (
    likely.find(({ mediaTypes }) => mediaTypes.includes(type)) ??
    likely.find(({ extensions }) => hasExtension(url, extensions)) ??
    proven[0]
  );
}

/** By a body's first bytes, else by its URL's extension, else by its Content-Type. */
function formatBySigns<F extends FormatTraits>(
  url: string,
  contentType: string | undefined,
  body: Buffer,
  formats: readonly F[],
): F | Failure {
  const start = body.toString('latin1', 0, 1024).replace(/^\xef\xbb\xbf/, '');
  if (FEED_ROOT.test(start)) return FEED;
  const stated = essence(contentType);
  const proven = formatByBytes(url, stated, body, start, formats);
  const type = proven?.mediaTypes[0] ?? (XML_TYPE.test(stated) && isHtmlRoot(start) ? html.mediaTypes[0] : stated);
  const format = formatByName(url, type, start, formats) ?? formats.find(({ mediaTypes }) => mediaTypes.includes(type));
  const lacksSignature = format?.signature !== undefined && !proven;
  if (format && !lacksSignature) return format;
  // The type is of no help: it is vague, or it says PDF over the HTML of an error page.
  const isOpen = lacksSignature || VAGUE.test(type);
  const guessed = isOpen ? formats.find(({ opening }) => opening?.test(start)) : undefined;
  return guessed ?? format ?? refusalOf(type);
}

/** The format of a body. A plug-in that reads all JSON or YAML also gets their dialects. */
export function detectFormat<F extends FormatTraits>(
  url: string,
  contentType: string | undefined,
  body: Buffer,
  formats: readonly F[],
): F | Failure {
  const found = formatBySigns(url, contentType, body, formats);
  const isOfPlugin = !('reason' in found) && !(FORMATS as readonly FormatTraits[]).includes(found);
  return isOfPlugin ? found : (formats.find(({ dialect }) => dialect?.holds(body)) ?? found);
}

/**
 * What the crawl calls a body: the name of its built-in format, or `plugin` if only a plug-in reads it. So a page's
 * links and its record do not depend on the plug-ins. Extraction detects the format again, with them.
 */
export function storedKind(
  url: string,
  contentType: string | undefined,
  body: Buffer,
  formats: readonly FormatTraits[],
): string | Failure {
  const builtIn = detectFormat(url, contentType, body, FORMATS);
  if (!('reason' in builtIn)) return builtIn.name;
  return 'reason' in detectFormat(url, contentType, body, formats) ? builtIn : 'plugin';
}

/** Refuses what can be no document from its headers, or failing that from its first bytes, before it is downloaded. */
export function refuseEarly(
  url: string,
  contentType: string | undefined,
  start: Buffer | null,
  mayBeListing: boolean,
  formats: readonly FormatTraits[],
): Failure | null {
  const type = essence(contentType);
  if (formats.some(({ mediaTypes }) => mediaTypes.includes(type))) return null;
  if (mayBeListing && (FEED_TYPE.test(type) || PACKED_LISTING.test(type))) return null;
  const dialects = formats.flatMap(({ dialect }) =>
    dialect?.types.test(type) || VAGUE.test(type) ? (dialect ?? []) : [],
  );
  if (dialects.some(({ mayStart }) => start === null || mayStart(start))) return null;
  if (!VAGUE.test(type) && !XML_TYPE.test(type)) return formatByName(url, type, '', formats) ? null : refusalOf(type);
  if (start === null || mayBeOffice(start)) return null;
  const format = detectFormat(url, contentType, start, formats);
  if (!('reason' in format)) return null;
  const isGzip = start[0] === 0x1f && start[1] === 0x8b;
  return mayBeListing && (isGzip || !start.includes(0)) ? null : format;
}
