// The stages make their own files anew under a new mask. Three places outlive that, and would keep the old text: the
// earlier change files, the archive of `read` and `serve`, and what OCR has read.

import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CatalogRun } from '../catalog/catalog.ts';
import { isTemporary, namesIn, syncFolder } from '../corpus/files/atomic.ts';
import { cachePath, readCached, writeCached } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import type { Run } from '../corpus/run/context.ts';
import { VERSION } from '../corpus/version.ts';
import { dropChecksums } from '../damage/index.ts';
import { maskChangeFiles } from '../export/changes/mask.ts';
import { type Mask, maskOf } from '../masks/index.ts';

/** Says which masks have reached every file. Without it, the work is done again, which is harmless. */
const markPath = (layout: Layout): string => join(layout.cache, 'masked');

/** A later release may find more under the same names. */
const masksOf = ({ options }: Run): string => JSON.stringify([VERSION, options.maskPii, options.mask.toSorted()]);

const isRemasked = (run: Run): boolean => readCached<string>(markPath(run.layout), '') === masksOf(run);

/** To be called before a change file is written. One that is written under other masks makes the mark untrue. */
export function noteMasks(run: Run): void {
  if (!existsSync(markPath(run.layout)) || isRemasked(run)) return;
  rmSync(markPath(run.layout));
  syncFolder(run.layout.cache);
}

function holdsUnmasked(value: unknown, mask: Mask): boolean {
  if (typeof value === 'string') return mask(value) !== value;
  return typeof value === 'object' && value !== null && Object.values(value).some((own) => holdsUnmasked(own, mask));
}

/** Such an entry was kept under other options, so it would never be served again. */
function sweepArchive({ layout, signal }: Run, mask: Mask): void {
  if (!existsSync(layout.archive)) return;
  for (const name of readdirSync(layout.archive, { recursive: true, encoding: 'utf8' })) {
    signal.throwIfAborted();
    if (!name.endsWith('.json')) continue;
    const path = join(layout.archive, name);
    try {
      if (!holdsUnmasked(JSON.parse(readFileSync(path, 'utf8')).page, mask)) continue;
    } catch {
      // What cannot be read may hold anything, and is of no use.
    }
    rmSync(path, { force: true });
  }
}

/** The pages that OCR has read since a time. */
function ocrPagesSince(layout: Layout, time: number): string[] {
  return namesIn(cachePath(layout, 'ocr'))
    .map((name) => cachePath(layout, 'ocr', name))
    .filter((path) => statSync(path).mtimeMs >= time);
}

/** Takes what the masks hide out of the files that earlier runs have left. To be called after the change files are written. */
export async function remask(run: CatalogRun): Promise<void> {
  const { layout } = run;
  const mask = maskOf(run.options);
  if (!mask) return;
  const isDone = isRemasked(run);
  // OCR reads before masks apply, so each run may add to these. A page that is erased is read again when it is needed.
  const scanned = ocrPagesSince(layout, isDone ? statSync(markPath(layout)).mtimeMs : 0);
  const wordsOf = (hocr: string): string => hocr.replace(/<[^<>]*>/g, ' ').replace(/\s+/g, ' ');
  for (const path of scanned)
    if (isTemporary(path) || holdsUnmasked(wordsOf(readCached<string>(path)), mask)) rmSync(path);
  if (!isDone) {
    await dropChecksums(layout);
    await maskChangeFiles(run, mask);
    sweepArchive(run, mask);
  }
  if (!isDone || scanned.length > 0) await writeCached(markPath(layout), masksOf(run));
}
