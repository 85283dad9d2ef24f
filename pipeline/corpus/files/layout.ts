import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { UsageError } from '../errors.ts';

export type Layout = ReturnType<typeof layoutOf>;

/** Where everything lives in a corpus folder. */
export function layoutOf(folder: string) {
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(folder))
    throw new UsageError(
      `--corpus needs a folder on a disk, not the URL ${folder.replace(/\/\/[^/]*@/, '//')}. Build the corpus there, and then copy its export/, with rclone for example.`,
    );
  const root = resolve(folder);
  const at = (...names: string[]): string => join(root, ...names);
  return {
    root,
    config: at('corpus.json'),
    state: at('state.db'),
    lock: at('lock.db'),
    lockHolder: at('lock.txt'),
    raw: at('raw'),
    pages: at('raw', 'pages.jsonl.gz'),
    /** The changes to the page list, while the gate judges them. */
    proposedPages: at('raw', 'proposed.jsonl.gz'),
    /** The pages that `forget` has erased, should the state and the page list both be lost. */
    forgotten: at('raw', 'forgotten.jsonl.gz'),
    /** The passages that `--strip-repeats` takes out. */
    repeats: at('raw', 'repeats.jsonl.gz'),
    /** The lines that `--drop-lines` takes out. */
    lines: at('raw', 'lines.jsonl.gz'),
    /** The split that each URL was given. */
    splits: at('raw', 'splits.jsonl.gz'),
    extracted: at('extracted'),
    catalog: at('catalog.db'),
    search: at('search.db'),
    vectors: at('vectors.db'),
    export: at('export'),
    manifest: at('export', 'manifest.json'),
    markdown: at('export', 'markdown'),
    dropped: at('dropped.jsonl'),
    changes: at('changes'),
    chunkChanges: at('changes', 'chunks'),
    archive: at('archive'),
    report: at('report.html'),
    cache: at('cache'),
  };
}

export function serial(number: number): string {
  return String(number).padStart(5, '0');
}

/** Paths are stored from the corpus folder's parent, so that they hold in any working directory. */
export function storedPath(layout: Layout, path: string): string {
  return relative(dirname(layout.root), resolve(path)).split(sep).join('/') || '.';
}

export function actualPath(layout: Layout, stored: string): string {
  return resolve(dirname(layout.root), stored);
}

/** A path that was typed with Windows' separators is found on any system. */
export function asOnDisk(typed: string): string {
  return existsSync(typed) ? typed : typed.replaceAll('\\', '/');
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Only what would be read as URL syntax is escaped. Document ids hash this form, so it is fixed for ever. */
export function fileUrl(stored: string): string {
  return `file:${stored.normalize('NFC').replace(/[%?#\p{Cc}]/gu, encodeURIComponent)}`;
}
