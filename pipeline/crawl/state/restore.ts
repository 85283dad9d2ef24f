import { existsSync } from 'node:fs';
import type { Layout } from '../../corpus/files/layout.ts';
import { type PageEntry, readPageList } from '../../corpus/records/page-list.ts';
import { listSegments, readSegment } from '../../corpus/warc/segments.ts';
import { scanHtml } from '../../web/answer/html-scan.ts';
import { bodyHash, fingerprintsOf } from '../store/version-hashes.ts';
import { blankPage, standingFrom } from './lifecycle.ts';
import type { PageRow, Version } from './schema.ts';
import type { State } from './state.ts';

/** The page list does not say which run last asked for a page. Runs count from 1, so this one is before them all. */
const AN_EARLIER_RUN = 0;

function rowOf(entry: PageEntry): PageRow {
  const { url, seed, opt_outs, requested_url, ...same } = entry;
  const page: PageRow = { ...blankPage(url, entry.source ? seed : new URL(url).hostname, seed), ...same };
  const hasLinks = page.source === null && (page.record !== null || page.target !== null);
  return {
    ...page,
    ...standingFrom(page, page.record !== null),
    ...(hasLinks && { links_depth: page.depth, links_stale: 1 }),
    requested: requested_url ?? null,
    opt_outs: opt_outs ? JSON.stringify(opt_outs) : null,
    run: page.attempted_at === null ? null : (page.first_run ?? AN_EARLIER_RUN),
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

/**
 * Reads each current record's validators and hashes back from `raw/`. Without them, the night after a lost
 * database would download and store every page again, and could not tell a mass delete from an ordinary night.
 */
export async function restoreVersions(layout: Layout, state: State): Promise<void> {
  for (const { id } of listSegments(layout)) {
    const versions = new Map<
      string,
      Omit<Version, 'segment' | 'record'> & { ofBody: ReturnType<typeof fingerprintsOf> }
    >();
    const urls = new Set<string>();
    for await (const raw of readSegment(layout, id)) {
      const hash = bodyHash(raw);
      urls.add(raw.url);
      versions.set(raw.recordId, {
        body_hash: hash,
        etag: raw.headers.etag ?? null,
        last_modified: raw.headers['last-modified'] ?? null,
        ...fingerprintsOf(hash, raw.kind === 'html' ? scanHtml(raw) : null),
        ofBody: fingerprintsOf(hash, null),
      });
    }
    const pages = [...(await state.get('pages', urls)).values()].flatMap((page) => {
      const found = versions.get(page.record ?? '');
      if (!found) return [];
      const { ofBody, ...version } = found;
      // Ingested pages are not scanned.
      return { ...page, ...version, ...(page.source !== null && ofBody) };
    });
    await state.put('pages', pages);
  }
}
