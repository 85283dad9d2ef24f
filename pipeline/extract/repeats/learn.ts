import { existsSync } from 'node:fs';
import { readCached } from '../../corpus/files/cache.ts';
import { documentId } from '../../corpus/records/document.ts';
import { isCurrent, readPageList } from '../../corpus/records/page-list.ts';
import { extractionSettings, type Part, readFacts } from '../../corpus/records/parts.ts';
import { LEAST_PAGES } from '../../corpus/repeats/furniture.ts';
import { type HostRepeats, readRepeats, siteHost, writeRepeats } from '../../corpus/repeats/stored.ts';
import { eachUnit, type Run } from '../../corpus/run/context.ts';
import { unitKey } from '../../corpus/run/units.ts';
import { type LearnInput, learntPath } from './learn-unit.ts';

/** A host is known by the pages with the lowest ids. That is as good as a draw, and new pages change it little. */
const SAMPLE_PAGES = 300;
const PAGES_IN_UNIT = 1000;
/** A site with a new banner every day would add to its set for ever. */
const MOST_KEYS = 2000;

interface Sampled {
  id: string;
  segment: number;
  record: string;
}

const lowest = (pages: Sampled[]): Sampled[] => pages.sort((a, b) => (a.id < b.id ? -1 : 1)).slice(0, SAMPLE_PAGES);

async function samplesOf({ layout }: Run): Promise<[host: string, pages: Sampled[]][]> {
  const samples = new Map<string, Sampled[]>();
  for await (const pages of readPageList(layout)) {
    for (const { url, segment, record } of pages.filter(isCurrent)) {
      const host = siteHost(url);
      if (host === null) continue;
      const sample = samples.get(host) ?? [];
      sample.push({ id: documentId(url).slice(0, 12), segment, record });
      samples.set(host, sample.length < 2 * SAMPLE_PAGES ? sample : lowest(sample));
    }
  }
  return [...samples].flatMap(([host, pages]) => (pages.length < LEAST_PAGES ? [] : [[host, lowest(pages)]]));
}

/** A host's sample stays within one unit. */
function unitsFor({ layout }: Run, parts: Part[], samples: Sampled[][]): LearnInput[] {
  const units: LearnInput[] = [];
  const unitOf = new Map<string, LearnInput>();
  let pages = PAGES_IN_UNIT;
  for (const sample of samples) {
    if (pages + sample.length > PAGES_IN_UNIT) {
      units.push([]);
      pages = 0;
    }
    pages += sample.length;
    for (const { record } of sample) unitOf.set(record, units[units.length - 1]);
  }
  const segments = new Set(samples.flat().map(({ segment }) => segment));
  for (const { name } of parts.filter(({ segment }) => segments.has(segment))) {
    for (const [line, { record }] of readFacts(layout, name).entries()) {
      const unit = unitOf.get(record);
      if (unit?.at(-1)?.[0] === name) unit.at(-1)?.[1].push(line);
      else unit?.push([name, [line]]);
    }
  }
  return units;
}

/**
 * Looks again at each host whose sample has changed, and gives the furniture of all. What was furniture once stays so:
 * else it would come back into the last pages that have it.
 */
export async function learnRepeats(run: Run, parts: Part[]): Promise<Map<string, HostRepeats>> {
  const { layout } = run;
  const hosts = await readRepeats(layout);
  const settings = unitKey(extractionSettings(run.options));
  const due = (existsSync(layout.pages) ? await samplesOf(run) : [])
    .map(([host, pages]) => ({ host, pages, sample: unitKey(settings, ...pages.map(({ record }) => record)) }))
    .filter(({ host, sample }) => hosts.get(host)?.sample !== sample);
  if (due.length === 0) return hosts;

  const units = unitsFor(
    run,
    parts,
    due.map(({ pages }) => pages),
  );
  await eachUnit(run, 'extract', units, (unit) => run.executor.run('learn', unit));
  const learnt = new Map(units.flatMap((unit) => readCached<[string, string[]][]>(learntPath(layout, unit))));
  for (const { host, sample } of due) {
    const keys = new Set([...(hosts.get(host)?.keys ?? []), ...(learnt.get(host) ?? [])]);
    hosts.set(host, { host, sample, keys: [...keys].slice(-MOST_KEYS) });
  }
  await writeRepeats(layout, hosts.values());
  return hosts;
}
