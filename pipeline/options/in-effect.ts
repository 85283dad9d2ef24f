import type { Config } from '../corpus/config.ts';
import { OPTIONS, type OptionName, type Options } from './declarations.ts';
import { dedupMode } from './dedup-mode.ts';
import { storedPart } from './resolve.ts';
import type { Settings } from './settings.ts';
import { isPath } from './site.ts';
import { Sites } from './sites.ts';

const GROUPS_OF_THE_WEB: string[] = ['scope', 'network', 'render', 'refresh'];

const isOff = (value: unknown): boolean => value === null || value === false || String(value) === '';

/** The stored options that bear on a corpus: without those that are off, or that nothing in it could have used. */
export function optionsInEffect({ seeds, seedFiles, ingested }: Config, settings: Settings): Partial<Options> {
  const { sites, chunk, split, keepsShortPages } = settings;
  const crawls = seeds.length > 0 || seedFiles.some(({ urls }) => urls.length > 0) || !sites.every(isPath);
  const ingests = ingested.length > 0 || seedFiles.some(({ paths }) => paths.length > 0) || sites.some(isPath);
  const dedup = dedupMode(settings);
  const isChosen = (name: OptionName): boolean => String(settings[name]) !== String(OPTIONS[name].default);
  const matters: Partial<Record<OptionName, boolean>> = {
    prune: true,
    // Its name also picks the rules of an archive's robots.txt.
    userAgent: crawls || isChosen('userAgent'),
    waitFor: crawls && !new Sites(settings).valuesOf('render').every(isOff),
    extractors: crawls || isChosen('extractors'),
    links: isChosen('links'),
    changes: isChosen('changes'),
    sourceCode: ingests,
    encoding: ingests,
    chunkOverlap: chunk !== null,
    threshold: dedup === 'safe' || dedup === 'near' || split.length > 0,
  };
  const isInEffect = (name: OptionName): boolean =>
    matters[name] ?? (crawls || !GROUPS_OF_THE_WEB.includes(OPTIONS[name].group));
  const all = storedPart({ ...settings, dedup, ...(keepsShortPages && { minLength: 0 }) });
  return Object.fromEntries(
    Object.entries(all).filter(([name, value]) => !isOff(value) && isInEffect(name as OptionName)),
  );
}
