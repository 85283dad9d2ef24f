import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeJson } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';

/** A host whose documents were kept as they were, against what it answered tonight. */
export interface Withheld {
  host: string;
  documents: number;
}

const withheldPath = (layout: Layout): string => join(layout.root, 'withheld.json');

/** Keeps these on disk until a run has reported them. Gives them, with those that a killed run left unreported. */
export async function noteWithheld(layout: Layout, withheld: Withheld[]): Promise<Withheld[]> {
  const earlier: Withheld[] = existsSync(withheldPath(layout))
    ? JSON.parse(readFileSync(withheldPath(layout), 'utf8'))
    : [];
  const all = [...new Map([...earlier, ...withheld].map((losses) => [losses.host, losses])).values()];
  if (withheld.length > 0) await writeJson(withheldPath(layout), all);
  return all;
}

export function clearWithheld(layout: Layout): void {
  rmSync(withheldPath(layout), { force: true });
}
