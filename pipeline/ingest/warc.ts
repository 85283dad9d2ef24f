import { MAX_URL_LENGTH, normalizeUrl } from '../corpus/urls/normalize.ts';
import { type Copy, copyOf } from '../corpus/warc/copies.ts';
import { bare } from '../corpus/warc/read.ts';
import type { SiteFileRow } from '../crawl/state/schema.ts';
import { storedKind } from '../formats/detect.ts';
import { isRobotsFile, siteFileText } from '../web/robots/cache.ts';
import { tdmrepIn } from '../web/robots/fetch-tdmrep.ts';
import { parseRsl } from '../web/robots/rsl.ts';
import type { Answer, ContainerReader, IngestRules, Item, SourceFile } from './item.ts';
import { rankOf } from './rivals.ts';
import { isKeyable, licenseKey, redirectKey, siteFileAt, unreadKey } from './site-files.ts';
import { type Payload, payloadOf, type Response, unreadableRecord } from './warc-payload.ts';
import { capturesOf } from './warc-records.ts';
import { originalKeys, revisited, revisitOf } from './warc-revisits.ts';

const PAGE_RECORDS = new Set(['response', 'resource', 'conversion', 'revisit', 'continuation']);
/** Records that are only about pages: DNS answers, the crawler's logs and screenshots. */
const NO_PAGE = /^(?:dns|metadata|urn|whois|screenshot|thumbnail):/;

/** Room for a declaration and a comment before a licence's first element. */
const LICENSE_START_BYTES = 2048;

type SiteFile = Omit<SiteFileRow, 'captured_at'>;

/** Null unless it is the file, a redirect, word that the site has none, or a failed request for a tdmrep.json. */
function siteFileOf(url: string, name: string, payload: Payload): SiteFile | null {
  if ('target' in payload) return { url: redirectKey(url), text: null, target: payload.target };
  const unread = name === 'tdmrep' ? { url: unreadKey(url), text: '', target: null } : null;
  if ('failure' in payload) {
    if (payload.failure.reason === 'gone') return { url, text: '', target: null };
    return payload.isInTrouble ? unread : null;
  }
  const text = siteFileText(payload.body);
  if (name === 'robots') return isRobotsFile(text) ? { url, text, target: null } : null;
  const { type } = tdmrepIn(text);
  if (type === 'evasion') return null;
  return type === 'file' ? { url, text, target: null } : unread;
}

/** A licence may lie at any address, so it is known by its first element. */
function licenseOf(url: string, payload: Payload): SiteFile | null {
  if (!('body' in payload) || !isKeyable(url)) return null;
  if (!/<rsl[\s>]|xmlns:rsl=/.test(payload.body.toString('latin1', 0, LICENSE_START_BYTES))) return null;
  const terms = parseRsl(siteFileText(payload.body));
  return terms && { url: licenseKey(url), text: JSON.stringify(terms), target: null };
}

/** A record's place and time, and the fields of its header that say how to read its body. */
interface Source {
  url: string;
  place?: string;
  fetchedAt?: string;
  fields: Record<string, string>;
  copy?: Copy;
}

/** A capture whose body a revisit may have. */
type Original = Pick<Source, 'fields'> & { response: Response };

type Found = Item | { siteFile: SiteFileRow };

function answerOf({ url, fields, copy }: Source, payload: Payload, { formats }: IngestRules): Answer {
  if (!('body' in payload)) return 'target' in payload ? payload : { failure: payload.failure };
  const { status, headers, body } = payload;
  const kind = fields['corpusmill-kind'] === 'row' ? 'row' : storedKind(url, headers['content-type'], body, formats);
  if (typeof kind !== 'string') return { failure: kind };
  return { kind, headers, body, status: fields['warc-type'] === 'response' ? status : null, copy };
}

function* itemsOf(source: Source, payload: Payload, rules: IngestRules): Generator<Found> {
  const { url, place, fetchedAt, fields } = source;
  const siteFile = siteFileAt(url);
  const found = siteFile ? siteFileOf(url, siteFile.name, payload) : licenseOf(url, payload);
  if (found) yield { siteFile: { ...found, captured_at: fetchedAt ?? '' } };
  if (siteFile?.isOwn) return;
  const answer = answerOf(source, payload, rules);
  const tier = !('body' in answer) ? 'failure' : fields['warc-type'] === 'conversion' ? 'conversion' : 'page';
  yield { ...answer, url, place, rank: rankOf(tier, fetchedAt), fetchedAt };
}

/** What a revisit that `readWarcFile` gave comes to, with its original or without. */
export function revisitItems(item: Item, original: Original | null, rules: IngestRules): Iterable<Found> {
  const { url, place, revisit } = item;
  if (!revisit || !('failure' in item)) return [item];
  const source = { url, place, fetchedAt: revisit.fetchedAt, fields: original?.fields ?? {} };
  return itemsOf(source, original ? revisited(original.response, revisit) : { failure: item.failure }, rules);
}

/** The good captures in an archive that have a wanted key. */
export async function* originalsIn(
  path: string,
  wanted: ReadonlyMap<string, unknown>,
  rules: IngestRules,
): AsyncGenerator<{ keys: string[]; original: Original }> {
  try {
    for await (const capture of capturesOf(path, rules)) {
      rules.signal?.throwIfAborted();
      if ('damage' in capture) continue;
      const { fields } = capture;
      const keys = originalKeys(capture).filter((key) => wanted.has(key));
      const payload = keys.length > 0 && (await payloadOf(bare(fields['warc-target-uri']), capture, rules.maxBytes));
      if (payload && 'body' in payload) yield { keys, original: { fields, response: payload } };
    }
  } catch (error) {
    // A file that cannot be opened is reported when it is itself read.
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
  }
}

export async function* readWarcFile(file: SourceFile, rules: IngestRules): ReturnType<ContainerReader> {
  for await (const capture of capturesOf(file.path, rules)) {
    const place = `offset=${capture.offset}`;
    if ('damage' in capture) {
      const detail = `${capture.where}: ${capture.damage}`;
      yield { url: `${file.url}?${place}`, failure: { reason: 'unreadable', detail } };
      continue;
    }
    const { fields } = capture;
    const target = bare(fields['warc-target-uri']);
    const url = fields['corpusmill-kind'] ? target : normalizeUrl(target);
    if (!PAGE_RECORDS.has(fields['warc-type']) || NO_PAGE.test(target)) continue;
    if (!url || url.length > MAX_URL_LENGTH) {
      const detail = `record ${capture.where}: its WARC-Target-URI is no http(s) URL of up to ${MAX_URL_LENGTH} characters`;
      yield { url: `${file.url}?${place}`, failure: { reason: 'unreadable', detail } };
      continue;
    }
    const fetchedAt = new Date(fields['warc-date']).toJSON() ?? undefined;
    const payload = await payloadOf(url, capture, rules.maxBytes);
    if (payload) {
      const copy = capture.member && 'body' in payload ? copyOf(capture, capture.member, payload.headers) : undefined;
      yield* itemsOf({ url, place, fetchedAt, fields, copy }, payload, rules);
      continue;
    }
    const of = fields['warc-refers-to-target-uri'] ? ` of ${fields['warc-refers-to-target-uri'].slice(0, 200)}` : '';
    const detail = `it is a revisit, which says that an earlier capture${of} has the same content; ingest the archive with that capture too`;
    yield { url, place, ...unreadableRecord(capture, detail), revisit: revisitOf(capture, fetchedAt) };
  }
}
