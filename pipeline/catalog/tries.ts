import type { Catalog } from './catalog.ts';

/** By segment, how often it has been visited again under the same settings. That is part of its files' names. */
export const triesOf = (catalog: Catalog): Record<number, number> => catalog.setting('tries') ?? {};

/** Has the next visit try again what failed in these segments for a cause that may pass. Their other results stay. */
export function visitAgain(catalog: Catalog, segments: Iterable<number>): void {
  const tries = triesOf(catalog);
  for (const segment of new Set(segments)) tries[segment] = (tries[segment] ?? 0) + 1;
  catalog.set('tries', tries);
}
