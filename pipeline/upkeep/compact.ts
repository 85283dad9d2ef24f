import { rmSync } from 'node:fs';
import { hexKey, KeyIndex } from '../corpus/files/keys.ts';
import { documentId } from '../corpus/records/document.ts';
import { listSegments } from '../corpus/warc/segments.ts';
import { withState } from '../crawl/state/open.ts';
import type { Version } from '../crawl/state/schema.ts';
import type { PageFilter } from '../crawl/state/state.ts';
import { publishPageList } from '../crawl/store/publish-page-list.ts';
import { reconcileSegments } from '../crawl/store/reconcile.ts';
import { type SessionRequest, withCorpus } from '../engine/session.ts';
import { extract } from '../extract/index.ts';
import { filter, loadVersions } from '../filter/index.ts';
import { JUDGED } from '../filter/judgements.ts';
import { trialRun } from '../gate/index.ts';
import type { RunResult } from '../library/types.ts';
import { runStages } from '../run.ts';
import { mergeSegments } from './merge-segments.ts';
import { removeVersions } from './remove-versions.ts';

export interface CompactResult extends RunResult {
  removed_records: number;
  freed_bytes: number;
  /** How many raw segments were appended to others. */
  merged_segments: number;
}

const wasAttempted: PageFilter = (eb) => eb.or([eb('attempted_at', 'is not', null), eb('record', 'is not', null)]);

/** Drops the raw records that no page points to and the export does not cite, and all that was derived from them. Then merges small segments. */
export function compact(request: SessionRequest): Promise<CompactResult> {
  return withCorpus(request, { command: 'compact', alone: true }, async (run) => {
    const rawBytes = (): number => listSegments(run.layout).reduce((total, segment) => total + segment.bytes, 0);
    const freed = await withState(run, async (state) => {
      await publishPageList(run.layout, state, run.sites);
      await extract(run);
      // This stops the run if a plug-in fails on the new segments. Once they are merged, it could not be told.
      await filter(await trialRun(run, state)).finally(() => rmSync(run.layout.proposedPages, { force: true }));
      const versions = await loadVersions(run);
      const needed = new Uint8Array(versions.count);
      // The records of a URL that was never answered may be all that is left of it, after a state that started over.
      const judged = new KeyIndex(await state.countPages(wasAttempted));
      for await (const pages of state.scanPages(wasAttempted)) {
        for (const { url, status, record, prior } of pages) {
          if (record !== null || status !== 'failed') judged.set(...hexKey(documentId(url)), 0);
          for (const id of [record, prior && (JSON.parse(prior) as Version).record]) {
            const version = id ? versions.find(id) : -1;
            if (version >= 0) needed[version] = needed[versions.cited(version)] = 1;
          }
        }
      }
      const isSuperseded = (version: number): boolean =>
        versions.isRepeat(version) || (needed[version] === 0 && judged.get(...versions.key(version, JUDGED.id)) >= 0);
      const before = rawBytes();
      const removed = await removeVersions(run, versions, isSuperseded);
      const merged = await mergeSegments(run);
      await reconcileSegments(run.layout, state, run.clock.now());
      await publishPageList(run.layout, state, run.sites);
      return { removed_records: removed, freed_bytes: before - rawBytes(), merged_segments: merged };
    });
    return { ...(await runStages(run)), ...freed };
  });
}
