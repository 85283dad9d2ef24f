import { dirname } from 'node:path';
import type { Config } from '../corpus/config.ts';
import { actualPath, type Layout } from '../corpus/files/layout.ts';

/** Gives the encoding that was given with a file, or with the nearest folder around it. */
export function encodingFinder(layout: Layout, { encodings }: Config): (path: string) => string | null {
  const given = new Map(Object.entries(encodings).map(([stored, name]) => [actualPath(layout, stored), name]));
  const encodingAt = (path: string): string | null =>
    given.get(path) ?? (dirname(path) === path ? null : encodingAt(dirname(path)));
  return encodingAt;
}
