import { existsSync } from 'node:fs';
import { sql } from 'kysely';
import { writeAtomic } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { type PageEntry, readPageList } from '../../corpus/records/page-list.ts';
import { blankPage, STALE_LINKS } from '../frontier/merge-link.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';

// biome-ignore format: one list
const PUBLISHED = [
  'url', 'status', 'reason', 'detail', 'barred', 'segment', 'record', 'first_run', 'first_depth', 'depth', 'requested',
  'opt_outs', 'erased', 'seed', 'source', 'target', 'landed', 'listing', 'attempted_at', 'prior',
] as const;

const BARS = {
  removed: { reason: 'out-of-scope', detail: 'its seed was removed' },
  'out-of-scope': { reason: 'out-of-scope', detail: 'outside the present --scope' },
  pruned: { reason: 'pruned', detail: 'matches --prune' },
} as const;

type Standing = Pick<PageRow, 'status' | 'reason' | 'detail'>;

/** A page's status and reason as users see them. */
export function standingOf(page: Standing & Pick<PageRow, 'barred' | 'depth'>, maxDepth: number): Standing {
  if (page.barred !== null && page.status !== 'forgotten') return { status: 'rejected', ...BARS[page.barred] };
  if (page.status !== 'pending') return { status: page.status, reason: page.reason, detail: page.detail };
  const detail =
    page.depth > maxDepth ? `at depth ${page.depth}, beyond --depth ${maxDepth}` : 'still queued when the crawl ended';
  return { status: 'pending', reason: 'not-reached', detail };
}

function entryOf(row: Pick<PageRow, (typeof PUBLISHED)[number]>, maxDepth: number): PageEntry {
  // Until a run completes, it may yet turn out to be a bad night, so the versions that it replaced still stand.
  const page: typeof row =
    row.prior === null ? row : { ...row, ...JSON.parse(row.prior), status: 'fetched', reason: null, detail: null };
  const { status, reason, detail } = standingOf(page, maxDepth);
  return {
    url: page.url,
    status,
    reason: reason ?? undefined,
    detail: detail ?? undefined,
    segment: page.segment ?? undefined,
    record: page.record ?? undefined,
    first_run: page.first_run ?? undefined,
    first_depth: page.first_depth ?? undefined,
    depth: page.depth,
    requested_url: page.requested ?? undefined,
    opt_outs: page.opt_outs === null ? undefined : JSON.parse(page.opt_outs),
    erased: page.erased ?? undefined,
    seed: page.seed,
    source: page.source ?? undefined,
    target: page.target ?? undefined,
    landed: page.landed ?? undefined,
    listing: page.listing ? 1 : undefined,
    attempted_at: page.attempted_at ?? undefined,
  };
}

/** Writes `raw/pages.jsonl.gz`, in dedup's order but for the pages whose text was erased, which go first. */
export function publishPageList(layout: Layout, state: State, maxDepth: number): Promise<void> {
  const pages = state.db
    .selectFrom('pages')
    .select(PUBLISHED)
    .orderBy(sql`case when erased is null then 1 else 0 end`)
    .orderBy(sql`coalesce(first_run, ${sql.lit(2 ** 30)})`)
    .orderBy(sql`coalesce(first_depth, depth)`)
    .orderBy(sql`length(url)`)
    .orderBy('url');
  return writeAtomic(layout.pages, async (output) => {
    for await (const page of pages.stream(2048)) output.line(JSON.stringify(entryOf(page, maxDepth)));
  });
}

function rowOf(entry: PageEntry): PageRow {
  const { url, seed, opt_outs, requested_url, ...same } = entry;
  const page: PageRow = { ...blankPage(url, entry.source ? seed : new URL(url).hostname, seed), ...same };
  // The next plan bars it again, if there is still cause.
  if (Object.values(BARS).some((bar) => bar.detail === entry.detail) || page.status === 'pending') {
    Object.assign(page, { status: page.record ? 'fetched' : 'pending', reason: null, detail: null });
  }
  return {
    ...page,
    requested: requested_url ?? null,
    opt_outs: opt_outs ? JSON.stringify(opt_outs) : null,
    run: page.attempted_at === null ? null : (page.first_run ?? 0),
    expanded: !page.source && (page.record || page.target) ? STALE_LINKS : null,
  };
}

/** Rebuilds a lost state database from `raw/`, all but its history of attempts. `complete` joins the transaction. */
export async function restoreState(
  layout: Layout,
  state: State,
  complete?: (transaction: State) => Promise<void>,
): Promise<void> {
  if ((await state.meta('run')) !== undefined) return;
  await state.transaction(async (transaction) => {
    let lastRun = 0;
    for await (const entries of existsSync(layout.pages) ? readPageList(layout) : []) {
      await transaction.put('pages', entries.map(rowOf));
      for (const entry of entries) lastRun = Math.max(lastRun, entry.first_run ?? 0);
    }
    if (lastRun > 0) await complete?.(transaction);
    await transaction.setMeta('run', String(lastRun + 1));
  });
}
