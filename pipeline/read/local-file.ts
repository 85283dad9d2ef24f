// A file on this machine, for the `read` command alone. `serve` and the library's readers take only http and https.

import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { causeOf, UsageError } from '../corpus/errors.ts';
import { formatsWith, hasExtension } from '../formats/detect.ts';
import { OFFICE } from '../formats/office.ts';
import { holdsFiles, isArchive } from '../ingest/containers.ts';
import { documentIn, oversized, typeByName } from '../ingest/read-items.ts';
import { unclaimedBody } from '../ingest/unclaimed.ts';
import type { Settings } from '../options/settings.ts';
import { withChunks } from './chunks.ts';
import { convert } from './convert.ts';
import { type Page, pageError } from './page.ts';

/** A bare name that ends in one of these is no host. The two that are left out are top-level domains too. */
const FILE_ENDINGS = [
  ...['.pdf', '.html', '.txt', '.mdx', '.rst', '.adoc', '.ipynb', '.csv', '.tsv', '.eml', '.msg', '.mht', '.mhtml'],
  ...OFFICE.flatMap(({ extensions }) => extensions),
].filter((ending) => ending !== '.dot' && ending !== '.ott');

/** The path, if what a person typed is one. */
export function localPath(typed: string): string | null {
  if (/^https?:/i.test(typed)) return null;
  const path = typed.startsWith('file://') ? fileURLToPath(typed) : typed;
  const isMeant =
    path !== typed || /^[.~]*[/\\]/.test(typed) || (!typed.includes('/') && hasExtension(typed, FILE_ENDINGS));
  try {
    if (statSync(path).isFile()) return path;
  } catch (error) {
    if (isMeant) throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`);
  }
  if (isMeant) throw new UsageError(`${path} is no regular file. ingest reads folders.`);
  return null;
}

export async function readLocalFile(path: string, options: Settings, signal?: AbortSignal): Promise<Page> {
  const url = pathToFileURL(path).href;
  if ((holdsFiles(url) || isArchive(url)) && !typeByName(url, formatsWith(options.plugins)))
    throw new UsageError(
      `${path} holds many documents, and read takes one. Run corpusmill ingest on it, or unpack it.`,
    );
  const rules = {
    maxBytes: options.maxBytes,
    formats: formatsWith(options.plugins),
    readsImages: options.ocr.length > 0,
    readsSource: options.sourceCode,
    encoding: options.encoding,
  };
  const named = typeByName(url, rules.formats);
  const type = named ?? 'application/octet-stream';
  const body = statSync(path).size > rules.maxBytes ? null : await readFile(path);
  const item = body
    ? ((named ? null : await unclaimedBody(url, body, rules)) ?? documentIn(url, body, type, rules))
    : await oversized({ path, url }, type, rules);
  if ('failure' in item) throw pageError(url, item.failure);
  return withChunks(await convert({ ...item, fetchedAt: null }, options, signal), options, signal);
}
