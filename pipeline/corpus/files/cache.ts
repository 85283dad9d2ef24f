import { existsSync } from 'node:fs';
import { writeAtomic } from './atomic.ts';
import { readChecked } from './checksum.ts';

/** Keeps a value in `cache/`, as JSON with a checksum. */
export function writeCached(path: string, value: unknown): Promise<void> {
  return writeAtomic(path, (output) => output.line(JSON.stringify(value)), { trailer: true });
}

/** `otherwise` is for a file that may be missing. */
export function readCached<T>(path: string, otherwise?: T): T {
  return otherwise !== undefined && !existsSync(path) ? otherwise : JSON.parse(readChecked(path).toString());
}
