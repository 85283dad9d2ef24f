import { listSegments } from '../corpus/segments.ts';
import { publishPages } from '../crawl/handover.ts';
import { withState } from '../crawl/open-state.ts';
import type { Version } from '../crawl/outcome.ts';
import { extract } from '../extract/index.ts';
import { loadVersions } from '../filter/index.ts';
import { type RunResult, runStages } from '../run.ts';
import { type SessionRequest, withCorpus } from '../session.ts';
import { removeVersions } from './thin.ts';

export interface CompactResult extends RunResult {
  removed_records: number;
  freed_bytes: number;
}

/** Drops the raw records that no page points to and the export does not cite, and all that was derived from them. */
export function compact(request: SessionRequest): Promise<CompactResult> {
  return withCorpus(request, { command: 'compact' }, async (run) => {
    const rawBytes = (): number => listSegments(run.layout).reduce((total, segment) => total + segment.bytes, 0);
    const freed = await withState(run.layout, async (state) => {
      await publishPages(run.layout, state, run.options.depth);
      await extract(run);
      const versions = await loadVersions(run);
      const needed = new Uint8Array(versions.count);
      for await (const pages of state.scanPages((eb) =>
        eb.or([eb('record', 'is not', null), eb('prior', 'is not', null)]),
      )) {
        for (const record of pages.flatMap(({ record, prior }) => [
          record,
          prior && (JSON.parse(prior) as Version).record,
        ])) {
          const version = record ? versions.find(record) : -1;
          if (version >= 0) needed[version] = needed[versions.cited(version)] = 1;
        }
      }
      const before = rawBytes();
      const removed = await removeVersions(run, versions, (version) => needed[version] === 0);
      return { removed_records: removed, freed_bytes: before - rawBytes() };
    });
    return { ...(await runStages(run)), ...freed };
  });
}
