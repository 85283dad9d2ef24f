// Learns the lines that too many documents share, and sees to it that an exported document holds each.
// Only the lines of the pages that have changed since the last commit are looked at.

import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Catalog, CatalogRun } from '../../catalog/catalog.ts';
import { counted } from '../../corpus/counted.ts';
import { segmentOf } from '../../corpus/records/parts.ts';
import { numbersIn, SLICES, sliceOf, versionsByKey } from './line-index.ts';
import { areAlike, unpacked } from './sketch.ts';
import { ALL_DUE, type Learnt, storeLearnt } from './stored.ts';

/** With more changed lines than this, it takes less memory to look at all. */
const MOST_DUE = 2 ** 20;
/** A line may itself be why its holder is dropped. */
const MOST_TRIES = 3;

/** A version with a line. Only a page's current one can be a candidate or be exported. */
interface Sharer {
  sketch: string;
  words: Uint32Array;
  url: string;
  /** Null for a page that bridges two splits. */
  rank: number | null;
  isCurrent: number;
  isCandidate: number;
  isExported: number;
  isBlocked: number;
}

/** A replay learns before it knows which pages bridge two splits, so those count as candidates every night. */
const SHARER = `select sketch, versions.url, rank, current is not null as isCurrent,
    compared is not null or failure is 'bridges-splits' as isCandidate, compared is not null and reason is null as isExported,
    (select failure from pages where url = versions.url) is 'blocked-domain' as isBlocked
  from line_versions cross join versions on id = version left join pages on pages.url = versions.url and current = version
  where version = ?`;

const LAST = Number.MAX_SAFE_INTEGER;

/** In dedup's order. */
const isBefore = (a: Sharer, b: Sharer): boolean =>
  ((a.rank ?? LAST) - (b.rank ?? LAST) || a.url.length - b.url.length || (a.url < b.url ? -1 : 1)) < 0;

/** One line, with the stored versions that have it. */
interface Line {
  key: number;
  versions: number[];
  learnt: Learnt | undefined;
  sharerAt(version: number): Sharer;
}

function firstOf({ versions, sharerAt }: Line, matches: (sharer: Sharer) => unknown): Sharer | undefined {
  let first: Sharer | undefined;
  for (const version of versions) {
    const sharer = sharerAt(version);
    if (matches(sharer) && (!first || isBefore(sharer, first))) first = sharer;
  }
  return first;
}

/** For each slice, the keys of the changed pages' versions. Null stands for all keys. */
function dueKeys(catalog: Catalog): Set<number>[] | null {
  if (catalog.setting(ALL_DUE)) return null;
  const slices = Array.from({ length: SLICES }, () => new Set<number>());
  const changed = 'select keys from unlogged cross join versions using (url) cross join line_versions on version = id';
  let count = 0;
  for (const row of catalog.each<{ keys: Uint8Array }>(changed)) {
    const keys = numbersIn(row.keys);
    count += keys.length;
    if (count > MOST_DUE) return null;
    for (const key of keys) slices[sliceOf(key)].add(key);
  }
  return slices;
}

/**
 * Stores what `decide` makes of each due line that is learnt, or else of each that is not and has enough versions. Null
 * takes a line off the list. Says whether a part is to be cut again.
 */
async function revise(
  run: CatalogRun,
  which: 'learnt' | 'new',
  decide: (line: Line) => Learnt | null | undefined,
): Promise<boolean> {
  const { catalog, options } = run;
  const due = dueKeys(catalog);
  if (due?.every(({ size }) => size === 0)) return false;
  const sharers = new LRUCache<number, Sharer>({
    max: 2 ** 14,
    memoMethod(version) {
      const row = catalog.get(SHARER, version) as Sharer;
      return Object.assign(row, { words: unpacked(row.sketch) });
    },
  });
  const sharerAt = (version: number): Sharer => sharers.memo(version);
  const stale = new Set<number>();

  const store = ({ key, versions, learnt }: Line, next: Learnt | null): void => {
    if (next) catalog.insert('learnt_lines', [next]);
    else catalog.run('delete from learnt_lines where key = ?', key);
    catalog.run('insert into revised values (?)', key);
    if (learnt && learnt.holder === next?.holder) return;
    const holders = [learnt?.holder, next?.holder].flatMap((sketch) => (sketch ? [unpacked(sketch)] : []));
    const isAffected = (version: number): boolean =>
      !learnt || holders.some((holder) => areAlike(holder, sharerAt(version).words, options.threshold));
    for (const version of versions)
      if (!stale.has(segmentOf(version)) && isAffected(version)) stale.add(segmentOf(version));
  };

  catalog.exec('drop table if exists temp.revised; create temp table revised (key integer primary key)');
  const learntKeys = Array.from({ length: SLICES }, (): number[] => []);
  const learntAt = (key: number): Learnt | undefined => catalog.get('select * from learnt_lines where key = ?', key);
  if (which === 'learnt')
    for (const { key } of catalog.each<Learnt>('select key from learnt_lines'))
      if (due?.[sliceOf(key)].has(key) ?? true) learntKeys[sliceOf(key)].push(key);

  for (let slice = 0; slice < SLICES; slice++) {
    const keys = which === 'learnt' ? new Set(learntKeys[slice]) : due?.[slice];
    if (keys?.size === 0) continue;
    await setImmediate(undefined, { signal: run.signal });
    const found = versionsByKey(catalog, slice, keys);
    for (const key of keys ?? found.keys()) {
      const versions = found.get(key) ?? [];
      if (which === 'new' && versions.length <= (options.dropLines as number)) continue;
      const line = { key, versions, learnt: learntAt(key), sharerAt };
      const next = which === 'new' && line.learnt ? undefined : decide(line);
      if (next !== undefined) store(line, next);
    }
  }
  for (const segment of stale) catalog.run('update line_parts set cuts = null where segment = ?', segment);
  // Segments have left or changed then, so a page may have been forgotten.
  if (which === 'learnt' && catalog.setting(ALL_DUE)) await storeLearnt(run);
  else if (catalog.get('select 1 from revised')) await storeLearnt(run, 'revised');
  return stale.size > 0;
}

/** After the filters. Says whether the stages must run again. */
export function learnLines(run: CatalogRun): Promise<boolean> {
  const { dropLines, threshold } = run.options;
  const learn = (line: Line): Learnt | undefined => {
    const witnesses: Uint32Array[] = [];
    for (const version of line.versions) {
      const { isCandidate, words } = line.sharerAt(version);
      if (!isCandidate || witnesses.some((other) => areAlike(words, other, threshold))) continue;
      if (witnesses.push(words) <= (dropLines as number)) continue;
      return { key: line.key, holder: (firstOf(line, (own) => own.isCandidate) as Sharer).sketch, tries: 0 };
    }
  };
  return run.catalog.transaction(() => revise(run, 'new', learn));
}

/** Once all fates are known, hands on each line whose holder is not exported. Says whether the stages must run again. */
export function handOnLines(run: CatalogRun): Promise<boolean> {
  const { catalog, options } = run;
  let lost = 0;
  const handOn = (line: Line): Learnt | null | undefined => {
    const { key, versions, sharerAt } = line;
    const { holder, tries } = line.learnt as Learnt;
    if (versions.length === 0) return null;
    // A replay does not extract a blocked page, so that it was extracted earlier must not count.
    const some = (matches: (sharer: Sharer) => unknown): boolean =>
      versions.some((own) => !sharerAt(own).isBlocked && matches(sharerAt(own)));
    if (some(({ sketch, isExported }) => sketch === holder && isExported))
      return tries > 0 ? { key, holder, tries: 0 } : undefined;

    const isStored = some(({ sketch }) => sketch === holder);
    const held = holder && unpacked(holder);
    // A near copy, or the holder's next version, has the line already.
    const heir =
      (held && firstOf(line, ({ isExported, words }) => isExported && areAlike(words, held, options.threshold))) ||
      firstOf(line, ({ isExported }) => isExported);
    const failed = some(({ sketch, isCurrent }) => sketch === holder && isCurrent) ? tries : 0;
    if (heir && failed < MOST_TRIES) return { key, holder: heir.sketch, tries: failed + 1 };
    if (heir) lost++;
    return isStored || holder === null ? undefined : { key, holder: null, tries: 0 };
  };
  return catalog.transaction(async () => {
    if (await revise(run, 'learnt', handOn)) return true;
    catalog.set(ALL_DUE, false);
    const message = `No exported document keeps ${counted(lost, 'line')} that --drop-lines took out: each that was given such a line was then dropped.`;
    if (lost > 0) run.emit({ type: 'notice', code: 'lines-lost', message });
    return false;
  });
}
