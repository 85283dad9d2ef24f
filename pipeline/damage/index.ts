// Reading a whole corpus every night would cost more than the night. So a run reads only the files that something else
// has written to since the last checkpoint, which their times tell. `verify` reads them all.

import { existsSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LOGS } from '../catalog/log.ts';
import { readCached, writeCached } from '../corpus/files/cache.ts';
import { checksumOf, matchesTrailer } from '../corpus/files/checksum.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { listSegments } from '../corpus/warc/segments.ts';
import type { CorpusRun } from '../crawl/context.ts';
import { Feed } from '../export/changes/feed.ts';
import { catalogDamage } from './catalog.ts';
import { changesDamage } from './changes.ts';
import { type Checkpoint, type Damage, type Inspection, isTouched } from './damage.ts';
import { nameOf, outputDamage, rewrittenFiles, workingDamage } from './derived.ts';
import { rawDamage } from './raw.ts';
import { forgottenListDamage, pageListDamage, stateDamage } from './state.ts';

/** A file's time comes from a coarser clock than ours. */
const TIME_SLACK_MS = 50;
const NAMED_FILES = 10;

const checkpointPath = (layout: Layout): string => join(layout.cache, 'checkpoint');

export function lastCheckpoint(layout: Layout): Checkpoint {
  const path = checkpointPath(layout);
  if (!existsSync(path) || !matchesTrailer(path)) return { at: 0, segments: [], checksums: {} };
  const checkpoint = readCached<Checkpoint>(path);
  // If the clock was ahead then, it hides every write since.
  return checkpoint.at > Date.now() ? { ...checkpoint, at: 0 } : checkpoint;
}

/** Makes the next run read every file. */
export async function distrustFiles(layout: Layout): Promise<void> {
  const path = checkpointPath(layout);
  if (existsSync(path) && matchesTrailer(path)) await writeCached(path, { ...lastCheckpoint(layout), at: 0 });
}

function writeCheckpoint(
  layout: Layout,
  checksums: Checkpoint['checksums'],
  at = Date.now() - TIME_SLACK_MS,
): Promise<void> {
  const segments = listSegments(layout).map(({ id }) => id);
  return writeCached(checkpointPath(layout), { at, segments, checksums });
}

/** In an order in which each can be mended from what came before it. */
export async function* findDamage(inspection: Inspection): AsyncGenerator<Damage> {
  yield* workingDamage(inspection);
  yield* outputDamage(inspection);
  const ofCatalog = catalogDamage(inspection);
  if (ofCatalog) yield ofCatalog;
  yield* changesDamage(inspection, !ofCatalog);
  const ofState = stateDamage(inspection);
  if (ofState) yield ofState;
  const ofForgotten = forgottenListDamage(inspection);
  if (ofForgotten) yield ofForgotten;
  const ofList = await pageListDamage(inspection);
  if (ofList) yield ofList;
  const isListWhole = !ofList || (await pageListDamage(inspection)) === null;
  yield* rawDamage(inspection, isListWhole && existsSync(inspection.layout.pages));
}

function changeFiles(layout: Layout): string[] {
  return LOGS.flatMap((log) => new Feed(layout, log).paths());
}

/** Mends what has been damaged since the last run, and tells of it. Called before a run reads anything. Gives what it has found sound. */
export async function mendDamage(run: CorpusRun): Promise<Checkpoint> {
  const { layout, config, emit } = run;
  const since = lastCheckpoint(layout);
  const checksums = { ...since.checksums };
  let mended = 0;
  for await (const { path, problem, mend } of findDamage({ layout, format: config.format, since })) {
    run.signal.throwIfAborted();
    if (!mend) continue;
    const done = await mend(run);
    delete checksums[nameOf(layout, path)];
    // Damage to what cannot be derived again is always named.
    if (++mended <= NAMED_FILES || [layout.raw, layout.changes, layout.state].some((start) => path.startsWith(start)))
      emit({ type: 'notice', code: 'mended', message: `${path} ${problem}. ${done}` });
  }
  if (mended > NAMED_FILES)
    emit({ type: 'notice', code: 'mended', message: `In all, ${mended} damaged files were mended.` });
  const sound = { ...since, at: Date.now() - TIME_SLACK_MS, checksums: { ...checksums } };
  // If the run is killed after writing one of these, its old checksum must not be held against it.
  for (const path of [layout.catalog, ...rewrittenFiles(layout)]) delete checksums[nameOf(layout, path)];
  await writeCheckpoint(layout, checksums);
  return sound;
}

/** To be called before change files are rewritten. */
export function dropChecksums(layout: Layout): Promise<void> {
  return writeCheckpoint(layout, {});
}

/** The time that a write to `probe` gets, once that is past `after`. It is within a tick of the system's clock, as a rule. */
async function fileTimeAfter(probe: string, after: number): Promise<number | undefined> {
  for (const start = performance.now(); existsSync(probe); await setTimeout(1)) {
    utimesSync(probe, new Date(), new Date());
    const { ctimeMs } = statSync(probe);
    const at = Math.min(ctimeMs, Date.now());
    if (at > after) return at;
    if (performance.now() - start > TIME_SLACK_MS) break;
  }
}

/** Notes that all files are as this run leaves them. It reads only those that were written `since` it began. */
export async function trustFiles(layout: Layout, since: Checkpoint): Promise<void> {
  const paths = [...changeFiles(layout), ...[layout.catalog, ...rewrittenFiles(layout)].filter(existsSync)];
  const checksums = paths.map((path) => {
    const known = isTouched({ since }, path) ? undefined : since.checksums[nameOf(layout, path)];
    const { bytes, crc32 } = known ?? checksumOf(path);
    return [nameOf(layout, path), { bytes, crc32 }];
  });
  // Were these as new as the checkpoint, the next run would read them from end to end.
  const times = [layout.state, layout.pages].map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0);
  const at = await fileTimeAfter(checkpointPath(layout), Math.max(...times));
  return writeCheckpoint(layout, Object.fromEntries(checksums), at);
}
