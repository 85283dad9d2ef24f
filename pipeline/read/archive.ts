import { randomBytes } from 'node:crypto';
import { access, mkdir, opendir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { namesIn } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { documentId, sha256 } from '../corpus/records/document.ts';

/** Holds an empty file for each forgotten URL, named by its id. No scope's folder starts with a dot. */
const FORGOTTEN = '.forgotten';

const entrySchema = z.object({
  /** A hash of the options that shaped the page. */
  recipe: z.string(),
  /** Milliseconds since 1970. */
  fetched_at: z.number(),
  page: z.object({
    url: z.string(),
    requested_url: z.string(),
    title: z.string().nullable(),
    markdown: z.string(),
    metadata: z.record(z.string(), z.unknown()),
  }),
});

export type ArchiveEntry = z.infer<typeof entrySchema>;

/** One scope of an archive. `folder` is a corpus's `archive/`, or any other folder. */
export interface ArchiveScope {
  folder: string;
  scope: string;
}

/** A scope is any text. No two may share a folder, even where file names ignore case. */
function entryPath({ folder, scope }: ArchiveScope, url: string): string {
  const slug = scope
    .toLowerCase()
    .replace(/[^a-z\d_-]+/g, '-')
    .slice(0, 40);
  const name = slug && slug === scope ? slug : `${slug}~${sha256(JSON.stringify(scope)).slice(0, 32)}`;
  return join(folder, name, `${documentId(url)}.json`);
}

function parseEntry(text: string): ArchiveEntry | null {
  try {
    return entrySchema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

async function isForgotten(folder: string, { page }: ArchiveEntry): Promise<boolean> {
  const marks = [page.requested_url, page.url].map((url) => access(join(folder, FORGOTTEN, documentId(url))));
  return (await Promise.allSettled(marks)).some(({ status }) => status === 'fulfilled');
}

/** The page that was kept for a requested URL. A missing or corrupt entry is none. */
export async function findArchived(shelf: ArchiveScope, url: string): Promise<ArchiveEntry | null> {
  const entry = parseEntry(await readFile(entryPath(shelf, url), 'utf8').catch(() => ''));
  return entry?.page.requested_url === url ? entry : null;
}

/** Keeps a page, unless it is forgotten. It takes no lock, and does not sync: what a crash leaves is only a miss. */
export async function keepArchived(shelf: ArchiveScope, entry: ArchiveEntry): Promise<void> {
  if (await isForgotten(shelf.folder, entry)) return;
  const path = entryPath(shelf, entry.page.requested_url);
  const temporary = `${path}.tmp-${randomBytes(6).toString('hex')}`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(temporary, JSON.stringify(entry));
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
  // A `forget` may have gone through the folder since the first look.
  if (await isForgotten(shelf.folder, entry)) await rm(path, { force: true });
}

/** Erases the pages with one of these requested or final URLs from every scope, and keeps them from coming back. */
export async function forgetArchived(layout: Layout, urls: Iterable<string>): Promise<void> {
  const forgotten = new Set([...urls].filter((url) => /^https?:/.test(url)));
  if (forgotten.size === 0) return;
  await mkdir(join(layout.archive, FORGOTTEN), { recursive: true });
  for (const url of forgotten) await writeFile(join(layout.archive, FORGOTTEN, documentId(url)), '');

  for (const scope of namesIn(layout.archive).filter((name) => !name.startsWith('.'))) {
    for await (const file of await opendir(join(layout.archive, scope)).catch(ifNoFolder)) {
      if (!file.isFile()) continue;
      const path = join(layout.archive, scope, file.name);
      const page = parseEntry(await readFile(path, 'utf8').catch(() => ''))?.page;
      // What cannot be read may hold part of a forgotten page, and is of no use to anyone.
      if (!page || forgotten.has(page.url) || forgotten.has(page.requested_url)) await rm(path, { force: true });
    }
  }
}

function ifNoFolder(error: NodeJS.ErrnoException): [] {
  if (error.code === 'ENOTDIR' || error.code === 'ENOENT') return [];
  throw error;
}
