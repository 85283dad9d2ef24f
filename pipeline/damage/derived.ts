import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import { isIntact } from '../corpus/files/appendable.ts';
import { isTemporary, namesIn } from '../corpus/files/atomic.ts';
import { cacheFolders, cachePath, readCached } from '../corpus/files/cache.ts';
import { checksumOf, matchesTrailer, sha256Of } from '../corpus/files/checksum.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { filesOf, readManifest } from '../corpus/records/manifest.ts';
import { shardPath } from '../export/shard-files.ts';
import type { ShardSummary } from '../export/shard-unit.ts';
import { type Damage, hasTrailers, type Inspection, isReadable, isTouched, REBUILD } from './damage.ts';

const MISMATCH = 'does not match its checksum';

function rebuilt(path: string, problem = MISMATCH): Damage {
  const mend = async (): Promise<string> => {
    rmSync(path, { force: true });
    return 'It is built again.';
  };
  return { path, problem, remedy: REBUILD, mend };
}

export function nameOf(layout: Layout, path: string): string {
  return relative(layout.root, path).split(sep).join('/');
}

/** Null if no checksum of the file is known. */
export function matchesCheckpoint({ layout, since }: Inspection, path: string): boolean | null {
  const known = since.checksums[nameOf(layout, path)];
  if (!known) return null;
  const { bytes, crc32 } = checksumOf(path);
  return bytes === known.bytes && crc32 === known.crc32;
}

/** The files without a trailer that a run may write anew. */
export function rewrittenFiles(layout: Layout): string[] {
  const { dropped, report, manifest } = layout;
  return [dropped, report, manifest, join(layout.export, 'README.md')];
}

/** A shard that a killed run left in the cache has its checksum in its summary. */
async function isWholeInCache(layout: Layout, path: string): Promise<boolean> {
  if (dirname(path) !== cachePath(layout, 'shards') || !extname(path)) return matchesTrailer(path);
  const summary = shardPath(layout, basename(path).split('.')[0]);
  // Without a summary it is never used.
  if (!existsSync(summary) || !matchesTrailer(summary)) return true;
  const sha256 = await sha256Of(path);
  return readCached<ShardSummary>(summary).files.some((file) => file.sha256 === sha256);
}

function filesIn(folder: string): string[] {
  return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && !isTemporary(entry.name) && !entry.name.startsWith('.'))
    .map(({ name }) => join(folder, name));
}

/** Of the files that the stages keep for themselves. */
export async function* workingDamage(inspection: Inspection): AsyncGenerator<Damage> {
  const { layout } = inspection;
  if (!hasTrailers(inspection)) return;
  for (const path of [layout.extracted, layout.cache, ...cacheFolders(layout)].flatMap(filesIn)) {
    if (!isTouched(inspection, path)) continue;
    if (!(await isReadable(() => isWholeInCache(layout, path)))) yield rebuilt(path);
  }
  if (isTouched(inspection, layout.repeats) && !matchesTrailer(layout.repeats)) yield rebuilt(layout.repeats);
  if (isTouched(inspection, layout.lines) && !isIntact(layout.lines)) yield rebuilt(layout.lines);
  if (isTouched(inspection, layout.splits) && !isIntact(layout.splits)) {
    const ifLost = 'If that is lost too, some documents may change their split.';
    yield {
      ...rebuilt(layout.splits),
      remedy: `Restore it from a backup. Or run corpusmill export, which writes it again from catalog.db. ${ifLost}`,
    };
  }
}

/** Of the export, the drops and the report. */
export async function* outputDamage(inspection: Inspection): AsyncGenerator<Damage> {
  const { layout } = inspection;
  const isBad = (path: string): boolean => isTouched(inspection, path) && matchesCheckpoint(inspection, path) === false;
  for (const path of rewrittenFiles(layout)) if (path !== layout.manifest && isBad(path)) yield rebuilt(path);
  if (isBad(layout.manifest) || !(await isReadable(() => readManifest(layout)))) return yield rebuilt(layout.manifest);

  const manifest = readManifest(layout);
  if (!manifest && namesIn(layout.export).some((name) => name.startsWith('documents-')))
    yield { path: layout.manifest, problem: 'is missing', remedy: REBUILD };
  for (const { name, bytes, sha256 } of filesOf(manifest)) {
    const path = join(layout.export, name);
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) yield { path, problem: 'is missing', remedy: REBUILD };
    else if (size !== bytes) yield rebuilt(path, `has ${size} bytes in place of ${bytes}`);
    else if (isTouched(inspection, path) && !(await isReadable(async () => (await sha256Of(path)) === sha256)))
      yield rebuilt(path);
  }
}
