import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { keepOnly, namesIn } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import {
  documentsPath,
  extractionSettings,
  factsPath,
  membersPath,
  type Part,
  partsOf,
} from '../corpus/records/parts.ts';
import { eachUnit, type Run } from '../corpus/run/context.ts';
import { runWithinLimits } from '../corpus/run/units.ts';
import type { ExtractInput } from './unit.ts';

/** The parts whose extraction began during the crawl, by name. */
export type Begun = ReadonlyMap<string, Promise<void>>;

/** Listing `raw/` takes longer as it grows. */
const LOOK_MS = { least: 100, forEachPart: 1 };

function filesOf(layout: Layout, part: string): string[] {
  return [documentsPath, membersPath, factsPath].map((pathOf) => pathOf(layout, part));
}

function extractPart(run: Run, part: Part, earlier: string | null): Promise<void> {
  const input: ExtractInput = { part, settings: extractionSettings(run.options), overLimit: {}, earlier };
  return runWithinLimits(run.executor, 'extract', input);
}

/** Extracts segments as the crawl closes them, on the cores that the crawl leaves free, until `crawled` aborts. */
export function extractAhead(run: Run, crawled: AbortSignal): Begun {
  const { layout, options, executor } = run;
  const begun = new Map<string, Promise<void>>();
  const watch = async (): Promise<void> => {
    let running = 0;
    for (let parts: Part[] = []; ; parts = partsOf(layout, options)) {
      for (const part of parts.filter(({ name }) => !begun.has(name))) {
        if (running >= executor.width - 1) break;
        const isDone = filesOf(layout, part.name).every(existsSync);
        const work = isDone ? Promise.resolve() : extractPart(run, part, null);
        begun.set(part.name, work);
        if (isDone) continue;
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

/** Gives every raw page one Document in `extracted/`. Only segments that are new to these options are read. */
export async function extract(run: Run, begun: Begun = new Map()): Promise<void> {
  const { layout } = run;
  const parts = partsOf(layout, run.options);
  const isDone = (name: string): boolean => filesOf(layout, name).every(existsSync);

  const withoutSize = (name: string): string => name.replace(/\d+$/, '');
  const present = namesIn(layout.extracted).flatMap((file) => /^(.*)\.facts$/.exec(file)?.[1] ?? []);
  const earlier = new Map(present.filter(isDone).map((name) => [withoutSize(name), name]));

  const due = parts.filter((part) => !isDone(part.name));
  await eachUnit(
    run,
    'extract',
    due,
    (part) => begun.get(part.name) ?? extractPart(run, part, earlier.get(withoutSize(part.name)) ?? null),
  );
  // A seed's redirect may have changed the settings since these began. They must not write after the sweep.
  await Promise.allSettled(begun.values());
  keepOnly(
    layout.extracted,
    parts.flatMap((part) => filesOf(layout, part.name)),
  );
}
