import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeJson } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';

/** A host whose documents were kept as they were, against what it answered tonight. */
export interface Held {
  host: string;
  documents: number;
}

const heldPath = (layout: Layout): string => join(layout.root, 'held.json');

/** Notes holds until a run has lived to report them. Gives them, with those that a killed run left unreported. */
export async function noteHeld(layout: Layout, held: Held[]): Promise<Held[]> {
  const earlier: Held[] = existsSync(heldPath(layout)) ? JSON.parse(readFileSync(heldPath(layout), 'utf8')) : [];
  const all = [...new Map([...earlier, ...held].map((hold) => [hold.host, hold])).values()];
  if (held.length > 0) await writeJson(heldPath(layout), all);
  return all;
}

export function clearHeld(layout: Layout): void {
  rmSync(heldPath(layout), { force: true });
}
