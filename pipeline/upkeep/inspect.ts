import { existsSync } from 'node:fs';
import { Catalog } from '../catalog/catalog.ts';
import { isExported } from '../catalog/log.ts';
import { remarksOf } from '../catalog/pages.ts';
import { requireConfig, requireDatabase } from '../corpus/config.ts';
import { isNoDatabase } from '../corpus/errors.ts';
import { type Layout, layoutOf } from '../corpus/files/layout.ts';
import { jsonLine, readLines } from '../corpus/files/lines.ts';
import type { Shortfall } from '../corpus/records/coverage.ts';
import { findInExportedFiles } from '../corpus/records/exported.ts';
import { idsIn } from '../corpus/records/ids.ts';
import { type Manifest, readManifest } from '../corpus/records/manifest.ts';
import { type Drop, PAGE_STATUSES, type PageStatus, type Reason } from '../corpus/records/reasons.ts';
import { jsonWithoutCredentials } from '../corpus/records/redact.ts';
import { type Clock, systemClock } from '../corpus/run/clock.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { nearSpellings, withoutPunctuation } from '../corpus/urls/near-spellings.ts';
import { byRank } from '../corpus/urls/renaming.ts';
import { standingOf, statusOf } from '../crawl/state/lifecycle.ts';
import { restoreState } from '../crawl/state/restore.ts';
import type { AttemptRow, PageRow } from '../crawl/state/schema.ts';
import { openSqliteState } from '../crawl/state/sqlite.ts';
import type { State } from '../crawl/state/state.ts';
import { selectFor } from '../options/select-for.ts';
import { storedSettings } from '../options/settings.ts';
import { Sites } from '../options/sites.ts';
import { type Health, healthOf } from './health.ts';
import { describeContainer } from './members.ts';
import { spellingsOf } from './names.ts';

export interface Status extends Health {
  corpus: string;
  /** Runs that have completed. */
  runs: number;
  pages: Record<PageStatus, number>;
  queued: number;
  hosts: number;
  attempts: number;
  /** Links to URLs outside the scope, which are counted and not listed. */
  offsite_links: number;
  /** As of the last export. */
  export: Manifest['counts'] | null;
}

export interface PageHistory extends Pick<Drop, 'url' | 'detail' | 'duplicate_of' | 'similarity'> {
  /** Null if the corpus has never met the URL. */
  status: PageStatus | null;
  reason: Reason | null;
  exported: boolean;
  /** Why it is flagged `partial`, if it is. `select` is a value for `--select`. */
  partial: Shortfall | null;
  id: string;
  depth: number | null;
  linked_from: string | null;
  attempts: (Omit<AttemptRow, 'url' | 'at'> & { at: string })[];
}

async function openStored(layout: Layout, database: string | null): Promise<State | null> {
  const config = requireConfig(layout);
  if (existsSync(layout.state)) return openSqliteState(layout.state, 'read');
  if (config.cluster === undefined) return null;
  requireDatabase(layout, config, database);
  return (await import('../engine/cluster/home.ts')).openForReading(database as string, layout, config.cluster);
}

/** A state may have been created and never filled: by a replay in a cluster, or by a run that was killed. */
async function isFilled(state: State): Promise<boolean> {
  try {
    return (await state.db.introspection.getTables()).length > 0 && (await state.meta('run')) !== undefined;
  } catch (error) {
    if (isNoDatabase(error)) return false;
    throw error;
  }
}

/** Takes no lock and writes nothing, so it works beside a run. A corpus that is only `raw/` is read into memory. */
async function openState(layout: Layout, database: string | null): Promise<State> {
  const stored = await openStored(layout, database);
  if (stored && (await isFilled(stored))) return stored;
  await stored?.close();
  const state = await openSqliteState(':memory:', 'write');
  await restoreState(layout, state);
  return state;
}

async function reading<T>(layout: Layout, database: string | null, work: (state: State) => Promise<T>): Promise<T> {
  const state = await openState(layout, database);
  return work(state).finally(() => state.close());
}

export function status(corpus: string, database: string | null = null, clock: Clock = systemClock): Promise<Status> {
  const layout = layoutOf(corpus);
  return reading(layout, database, async (state) => {
    const groups = await state.db
      .selectFrom('pages')
      .select(({ fn }) => [
        'status',
        'barred',
        fn.countAll().as('count'),
        fn.count('queued').as('queued'),
        fn.sum('offsite').as('offsite'),
      ])
      .groupBy(['status', 'barred'])
      .execute();
    const { hosts } = await state.db
      .selectFrom('pages')
      .select(({ fn }) => fn.count('host').distinct().as('hosts'))
      .executeTakeFirstOrThrow();
    const pages = Object.fromEntries(PAGE_STATUSES.map((name) => [name, 0])) as Status['pages'];
    for (const group of groups) pages[statusOf(group)] += Number(group.count);
    const total = (column: 'queued' | 'offsite'): number =>
      groups.reduce((sum, group) => sum + Number(group[column]), 0);
    return {
      corpus: layout.root,
      runs: (await state.runNumber()) - 1,
      pages,
      queued: total('queued'),
      hosts: Number(hosts),
      attempts: Number((await state.meta('attempts')) ?? 0),
      offsite_links: total('offsite'),
      ...(await healthOf(state, clock.now())),
      export: readManifest(layout)?.counts ?? null,
    };
  });
}

async function findDrop(layout: Layout, url: string): Promise<Drop | null> {
  const start = Buffer.from(`{"url":${jsonLine(url)},`);
  for await (const lines of existsSync(layout.dropped) ? readLines(layout.dropped) : []) {
    const line = lines.find((candidate) => start.equals(candidate.subarray(0, start.length)));
    if (line) return JSON.parse(line.toString());
  }
  return null;
}

/** Formats 1 and 2 know a page by its address, with credentials. Of several, this gives the one that was stored first. */
async function underCredentials(state: State, urls: string[]): Promise<PageRow | undefined> {
  const found: PageRow[] = [];
  for await (const pages of state.scanPages((eb) => eb('url', 'like', '%=%').or('url', 'like', '%@%')))
    found.push(...pages.filter(({ url }) => urls.includes(publishedUrl(url))));
  return found.sort(byRank)[0];
}

/** It only reads, so it works beside a run. A corpus of an earlier format, or a backup, may have no catalog. */
async function inCatalog(layout: Layout, url: string): Promise<Pick<PageHistory, 'exported' | 'partial'>> {
  const catalog = Catalog.snapshot(layout);
  try {
    if (!catalog) return { exported: (await findInExportedFiles(layout, new Set([url]))).has(url), partial: null };
    const current = catalog.value<number>('select current from pages where url = ?', url) ?? null;
    const { shortfall = null } = remarksOf(catalog, current);
    const partial =
      shortfall?.cause === 'extraction' ? { ...shortfall, select: selectFor(shortfall.select, url) } : shortfall;
    return { exported: isExported(catalog, url), partial };
  } finally {
    catalog?.close();
  }
}

/** One page's history, and its fate in the last export. */
export function why(corpus: string, typed: string, database: string | null = null): Promise<PageHistory> {
  const layout = layoutOf(corpus);
  const config = requireConfig(layout);
  const sites = new Sites(storedSettings(config));
  return reading(layout, database, async (state) => {
    // A route's `id` may only name a heading.
    const meant = [typed, withoutPunctuation(typed), typed.replace(/(#[/!][^?]*)\?id=[^&]*$/, '$1')].flatMap((text) =>
      spellingsOf(layout, text),
    );
    const spellings = [...meant, ...meant.flatMap(nearSpellings)];
    const pages = await state.get('pages', spellings);
    const known = spellings.map((spelling) => pages.get(spelling)).find(Boolean);
    const isMigrated = Math.min(config.format, Number((await state.meta('format')) ?? 1)) >= 3;
    const page =
      isMigrated || known?.record ? known : ((await underCredentials(state, known ? [known.url] : spellings)) ?? known);
    const url = page?.url ?? publishedUrl(typed);
    // The files are migrated before the state.
    const listed = config.format >= 3 ? publishedUrl(url) : url;
    const detail = page ? null : await describeContainer(state, meant);
    const standing = page ? standingOf(page, sites) : { status: null, reason: null, detail };
    const drop = page?.record && !page.barred ? await findDrop(layout, listed) : null;
    const attempts = await state.attemptsOf(url);
    const history: PageHistory = {
      url,
      ...standing,
      duplicate_of: null,
      similarity: null,
      ...drop,
      ...(await inCatalog(layout, listed)),
      id: idsIn(layout)(listed),
      depth: page?.depth ?? null,
      linked_from: page?.via ?? null,
      attempts: attempts.map(({ url: _url, number: _number, at, ...attempt }) => ({
        at: new Date(at).toISOString(),
        ...attempt,
      })),
    };
    return { ...JSON.parse(jsonWithoutCredentials(JSON.stringify(history))), url: publishedUrl(url) };
  });
}
