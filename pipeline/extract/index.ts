import { existsSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { keepOnly, namesIn } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { extractedFiles, extractionSettings, type Part, predecessors, wholeParts } from '../corpus/records/parts.ts';
import { eachUnit, type Run } from '../corpus/run/context.ts';
import { runWithinLimits } from '../corpus/run/units.ts';
import { readSegment, segmentPath } from '../corpus/warc/segments.ts';
import { sweepOcrCache } from './ocr/cache.ts';
import { noticeOverruns, overrunsPath } from './overruns.ts';
import { stripRepeats } from './repeats/index.ts';
import type { ExtractInput } from './unit.ts';

/** The parts whose extraction began during the crawl, by name. */
export type Begun = ReadonlyMap<string, Promise<void>>;

/** Listing `raw/` takes longer as it grows. */
const LOOK_MS = { least: 100, forEachPart: 1 };

const isDone = (layout: Layout, part: string): boolean => extractedFiles(layout, part).every(existsSync);

function extractPart(run: Run, part: Part, parts: Part[]): Promise<void> {
  const { layout, options } = run;
  const present = namesIn(layout.extracted).flatMap((file) => /^(.*)\.facts$/.exec(file)?.[1] ?? []);
  const earlier = predecessors(part, parts, present).filter((name) => isDone(layout, name));
  const input: ExtractInput = { part, settings: extractionSettings(options), overLimit: {}, earlier };
  return runWithinLimits(run.executor, 'extract', input);
}

/** Extracts segments as the crawl closes them, on the cores that the crawl leaves free, until `crawled` aborts. */
export function extractAhead(run: Run, crawled: AbortSignal): Begun {
  const { layout, options, executor } = run;
  const begun = new Map<string, Promise<void>>();
  const watch = async (): Promise<void> => {
    let running = 0;
    for (let parts: Part[] = []; ; parts = wholeParts(layout, options)) {
      for (const part of parts.filter(({ name }) => !begun.has(name))) {
        if (running >= executor.width - 1) break;
        const work = isDone(layout, part.name) ? null : extractPart(run, part, parts);
        begun.set(part.name, work ?? Promise.resolve());
        if (!work) continue;
        running++;
        // The stage itself reports a failure.
        void work.catch(() => {}).then(() => running--);
      }
      await setTimeout(LOOK_MS.least + parts.length * LOOK_MS.forEachPart, undefined, { signal: crawled });
    }
  };
  // Whatever ends the watch, the stage does the rest.
  watch().catch(() => {});
  return begun;
}

/** How many parts are worth extracting at once. Only the HTML extractors take long to warm up. */
async function widthFor({ layout, executor }: Run, due: Part[]): Promise<() => number> {
  const rawBytes = due.reduce((total, { segment }) => total + statSync(segmentPath(layout, segment)).size, 0);
  const last = due.at(-1);
  for await (const { kind } of last ? readSegment(layout, last.segment) : []) {
    if (kind !== 'html') break;
    return () => executor.widthFor?.(rawBytes) ?? executor.width;
  }
  return () => executor.width;
}

/** Gives every raw page one Document in `extracted/`. Only segments that are new to these options are read. */
export async function extract(run: Run, begun: Begun = new Map()): Promise<void> {
  const { layout } = run;
  const parts = wholeParts(layout, run.options);
  const due = parts.filter((part) => !isDone(layout, part.name));
  // A thread that began during the crawl is warm by now.
  const width = begun.size > 0 ? undefined : await widthFor(run, due);
  await eachUnit(run, 'extract', due, (part) => begun.get(part.name) ?? extractPart(run, part, parts), width);
  // A seed's redirect may have changed the settings since these began. They must not write after the sweep.
  await Promise.allSettled(begun.values());
  const stripped = await stripRepeats(run, parts);
  const kept = [
    ...parts.flatMap(({ name }) => [...extractedFiles(layout, name), overrunsPath(layout, name)]),
    ...stripped,
  ];
  // Records leave `raw/` only as segments are rewritten, which leaves the files of their old parts behind.
  const countFacts = (paths: string[]): number => paths.filter((path) => path.endsWith('.facts')).length;
  if (countFacts(namesIn(layout.extracted)) > countFacts(kept) || due.length === parts.length)
    sweepOcrCache(layout, parts);
  keepOnly(layout.extracted, kept);
  noticeOverruns(run);
}
