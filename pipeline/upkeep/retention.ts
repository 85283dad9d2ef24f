// Which stored versions a compaction keeps.

import type { Catalog } from '../catalog/catalog.ts';
import type { Remarks, VersionRow } from '../catalog/schema.ts';
import { readJsonLines } from '../corpus/files/lines.ts';
import type { Change } from '../corpus/records/document.ts';
import type { Reason } from '../corpus/records/reasons.ts';
import { priorVersion, wasReplaced } from '../crawl/state/lifecycle.ts';
import type { PageFilter, State } from '../crawl/state/state.ts';
import { Feed } from '../export/changes/feed.ts';

/** An empty Document with one of these reasons says nothing of what its record holds. */
const UNREAD: readonly (Reason | undefined)[] = ['unreadable', 'timeout', 'too-large'];

const wasAttempted: PageFilter = (eb) => eb.or([eb('attempted_at', 'is not', null), eb('record', 'is not', null)]);

/**
 * Why a record or a URL is listed in the table `held`.
 * - `current`: it is a page's current version, or the one that an unfinished run has replaced.
 * - `announced`: an upsert in a change file cites it.
 * - `answered`: the URL has had an answer.
 */
type Hold = 'current' | 'announced' | 'answered';

interface Stored extends Pick<VersionRow, 'id' | 'url' | 'record' | 'digest' | 'remarks' | 'retries'> {
  is_current: number;
  is_announced: number;
  is_answered: number;
  /** An index holds it. That need not be the cited one, as a Document that comes back is not announced again. */
  is_standing: number;
}

const isHeld = (why: Hold, column: string): string =>
  `exists (select 1 from held where why = '${why}' and key = ${column})`;
const STORED = `select id, url, record, digest, remarks, retries, ${isHeld('current', 'record')} as is_current,
  ${isHeld('announced', 'record')} as is_announced, ${isHeld('answered', 'url')} as is_answered,
  exists (select 1 from documents_log as log where log.url = versions.url and log.record = versions.record) as is_standing
  from versions order by url, id`;

function mayDiffer(version: Stored, before: Stored | undefined): boolean {
  const { failure, hasUnreadPages = false, skipped = false }: Remarks = JSON.parse(version.remarks ?? '{}');
  return version.digest !== before?.digest || hasUnreadPages || skipped || UNREAD.includes(failure?.reason);
}

/** Of one page's versions, oldest first, the positions of those that stay. `history` is as for `needless`. */
function keptOf(versions: Stored[], history: number | null): Set<number> {
  const positions = [...versions.keys()];
  // The records of a URL that was never answered may be all that is left of it, after a state that started over. And
  // where an older text stands in for a version, what that holds is not known yet.
  if (history === null ? !versions[0].is_answered : versions.some(({ retries }) => retries === 1))
    return new Set(positions);

  const citedFor = (at: number): number =>
    versions.findLastIndex(({ digest }, other) => other < at && digest !== versions[at].digest) + 1;
  const current = positions.filter((at) => versions[at].is_current);
  const cited = current.map(citedFor);
  const kept = new Set([...current, ...cited]);
  if (history !== null) {
    // The newest need not be the current one: the gate may have withheld it.
    kept.add(versions.length - 1);
    const superseded = positions.filter((at) => !kept.has(at) && mayDiffer(versions[at], versions[at - 1]));
    for (const at of superseded.reverse().slice(0, history)) kept.add(at);
  }
  for (const [at, { is_announced, is_standing, digest }] of versions.entries()) {
    // A Document that no kept version has is about to be replaced or deleted.
    if (is_announced || (is_standing && [...kept].some((other) => versions[other].digest === digest))) kept.add(at);
  }
  // If an older version like the cited one stays, so must a different one between the two, or the citation would move.
  for (const at of cited) {
    const older = versions.findLast((_, other) => other < at && kept.has(other));
    if (older?.digest === versions[at].digest) kept.add(at - 1);
  }
  return kept;
}

export class Retention {
  readonly #catalog: Catalog;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    catalog.exec(
      'drop table if exists temp.held; create temp table held (why, key, primary key (why, key)) without rowid',
    );
  }

  async hearState(state: State): Promise<void> {
    for await (const pages of state.scanPages((eb) => eb.or([wasAttempted(eb), wasReplaced(eb)]))) {
      this.#hold(
        'current',
        pages.flatMap((page) => [page.record, page.prior && priorVersion(page).record]),
      );
      this.#hold(
        'answered',
        pages.map(({ url, status, record }) => (record !== null || status !== 'failed' ? url : null)),
      );
    }
  }

  async hearChangeFiles(): Promise<void> {
    for (const path of new Feed(this.#catalog.layout, 'documents').paths())
      for await (const changes of readJsonLines<Change>(path))
        this.#hold(
          'announced',
          changes.map((change) => (change.op === 'upsert' ? change.warc_record_id : null)),
        );
  }

  /**
   * The versions that can go. Each page keeps its last `history` superseded ones whose Document differed from the one
   * before. With null it keeps none, and not even its newest unless that is needed.
   */
  needless(history: number | null): number[] {
    const needless: number[] = [];
    let page: Stored[] = [];
    const settle = (): void => {
      const kept = page.length > 0 ? keptOf(page, history) : new Set();
      for (const [at, { id }] of page.entries()) if (!kept.has(at)) needless.push(id);
      page = [];
    };
    for (const version of this.#catalog.each<Stored>(STORED)) {
      if (version.url !== page[0]?.url) settle();
      // After a `compact` that was killed, an earlier segment may have the same record.
      if (page.some(({ record }) => record === version.record)) needless.push(version.id);
      else page.push(version);
    }
    settle();
    return needless;
  }

  #hold(why: Hold, keys: (string | null)[]): void {
    this.#catalog.run(
      'insert or ignore into held select ?, value from json_each(?) where value is not null',
      why,
      JSON.stringify(keys),
    );
  }
}
