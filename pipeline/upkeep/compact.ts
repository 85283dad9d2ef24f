import { rmSync } from 'node:fs';
import { listSegments } from '../corpus/warc/segments.ts';
import { withState } from '../crawl/state/open.ts';
import { publishPageList } from '../crawl/store/publish-page-list.ts';
import { reconcileSegments } from '../crawl/store/reconcile.ts';
import { type SessionRequest, withCorpus } from '../engine/session.ts';
import { filter } from '../filter/index.ts';
import { trialRun } from '../gate/index.ts';
import type { RunResult } from '../library/types.ts';
import { runStages } from '../run.ts';
import { visit } from '../visit/index.ts';
import { mergeSegments } from './merge-segments.ts';
import { removeVersions } from './remove-versions.ts';
import { Retention } from './retention.ts';

export interface CompactResult extends RunResult {
  removed_records: number;
  freed_bytes: number;
  /** How many raw segments were appended to others. */
  merged_segments: number;
}

/** Drops the raw records that no page points to and that neither the export nor an index cites, and all that was derived from them. Then merges small segments. */
export function compact(request: SessionRequest): Promise<CompactResult> {
  return withCorpus(request, { command: 'compact', alone: true }, async (run) => {
    const rawBytes = (): number => listSegments(run.layout).reduce((total, segment) => total + segment.bytes, 0);
    const freed = await withState(run, async (state) => {
      await publishPageList(run.layout, state, run.sites);
      await visit(run);
      // This stops the run if a plug-in fails on the new segments. Once they are merged, it could not be told.
      await filter(await trialRun(run, state)).finally(() => rmSync(run.layout.proposedPages, { force: true }));
      const retention = new Retention(run.catalog);
      await retention.hearState(state);
      const before = rawBytes();
      const removed = await removeVersions(run, retention.needless(null));
      const merged = await mergeSegments(run);
      await reconcileSegments(run.layout, state, run.clock.now());
      await publishPageList(run.layout, state, run.sites);
      return { removed_records: removed, freed_bytes: before - rawBytes(), merged_segments: merged };
    });
    return { ...(await runStages(run)), ...freed };
  });
}
