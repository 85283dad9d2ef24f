import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/measure.ts';

const ROOT = scratch();

/** It lasts until the table is done. */
export const newFolder = (): string => mkdtempSync(join(ROOT, 'run-'));

/** A folder for one run, which is deleted at once: the corpora of all rows would take gigabytes. */
export async function inFolder<T>(run: (folder: string) => Promise<T>): Promise<T> {
  const folder = newFolder();
  try {
    return await run(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .sort();

export const bytesIn = (folder: string): number => filesIn(folder).reduce((sum, path) => sum + statSync(path).size, 0);
