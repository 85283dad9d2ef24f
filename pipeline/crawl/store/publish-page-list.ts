import { sql } from 'kysely';
import { writeAtomic } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import type { PageEntry } from '../../corpus/records/page-list.ts';
import type { Sites } from '../../options/sites.ts';
import { standingOf } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';

// biome-ignore format: one list
const PUBLISHED = [
  'url', 'status', 'reason', 'detail', 'barred', 'segment', 'record', 'first_run', 'first_depth', 'depth', 'requested',
  'opt_outs', 'erased', 'seed', 'source', 'target', 'landed', 'listing', 'attempted_at', 'prior',
] as const;

function entryOf(row: Pick<PageRow, (typeof PUBLISHED)[number]>, sites: Sites<'depth'>): PageEntry {
  // Until a run completes, it may yet turn out to be a mass delete, so the versions that it replaced still stand.
  const page: typeof row =
    row.prior === null ? row : { ...row, ...JSON.parse(row.prior), status: 'fetched', reason: null, detail: null };
  const { status, reason, detail } = standingOf(page, sites);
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
    barred: page.barred ?? undefined,
    source: page.source ?? undefined,
    target: page.target ?? undefined,
    landed: page.landed ?? undefined,
    listing: page.listing ? 1 : undefined,
    attempted_at: page.attempted_at ?? undefined,
  };
}

/** Writes `raw/pages.jsonl.gz`, in dedup's order but for the pages whose text was erased, which go first. */
export function publishPageList(layout: Layout, state: State, sites: Sites<'depth'>): Promise<void> {
  const pages = state.db
    .selectFrom('pages')
    .select(PUBLISHED)
    .orderBy(sql`case when erased is null then 1 else 0 end`)
    .orderBy(sql`first_run nulls last`)
    .orderBy(sql`coalesce(first_depth, depth)`)
    .orderBy(sql`length(url)`)
    .orderBy('url');
  return writeAtomic(layout.pages, async (output) => {
    for await (const page of pages.stream(2048)) output.line(JSON.stringify(entryOf(page, sites)));
  });
}
