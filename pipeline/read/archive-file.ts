// A file of the archive is a JSON object with a checksum. The checksum also covers the file's name and that of its
// folder, so a whole file that lands in another's place is as damaged as one that is cut short.

import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { sha256 } from '../corpus/records/document.ts';

function checksumOf(path: string, value: object): string {
  return sha256(JSON.stringify([basename(dirname(path)), basename(path), value])).slice(0, 32);
}

/** The value in a file's text, or null if it is not what was written to this path. */
export function parseArchiveFile(path: string, text: string): unknown {
  try {
    const { checksum, ...value } = JSON.parse(text);
    return checksum === checksumOf(path, value) ? value : null;
  } catch {
    return null;
  }
}

/** Null if the file is missing, unreadable or damaged. */
export async function readArchiveFile(path: string): Promise<unknown> {
  return parseArchiveFile(path, await readFile(path, 'utf8').catch(() => ''));
}

/** It takes no lock, and does not sync: what a crash leaves is only a miss. */
export async function writeArchiveFile(path: string, value: object): Promise<void> {
  const temporary = `${path}.tmp-${randomBytes(6).toString('hex')}`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(temporary, JSON.stringify({ checksum: checksumOf(path, value), ...value }));
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}
