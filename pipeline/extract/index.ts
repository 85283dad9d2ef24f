import { existsSync } from 'node:fs';
import { keepOnly, namesIn } from '../corpus/files.ts';
import { documentsPath, extractionOptions, factsPath, type Part, partsOf } from '../corpus/parts.ts';
import { eachUnit, type Run } from '../corpus/run-context.ts';
import { DOCUMENT_LIMITS } from '../corpus/units.ts';
import type { ExtractInput } from './unit.ts';

const OVER_LIMIT = {
  time: { reason: 'timeout', detail: `extraction took over the limit of ${DOCUMENT_LIMITS.seconds} s` },
  heap: { reason: 'too-large', detail: `extraction needed over the limit of ${DOCUMENT_LIMITS.heapMiB} MiB` },
} as const;

/** A page that runs past a limit takes its thread with it. The unit then starts again, and passes over that page. */
async function extractPart(run: Run, part: Part, earlier: string | null): Promise<void> {
  const input: ExtractInput = { part, options: extractionOptions(run.options), overLimit: {}, earlier };
  for (;;) {
    const stopped = await run.executor.run('extract', input);
    if (!stopped) return;
    if (stopped.step in input.overLimit)
      throw new Error(`Raw segment ${part.segment} cannot be extracted within the ${stopped.limit} limit.`);
    input.overLimit[stopped.step] = OVER_LIMIT[stopped.limit];
  }
}

/** Gives every raw page one Document in `extracted/`. Only segments that are new to these options are read. */
export async function extract(run: Run): Promise<void> {
  const { layout } = run;
  const parts = partsOf(layout, run.options);
  const filesOf = (name: string): string[] => [documentsPath(layout, name), factsPath(layout, name)];
  const isDone = (name: string): boolean => filesOf(name).every(existsSync);

  const withoutSize = (name: string): string => name.replace(/\d+$/, '');
  const present = namesIn(layout.extracted).flatMap((file) => /^(.*)\.facts$/.exec(file)?.[1] ?? []);
  const earlier = new Map(present.filter(isDone).map((name) => [withoutSize(name), name]));

  const due = parts.filter((part) => !isDone(part.name));
  await eachUnit(run, 'extract', due, (part) => extractPart(run, part, earlier.get(withoutSize(part.name)) ?? null));
  keepOnly(
    layout.extracted,
    parts.flatMap((part) => filesOf(part.name)),
  );
}
