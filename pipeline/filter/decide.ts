import { crc32 } from 'node:zlib';
import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import { hostOf } from '../catalog/facets.ts';
import { citedFor, entryOf } from '../catalog/pages.ts';
import type { Listed, PageRow, Remarks, VersionRow } from '../catalog/schema.ts';
import { sourceOf } from '../catalog/sources.ts';
import { scoresOf } from '../corpus/records/coverage.ts';
import { sha256 } from '../corpus/records/document.ts';
import { forbids, unionOf } from '../corpus/records/opt-outs.ts';
import { hashesIn, isCurrent, type PageEntry } from '../corpus/records/page-list.ts';
import type { Overlay } from '../corpus/records/parts.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Run } from '../corpus/run/context.ts';
import { withoutCredentials } from '../corpus/urls/credentials.ts';
import { exportsMeasures } from '../options/scores.ts';
import { blockedPage } from './blocked.ts';
import { isUnreadImage } from './notices.ts';
import { examinerOf, type Scored } from './requirements.ts';

/** Lower goes first. A misdeclared language adds one. */
const STANDING = { canonical: 0, silent: 2, alias: 4 };
const STANDINGS = 8;
/** No page is deeper, and no corpus has more runs. */
const DEPTHS = 2 ** 20;
const RUNS = 2 ** 28;

/** A page's current version, and what the export would cite for it. */
interface Current extends Scored, Pick<VersionRow, 'id' | 'content_hash' | 'digest' | 'remarks' | 'tokens' | 'chunks'> {
  cited: number;
  compared: number;
}

/**
 * The export cites the first version since which the page has given the same Document. So a new timestamp in a footer
 * changes no byte of it, and a replay still agrees. After a `compact` that was killed, two segments may have one record.
 */
const CURRENT = `
  select own.id, own.content_hash, own.digest, own.remarks, own.tokens, own.chunks, own.measures, own.language_score,
    first.id as cited,
    iif(first.passed, first.id, own.id) as compared, first.remarks ->> 'coverage' as coverage
  from (select * from versions where url = ?1 and record = ?2 order by id limit 1) as own, versions as first
  where first.id = ${citedFor('own')}`;

const pathAndQuery = (url: string): string => url.replace(/^[^/]*\/\/[^/]*/, '');

/** The hashes of the forgotten pages' texts. */
export function erasedTexts(catalog: Catalog): string[] {
  const hashes =
    "select distinct entry ->> 'erased' as hash from pages where reason = 'forgotten' and listed = 0 order by 1";
  return catalog.all<{ hash: string }>(hashes).flatMap(({ hash }) => hashesIn(hash));
}

/**
 * Of several copies, dedup keeps the first. Among the pages that one run first stored, this puts first a page that is
 * named canonical, and last one that names another; then a page whose declared language is its real one. Runs keep their
 * order, so what a later run finds or says displaces nothing.
 */
function rankOf(catalog: Catalog, page: PageEntry, remarks: Remarks, hasNames: boolean): number {
  const { canonical, misdeclaresLanguage } = remarks;
  const { url, first_run = 0, depth } = page;
  // On a mirror, or under the other scheme, every page names another URL. Only some name another page.
  const isAlias = typeof canonical === 'string' && pathAndQuery(canonical) !== pathAndQuery(url);
  const isNamed = (): unknown =>
    hasNames &&
    catalog.get("select 1 from pages where names = ? and coalesce(entry ->> 'first_run', 0) = ?", url, first_run);
  const standing = isAlias ? STANDING.alias : canonical === true || isNamed() ? STANDING.canonical : STANDING.silent;
  return (first_run * STANDINGS + standing + Number(misdeclaresLanguage ?? false)) * DEPTHS + depth;
}

function overlayOf(page: PageEntry, { optOuts: own = [], scores }: Remarks, measures: string | null): Overlay {
  const optOuts = page.opt_outs ? unionOf(own, page.opt_outs) : own;
  return {
    ...(page.requested_url && page.requested_url !== page.url && { requested_url: page.requested_url }),
    ...(optOuts.length > own.length && { opt_outs: optOuts }),
    ...(scores && { scores: JSON.stringify(scores) }),
    ...(measures && { measures }),
  };
}

/** The change log stores these, so with another formula every such document would be announced again. */
function digestWith(own: string, overlay: Overlay, tokens: number | null): string {
  const halves = (digest: string): number[] =>
    [digest.slice(0, 8), digest.slice(8)].map((hex) => Number.parseInt(hex, 16));
  const overlaid = Object.keys(overlay).length > 0 ? sha256(JSON.stringify([halves(own), overlay])).slice(0, 16) : own;
  return tokens === null ? overlaid : sha256(`${halves(overlaid)} ${tokens}`).slice(0, 16);
}

function failureOf(
  { options }: Run,
  page: PageEntry,
  current: Current | undefined,
  remarks: Remarks,
  erased: Set<string>,
): Failure | undefined {
  if (!isCurrent(page)) return page as Failure;
  if (!current) return { reason: 'unreadable', detail: `its record is missing from raw segment ${page.segment}` };
  if (remarks.failure?.reason === 'excluded') return remarks.failure;
  if (erased.has(current.content_hash) || erased.has(remarks.unstripped ?? ''))
    return { reason: 'forgotten', detail: 'the same text as a forgotten page' };
  if (remarks.failure || !options.purpose) return remarks.failure;
  // This is no filter of the list, as a site's opt-outs change without any change to its stored pages.
  const refusals = forbids(unionOf(remarks.optOuts ?? [], page.opt_outs ?? []), options.purpose);
  return refusals.length > 0 ? { reason: 'opt-out', detail: refusals.join(', ') } : undefined;
}

/** All by which the funnel, the notices, the card and the report tell pages apart. */
function kindOf(page: PageEntry, remarks: Remarks, failure: Failure | undefined): string {
  const { url, status, reason, source, barred, opt_outs, http_status, host_down_since } = page;
  const cause = source || reason === 'redirect' ? null : (http_status ?? page.detail);
  const filter =
    failure?.reason === 'filtered' ? failure.detail.split(':', 1)[0] : failure?.reason === 'opt-out' && failure.detail;
  const { needsJavaScript, hasUnreadPages, pluginCalls, shortfall } = remarks;
  return JSON.stringify([
    [hostOf(url), status, reason, cause, Boolean(source), barred, opt_outs, host_down_since, isCurrent(page)],
    [filter, needsJavaScript, hasUnreadPages, pluginCalls && [pluginCalls, page.segment], isUnreadImage(page)],
    shortfall?.cause,
  ]);
}

const NO_CANDIDATE = {
  cited: null,
  compared: null,
  rank: null,
  names: null,
  overlay: null,
  source: null,
  split: null,
  digest: null,
  chunks_digest: null,
  opt_outs_unknown: null,
};

function candidate(
  catalog: Catalog,
  page: PageEntry,
  current: Current,
  remarks: Remarks,
  source: string,
  { withMeasures, hasNames }: Record<'withMeasures' | 'hasNames', boolean>,
): Pick<PageRow, keyof typeof NO_CANDIDATE> {
  const { cited, compared, tokens, chunks, coverage } = current;
  const overlay = overlayOf(page, remarks, withMeasures ? current.measures : null);
  // The coverage is no part of the digest. In the overlay, it still has a shard written again when it alone changes.
  const others =
    remarks.carried && (remarks.scores || withMeasures) ? { ...remarks.carried, ...remarks.scores } : remarks.scores;
  const scores = scoresOf(coverage ?? undefined, others) ?? undefined;
  return {
    cited,
    compared,
    rank: rankOf(catalog, page, remarks, hasNames),
    names: typeof remarks.canonical === 'string' ? remarks.canonical : null,
    overlay: JSON.stringify({ ...overlay, scores, token_count: tokens ?? undefined, source }),
    source,
    split: null,
    digest: digestWith(current.digest, overlay, tokens),
    chunks_digest: chunks && sha256(chunks + source).slice(0, 16),
    opt_outs_unknown: Number(Boolean(page.source) && !page.opt_outs && !remarks.optOuts),
  };
}

/** Gives each page its row, or takes it out if it is no longer listed. */
export function decidePages(run: CatalogRun, pages: Listed[]): void {
  const { catalog } = run;
  if (pages.length === 0) return;
  const erased = new Set(catalog.setting<string[]>('erased'));
  const kinds = new Map<string, number>();
  const examine = examinerOf(run.options);
  const hasNames = catalog.get('select 1 from pages where names is not null') !== undefined;
  const conditions = { withMeasures: exportsMeasures(run.options), hasNames };

  const decide = (listed: Listed): PageRow => {
    const page = entryOf(listed);
    const current = isCurrent(page) ? catalog.get<Current>(CURRENT, page.url, page.record) : undefined;
    const blocked = blockedPage(run, page);
    const own: Remarks = blocked ? {} : JSON.parse(current?.remarks ?? '{}');
    // An excluded page may or may not have been extracted, so nothing else about it counts.
    const remarks = own.failure?.reason === 'excluded' ? { failure: own.failure } : own;
    const failure =
      blocked ?? failureOf(run, page, current, remarks, erased) ?? (current && examine(page, current, remarks));
    const source = sourceOf(run.config, page);
    const kind = kindOf(page, remarks, failure) + source;
    const asCandidate =
      current && !failure ? candidate(catalog, page, current, remarks, source, conditions) : NO_CANDIDATE;
    if (!kinds.has(kind)) kinds.set(kind, Number.parseInt(sha256(kind).slice(0, 13), 16));
    return {
      url: page.url,
      entry: listed.entry as string,
      run: listed.run,
      attempted_at: listed.attempted_at,
      listed: page.erased ? 0 : 1 + (page.first_run ?? RUNS) * DEPTHS + page.depth,
      lot: crc32(page.url),
      kind: kinds.get(kind) as number,
      current: current?.id ?? null,
      failure: failure?.reason ?? null,
      failure_detail: failure?.detail ? withoutCredentials(failure.detail) : null,
      ...asCandidate,
    };
  };

  // A page's rank depends on the pages that name it, before and after this change.
  const urls = JSON.stringify(pages.map(({ url }) => url));
  const named = 'select url, names, rank from json_each(?) cross join pages on url = value where names is not null';
  const before = new Map(hasNames ? catalog.all<PageRow>(named, urls).map((row) => [row.url, row]) : []);
  const rows = pages.filter(({ entry }) => entry !== null).map(decide);
  const after = new Map(rows.filter(({ names }) => names !== null).map((row) => [row.url, row]));
  for (const url of new Set([...before.keys(), ...after.keys()])) {
    const [old, now] = [before.get(url), after.get(url)];
    if (old?.names === now?.names && old?.rank === now?.rank) continue;
    for (const target of [old?.names, now?.names])
      if (target) catalog.run('insert or ignore into undecided values (?)', target);
  }

  const columns = Object.keys(rows[0] ?? {}).slice(1);
  const proposed = columns.map((column) => `excluded.${column}`);
  catalog.insert('pages', rows, `on conflict (url) do update set (${columns}) = (${proposed})`);
  for (const { url, entry } of pages) if (entry === null) catalog.run('delete from pages where url = ?', url);
}
