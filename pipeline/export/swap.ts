import { copyFileSync, existsSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isTemporary, renameDurably, sweep, syncFolder, writeAtomic } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { filesIn } from './own-files.ts';

/** Not in `cache/`, which users delete: for a moment, it holds their own files. */
const oldExport = (layout: Layout): string => join(layout.root, 'export-old');
const newExport = (layout: Layout): string => join(layout.cache, 'export-new');

/** Ends a swap, or takes back one that was killed between its two renames. */
export async function settleSwap(layout: Layout): Promise<void> {
  const old = oldExport(layout);
  if (!existsSync(layout.export) && existsSync(old)) await renameDurably(old, layout.export);
  // If the export was a symbolic link, only the link has moved, and the user's files are where they were.
  const isFolder = lstatSync(old, { throwIfNoEntry: false })?.isDirectory();
  const { data, users } = isFolder ? filesIn(old, layout.export) : { data: [], users: [] };
  for (const name of users) {
    if (lstatSync(join(layout.export, name), { throwIfNoEntry: false }))
      throw new Error(
        `Both ${old} and ${layout.export} hold your ${name}. Remove one, and run the same command again.`,
      );
    mkdirSync(dirname(join(layout.export, name)), { recursive: true });
    await renameDurably(join(old, name), join(layout.export, name));
  }
  // These go before the manifest that tells them from the user's.
  for (const name of data) rmSync(join(old, name), { recursive: true, force: true, maxRetries: 5 });
  for (const folder of [old, newExport(layout)]) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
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

/** Makes `export/` hold just these shards and texts, beside the user's own files. Says whether the shards had to change. */
export async function swapIn(
  layout: Layout,
  files: { name: string; path: string }[],
  texts: Record<string, string>,
): Promise<boolean> {
  const present = filesIn(layout.export).data;
  if (present.length === files.length && files.every(({ name, path }) => path === join(layout.export, name))) {
    sweep(layout.export, isTemporary);
    await writeTexts(layout.export, texts);
    return false;
  }
  const folders = new Set(files.map(({ name }) => dirname(join(newExport(layout), name))));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  for (const { name, path } of files) place(path, join(newExport(layout), name));
  await writeTexts(newExport(layout), texts);
  for (const folder of folders) syncFolder(folder);
  try {
    if (existsSync(layout.export)) await renameDurably(layout.export, oldExport(layout));
    await renameDurably(newExport(layout), layout.export);
  } finally {
    await settleSwap(layout);
  }
  return true;
}
