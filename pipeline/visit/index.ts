import { withRoomForPages } from '../engine/v8-flags.ts';
// The stage `extract`. One visit to each new document extracts, judges, signs, counts and cuts it, on a thread or a
// worker. This thread plans the visits, and takes their results into the catalog.

import { rmSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { CatalogRun } from '../catalog/catalog.ts';
import { keepCached, keepNames } from '../corpus/files/cache.ts';
import { isExtracted } from '../corpus/records/documents-file.ts';
import type { Part } from '../corpus/records/parts.ts';
import { eachUnit, type Run } from '../corpus/run/context.ts';
import { runWithinLimits } from '../corpus/run/units.ts';
import { shareTokenizer } from '../corpus/tokens/shared.ts';
import { readSegment, segmentPath } from '../corpus/warc/segments.ts';
import { sweepOcrCache } from '../extract/ocr/cache.ts';
import { furnitureOf } from '../extract/repeats/index.ts';
import { cutsOf } from './lines/cuts.ts';
import { unlearn } from './lines/stored.ts';
import { loadPart, unloadOthers } from './load.ts';
import { findStandIns, noticeOverruns } from './overruns.ts';
import { revisitPassedOver } from './passed-over.ts';
import {
  isDone,
  nameOf,
  planExtraction,
  planVisits,
  type Repeats,
  type StandIns,
  type Visit,
  withEarlier,
} from './plan.ts';

/** The visits that began during the crawl, by the name of their last file. */
export type Begun = ReadonlyMap<string, Promise<void>>;

/** Listing `raw/` takes longer as it grows. */
const LOOK_MS = { least: 100, forEachPart: 1 };

/** Then all must be extracted before it is known what the other steps go without. */
const stripsAny = ({ options }: Run): boolean => options.stripRepeats || options.dropLines !== null;
const extractsFirst = (run: Run): boolean => stripsAny(run) || run.options.until === 'extract';

function send({ layout, executor }: Run, visit: Visit): Promise<void> {
  return runWithinLimits(executor, 'extract', withEarlier(layout, visit));
}

/** Visits segments as the crawl closes them, on the cores that the crawl leaves free, until `crawled` aborts. */
export function visitAhead(run: CatalogRun, crawled: AbortSignal): Begun {
  const begun = new Map<string, Promise<void>>();
  const watch = async (): Promise<void> => {
    await shareTokenizer(run.layout, run.options.counter);
    let running = 0;
    for (let visits: Visit[] = []; ; visits = extractsFirst(run) ? planExtraction(run) : planVisits(run)) {
      const due = begun.size === 0 && (await areFewRows(run, visits)) ? [] : visits;
      crawled.throwIfAborted();
      for (const visit of due.filter((visit) => !begun.has(nameOf(visit)))) {
        if (running >= run.executor.width - 1) break;
        if (isDone(run.layout, visit)) continue;
        const work = send(run, visit);
        begun.set(nameOf(visit), work);
        running++;
        // The stage itself reports a failure.
        void work.catch(() => {}).then(() => running--);
      }
      await setTimeout(LOOK_MS.least + visits.length * LOOK_MS.forEachPart, undefined, { signal: crawled });
    }
  };
  // Whatever ends the watch, the stage does the rest.
  watch().catch(() => {});
  return begun;
}

/** The kinds for which a thread takes long to warm up, and how many bytes of HTML a compressed byte of each is worth. */
const WARMING_KINDS: Record<string, number | undefined> = { html: 1, pdf: 1, row: 5 };

/** The kind of page in the last segment that is yet to be extracted, and how many segments are worth extracting at once. */
async function workIn({ layout, executor }: Run, due: Visit[]): Promise<{ kind?: string; width: () => number }> {
  const segments = due.filter(({ extracted }) => !isExtracted(layout, extracted)).map(({ segment }) => segment);
  const rawBytes = segments.reduce((total, segment) => total + statSync(segmentPath(layout, segment)).size, 0);
  for await (const { kind } of segments.length > 0 ? readSegment(layout, segments[segments.length - 1]) : []) {
    const weight = WARMING_KINDS[kind];
    if (!weight) break;
    return { kind, width: () => executor.widthFor?.(rawBytes * weight) ?? executor.width };
  }
  return { width: () => executor.width };
}

/** An ingest keeps all threads busy. A visit meanwhile could go to any of them, and each would have to warm up. */
async function areFewRows(run: Run, visits: Visit[]): Promise<boolean> {
  const { kind, width } = await workIn(run, visits);
  return kind === 'row' && width() < run.executor.width;
}

/** Makes the visits whose files are not there yet, and calls `then` for each visit as soon as they are. */
async function make(run: CatalogRun, visits: Visit[], begun: Begun, then = async (_: Visit) => {}): Promise<void> {
  const due = new Set(visits.filter((visit) => !isDone(run.layout, visit)));
  const { kind, width } = await workIn(run, [...due]);
  // The catalog takes one part at a time, while the threads go on.
  let taken = Promise.resolve();
  const take = (visit: Visit): void => {
    taken = taken.then(() => then(visit));
    taken.catch(() => {});
  };
  const visitOne = async (visit: Visit): Promise<void> => {
    await (begun.get(nameOf(visit)) ?? send(run, visit));
    take(visit);
  };
  for (const visit of visits) if (!due.has(visit)) take(visit);
  const visitAll = (): Promise<void> => eachUnit(run, 'extract', [...due], visitOne, width).finally(() => taken);
  await (kind === 'html' ? withRoomForPages(visitAll) : visitAll());
}

/** Gives the visits whose results the catalog then holds. */
async function bringUpToDate(run: CatalogRun, begun: Begun, standIns?: StandIns): Promise<Visit[]> {
  const { layout, catalog, options } = run;
  const repeats: Repeats = {};
  if (stripsAny(run)) {
    const first = planExtraction(run, standIns);
    await make(run, first, begun);
    const names = new Map(first.map(({ segment, extracted }) => [segment, extracted]));
    if (options.stripRepeats) repeats.furniture = await furnitureOf(run, names);
    if (options.dropLines !== null) repeats.cuts = await cutsOf(run, names);
  }
  if (!repeats.furniture) rmSync(layout.repeats, { force: true });
  if (!repeats.cuts) await unlearn(run);
  const visits = planVisits(run, standIns, repeats);
  const loaded = new Set(catalog.parts().map(({ name }) => name));
  const due = visits.filter((visit) => !loaded.has(nameOf(visit)) || !isDone(layout, visit));
  await make(run, due, begun, ({ part }) => loadPart(run, part as Part));
  await unloadOthers(run, visits);
  return visits;
}

/** Removes what earlier visits have left, which may hold a text that is forgotten or masked by now. */
function sweepCache({ layout, catalog }: CatalogRun, visits: Visit[]): void {
  const parts = catalog.parts();
  const documents = [...visits.map(({ extracted }) => extracted), ...parts.map(({ documents }) => documents)];
  keepNames(layout.extracted, documents);
  keepCached(layout, 'strip', [...documents, ...visits.flatMap(({ steps }) => steps?.cuts ?? [])]);
  for (const [step, name] of [
    ['visit', 'name'],
    ['sign', 'signed'],
    ['tokens', 'tokens'],
    ['cut', 'chunks'],
  ] as const)
    keepCached(
      layout,
      step,
      parts.flatMap((part) => part[name] ?? []),
    );
  if (catalog.setting('ocr swept') === true) return;
  sweepOcrCache(layout, function* () {
    for (const { record } of catalog.each<{ record: string }>('select record from versions')) yield record;
  });
  catalog.set('ocr swept', true);
}

/** Gives every raw record a Document in `extracted/`, and a row in the catalog's `versions`. */
export async function visit(run: CatalogRun, begun: Begun = new Map()): Promise<void> {
  await shareTokenizer(run.layout, run.options.counter);
  // First of all, or a lost file would be made again under its old name, with records that the catalog knows as blocked.
  revisitPassedOver(run);
  let visits = await bringUpToDate(run, begun);
  if (revisitPassedOver(run)) visits = await bringUpToDate(run, new Map());
  const standIns = await findStandIns(run);
  if (standIns.size > 0) visits = await bringUpToDate(run, new Map(), standIns);
  // A seed's redirect may have changed the settings since these began. They must not write after the sweep.
  await Promise.allSettled(begun.values());
  sweepCache(run, visits);
  noticeOverruns(run);
}
