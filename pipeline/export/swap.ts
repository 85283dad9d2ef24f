import { copyFileSync, existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isTemporary, namesIn, sweep, writeAtomic } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';

const oldExport = (layout: Layout): string => join(layout.cache, 'export-old');
const newExport = (layout: Layout): string => join(layout.cache, 'export-new');

/** Puts the export back if a run was killed between the two renames of a swap, and clears what a swap leaves. */
export function recoverSwap(layout: Layout): void {
  if (!existsSync(layout.export) && existsSync(oldExport(layout))) renameSync(oldExport(layout), layout.export);
  for (const folder of [oldExport(layout), newExport(layout)]) rmSync(folder, { recursive: true, force: true });
}

function place(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    // Not every file system has hard links.
    copyFileSync(from, to);
  }
}

async function writeTexts(folder: string, texts: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(texts)) {
    const path = join(folder, name);
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text)
      await writeAtomic(path, (output) => output.write(text));
  }
}

/** Makes `export/` hold just these shards and texts. Says whether the shards had to change. */
export async function swapIn(
  layout: Layout,
  files: { name: string; path: string }[],
  texts: Record<string, string>,
): Promise<boolean> {
  const present = namesIn(layout.export).filter((name) => /^documents-\d+\.\w+$/.test(name));
  if (present.length === files.length && files.every(({ name, path }) => path === join(layout.export, name))) {
    sweep(layout.export, isTemporary);
    await writeTexts(layout.export, texts);
    return false;
  }
  mkdirSync(newExport(layout), { recursive: true });
  for (const { name, path } of files) place(path, join(newExport(layout), name));
  await writeTexts(newExport(layout), texts);
  if (existsSync(layout.export)) renameSync(layout.export, oldExport(layout));
  renameSync(newExport(layout), layout.export);
  recoverSwap(layout);
  return true;
}
