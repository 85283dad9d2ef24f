import { existsSync } from 'node:fs';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { readCached, stepKey } from '../../corpus/files/cache.ts';
import { documentId } from '../../corpus/records/document.ts';
import { isCurrent, listCursor, readPageList } from '../../corpus/records/page-list.ts';
import { LEAST_PAGES } from '../../corpus/repeats/furniture.ts';
import { type HostRepeats, readRepeats, siteHost, writeRepeats } from '../../corpus/repeats/stored.ts';
import { eachUnit } from '../../corpus/run/context.ts';
import { extractionKey } from '../settings.ts';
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

async function samplesOf({ layout, proposed }: CatalogRun): Promise<[host: string, pages: Sampled[]][]> {
  const samples = new Map<string, Sampled[]>();
  for await (const pages of readPageList(layout, { proposed })) {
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
function unitsFor(extracted: Map<number, string>, samples: Sampled[][]): LearnInput[] {
  const units: Sampled[][] = [];
  for (const sample of samples) {
    if ((units.at(-1)?.length ?? PAGES_IN_UNIT) + sample.length > PAGES_IN_UNIT) units.push([]);
    units[units.length - 1].push(...sample);
  }
  return units.map((pages) =>
    [...extracted].flatMap(([segment, name]): LearnInput => {
      const records = pages.filter((page) => page.segment === segment).map(({ record }) => record);
      return records.length > 0 ? [[name, records]] : [];
    }),
  );
}

/**
 * Looks again at each host whose sample has changed, and gives the furniture of all. What was furniture once stays so:
 * else it would come back into the last pages that have it.
 */
export async function learnRepeats(run: CatalogRun, extracted: Map<number, string>): Promise<Map<string, HostRepeats>> {
  const { layout, catalog } = run;
  const hosts = await readRepeats(layout);
  if (!existsSync(layout.pages)) return hosts;
  const settings = extractionKey(run.options);
  const seen = (): string =>
    stepKey('strip', settings, listCursor(layout), [...hosts.values()].map(({ sample }) => sample).sort());
  if (!run.proposed && catalog.setting('repeats') === seen()) return hosts;
  const due = (await samplesOf(run))
    .map(([host, pages]) => ({ host, pages, sample: stepKey('strip', settings, ...pages.map(({ record }) => record)) }))
    .filter(({ host, sample }) => hosts.get(host)?.sample !== sample);

  const units = unitsFor(
    extracted,
    due.map(({ pages }) => pages),
  );
  await eachUnit(run, 'extract', units, (unit) => run.executor.run('learn', unit));
  const learnt = new Map(units.flatMap((unit) => readCached<[string, string[]][]>(learntPath(layout, unit))));
  for (const { host, sample } of due) {
    const keys = new Set([...(hosts.get(host)?.keys ?? []), ...(learnt.get(host) ?? [])]);
    hosts.set(host, { host, sample, keys: [...keys].slice(-MOST_KEYS) });
  }
  if (due.length > 0) await writeRepeats(layout, hosts.values());
  catalog.set('repeats', run.proposed ? null : seen());
  return hosts;
}
