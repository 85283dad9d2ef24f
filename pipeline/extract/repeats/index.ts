import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readCached, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { extractedFiles, type Part, readFacts, strippedNamesPath } from '../../corpus/records/parts.ts';
import { passagesPath, siteHost } from '../../corpus/repeats/stored.ts';
import { eachUnit, type Run } from '../../corpus/run/context.ts';
import { unitKey } from '../../corpus/run/units.ts';
import { learnRepeats } from './learn.ts';
import type { StripInput } from './strip-unit.ts';

const hostsPath = (layout: Layout, part: string): string => join(layout.extracted, `${part}.hosts`);

async function hostsIn(layout: Layout, part: string): Promise<string[]> {
  const path = hostsPath(layout, part);
  if (!existsSync(path))
    await writeCached(path, [...new Set(readFacts(layout, part).flatMap(({ url }) => siteHost(url) ?? []))]);
  return readCached(path);
}

/**
 * Gives each part that may hold furniture a twin without it, named after the furniture of its own hosts. So a new
 * passage on one host leaves the other hosts' parts as they are. Returns the paths of all that belongs to the twins.
 */
export async function stripRepeats(run: Run, parts: Part[]): Promise<string[]> {
  const { layout } = run;
  if (!run.options.stripRepeats) {
    rmSync(layout.repeats, { force: true });
    return [];
  }
  const repeats = await learnRepeats(run, parts);
  const twins: StripInput[] = [];
  for (const { name: whole } of parts) {
    const furniture = (await hostsIn(layout, whole))
      .map((host): [string, string[]] => [host, repeats.get(host)?.keys ?? []])
      .filter(([, keys]) => keys.length > 0);
    const [segment, key, bytes] = whole.split('-');
    if (furniture.length > 0) twins.push({ whole, furniture, part: `${segment}-${unitKey(key, furniture)}-${bytes}` });
  }
  const filesOf = ({ part }: StripInput): string[] => [...extractedFiles(layout, part), passagesPath(layout, part)];
  const due = twins.filter((twin) => !filesOf(twin).every(existsSync));
  await eachUnit(run, 'extract', due, (twin) => run.executor.run('strip', twin));
  await writeCached(strippedNamesPath(layout), Object.fromEntries(twins.map(({ whole, part }) => [whole, part])));
  return [strippedNamesPath(layout), ...parts.map(({ name }) => hostsPath(layout, name)), ...twins.flatMap(filesOf)];
}
