// A file on this machine, for the `read` command alone. `serve` and the library's readers take only http and https.

import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { causeOf, UsageError } from '../corpus/errors.ts';
import { formatsWith, hasExtension } from '../formats/detect.ts';
import { OFFICE } from '../formats/office.ts';
import { documentIn, typeByName } from '../ingest/read-items.ts';
import type { Settings } from '../options/settings.ts';
import { tooLarge } from '../web/client/content-encoding.ts';
import { withChunks } from './chunks.ts';
import { convert } from './convert.ts';
import { type Page, pageError } from './page.ts';

/** None of these is a top-level domain, so a bare name that ends in one is no host. */
const FILE_ENDINGS = ['.pdf', '.html', '.txt', ...OFFICE.flatMap(({ extensions }) => extensions)];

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
  const rules = {
    maxBytes: options.maxBytes,
    formats: formatsWith(options.plugins),
    readsImages: options.ocr.length > 0,
    encoding: options.encoding,
  };
  if (statSync(path).size > rules.maxBytes) throw pageError(url, tooLarge(rules.maxBytes));
  const item = documentIn(
    url,
    await readFile(path),
    typeByName(url, rules.formats) ?? 'application/octet-stream',
    rules,
  );
  if ('failure' in item) throw pageError(url, item.failure);
  return withChunks(await convert({ ...item, fetchedAt: null }, options, signal), options, signal);
}
