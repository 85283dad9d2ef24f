import type { Catalog } from '../catalog/catalog.ts';
import { hostOf } from '../catalog/facets.ts';
import { fateAt, remarksOf, versionIn } from '../catalog/pages.ts';
import { forbids } from '../corpus/records/opt-outs.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { type FetchSettings, fetchSettingsSince } from '../crawl/complete.ts';
import type { CorpusRun } from '../crawl/context.ts';
import { type Destination, destinationsOf } from '../crawl/recrawl/redirects.ts';
import { priorVersion } from '../crawl/state/lifecycle.ts';
import type { Doubt, PageRow } from '../crawl/state/schema.ts';
import type { PageFilter, State } from '../crawl/state/state.ts';
import { renderingDiffers } from '../options/rendering.ts';

/** A page that answered otherwise than before. For a redirect, `after` and `drop` are those of the page it leads to. */
export interface ChangedPage {
  url: string;
  host: string;
  /** Versions, or -1 for none. */
  before: number;
  after: number;
  /** It is in the export, and would stay there under today's options, had it answered as before. */
  isAtStake: boolean;
  redirects: boolean;
  /** Where its redirects end, or else its own URL. */
  destination: string;
  /** It failed at a wall, and so has kept its version. */
  isWalled: boolean;
  /** Why the export would not have it. */
  drop: Failure | null;
  /** It comes from the web, and not from disk. */
  isFetched: boolean;
  /** See `PageRow.unfinished`. */
  isUnfinished: boolean;
  needsJavaScript: boolean;
  /** It is an entry point that has begun to redirect to another host, for the time being. */
  startsDetour: boolean;
  /** It redirects to a page that this run was the first to store. */
  leadsToNewPage: boolean;
  /** An earlier run has lost it, or has doubted its answer. */
  wasLost: boolean;
  /** The version that was lost then, or -1. */
  lost: number;
  /** It had vanished, and has a text again. Then `before` is the version that was lost, and it is at stake. */
  returns: boolean;
  doubt: Doubt | null;
  /** The last run that was served the version before. */
  servedRun: number | null;
}

/** What the stages made of the proposed page list. */
export interface Trial {
  run: CorpusRun;
  state: State;
  isExported(url: string): boolean;
}

/** Tells the pages that answered otherwise because the user now asks otherwise. */
function changedByOptions([last, now]: [FetchSettings, FetchSettings]): (page: PageRow) => boolean {
  const differs = renderingDiffers(last.render, now.render);
  return ({ url, reason, record }) =>
    (reason === 'too-large' && last.maxBytes !== now.maxBytes) ||
    (reason === 'robots' && last.userAgent !== now.userAgent) ||
    ((record !== null || reason === 'unrendered') && differs(url));
}

function failureAt({ url, page }: Destination): Failure | null {
  if (page?.record) return null;
  return { reason: page?.reason ?? 'not-reached', detail: page?.detail ?? `${url} was not fetched` };
}

/** Whether a version passes today's filters. */
function qualifies({ run }: Trial, version: number, { opt_outs }: PageRow): boolean {
  if (version < 0) return false;
  const { failure, optOuts = [] } = remarksOf(run.catalog, version);
  const { purpose } = run.options;
  return !failure && !(purpose && forbids([...optOuts, ...JSON.parse(opt_outs ?? '[]')], purpose).length > 0);
}

/** Why the filters or dedup dropped a page. An opt-out is no loss to be judged: it always holds. */
function dropAt(catalog: Catalog, url: string): Failure | null {
  const drop = fateAt(catalog, url)?.drop;
  if (!drop || drop.reason === 'opt-out' || drop.reason === 'forgotten') return null;
  return { reason: drop.reason, detail: drop.detail ?? drop.reason };
}

export async function changedPages(trial: Trial, filter: PageFilter): Promise<ChangedPage[]> {
  const { run, state } = trial;
  const { catalog } = run;
  const isByOptions = changedByOptions(await fetchSettingsSince(run, state));

  const changed: ChangedPage[] = [];

  for await (const rows of state.scanPages((eb) => eb.and([filter(eb), eb('barred', 'is', null)]))) {
    const destinations = await destinationsOf(state, rows);
    for (const row of rows) {
      const isWalled = row.prior === null && row.reason === 'blocked-page';
      if (!isWalled && isByOptions(row)) continue;
      // What a walk passes over leaves, however much it is. Only a config file's `prune` may be a slip.
      if (row.reason === 'ignored' || (row.reason === 'pruned' && run.config.options.prune)) continue;
      const destination = destinations.get(row.url) ?? { url: row.url, page: row };
      const stored = versionIn(catalog, row.url, isWalled ? row.record : priorVersion(row).record);
      const lost = versionIn(catalog, row.url, row.lost_record);
      const returns = stored < 0 && lost >= 0 && row.record !== null;
      const before = returns ? lost : stored;
      const after = isWalled ? -1 : versionIn(catalog, destination.url, destination.page?.record);
      const failure =
        after < 0 && row.reason ? { reason: row.reason, detail: row.detail ?? '' } : failureAt(destination);
      changed.push({
        url: row.url,
        host: row.host,
        before,
        after,
        isAtStake: (returns || trial.isExported(row.url)) && qualifies(trial, before, row),
        lost,
        returns,
        destination: destination.url,
        redirects: row.target !== null,
        isWalled,
        drop: failure ?? dropAt(catalog, destination.url),
        isFetched: row.source === null,
        isUnfinished: row.unfinished === 1,
        needsJavaScript: remarksOf(catalog, after).needsJavaScript ?? false,
        startsDetour: row.detour === 1 && row.target !== null && hostOf(destination.url) !== hostOf(row.url),
        leadsToNewPage: after >= 0 && row.target !== null && destination.page?.first_run === row.run,
        wasLost: row.lost_at !== null,
        doubt: row.doubt,
        servedRun: priorVersion(row).served_run,
      });
    }
  }
  return changed;
}
