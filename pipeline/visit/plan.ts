// Names the files that a visit to each raw segment leaves under today's settings.

import { existsSync } from 'node:fs';
import type { CatalogRun } from '../catalog/catalog.ts';
import { triesOf } from '../catalog/tries.ts';
import { namesIn } from '../corpus/files/atomic.ts';
import { cachedNames, cachePath, type Step, stepKey } from '../corpus/files/cache.ts';
import { type Layout, serial } from '../corpus/files/layout.ts';
import { memberFiles } from '../corpus/files/members.ts';
import type { Document } from '../corpus/records/document.ts';
import { isExtracted } from '../corpus/records/documents-file.ts';
import type { Part } from '../corpus/records/parts.ts';
import { isStripped } from '../corpus/repeats/stored.ts';
import type { Dtype } from '../corpus/tokens/token-format.ts';
import { listSegments } from '../corpus/warc/segments.ts';
import { signaturesFile } from '../dedup/signed.ts';
import type { ChunkSize } from '../export/chunks/cut.ts';
import type { ExtractInput } from '../extract/index.ts';
import type { Furniture } from '../extract/repeats/index.ts';
import { extractionKey, extractionSettings } from '../extract/settings.ts';
import { FILTERS } from '../filter/filters/index.ts';
import { type FilterSettings, filterSettings } from '../filter/judgements.ts';
import type { Settings } from '../options/settings.ts';
import { siteTable } from '../options/sites.ts';

export interface Visit extends Omit<ExtractInput, 'earlier'> {
  /** The segments from this one up to that may have held its records, before `forget` or `compact` rewrote them. */
  nextSegment: number;
  /** The name of its Documents as extraction makes them. */
  extracted: string;
  /** Without these, it only extracts. */
  part?: Part;
  steps?: Steps;
}

/** The settings of the steps after extraction, and their keys. */
export interface Steps {
  furniture: Furniture;
  /** The name of its `Cuts` in the cache, under `--drop-lines`. */
  cuts?: string;
  filters: FilterSettings;
  tokenizer: string | null;
  /** In which the token ids are kept, if they are. */
  dtype: Dtype | null;
  size: ChunkSize | null;
  keys: Record<'judge' | 'sign' | 'count' | 'tokens' | 'cut', string>;
}

/** What the unit is given: with the names of earlier Documents and of earlier visits, whose results it need not redo. */
export type VisitInput = Visit & { earlier: string[]; earlierVisits: string[] };

/** By segment, the last good Documents of some pages. */
export type StandIns = Map<number, Record<string, Document>>;

/** By segment, what `--strip-repeats` and `--drop-lines` take out. */
export interface Repeats {
  furniture?: Map<number, Furniture>;
  cuts?: Map<number, string>;
}

export const nameOf = (visit: Visit): string => visit.part?.name ?? visit.extracted;

/** The globs by which pages are passed over. What strips repeated text learns it from all pages, so there are none then. */
export function globsToSkip(options: Settings): ExtractInput['globs'] {
  const { extractsAll, stripRepeats, dropLines } = options;
  const globs = siteTable(options, ['include', 'exclude']);
  const hasAny = globs.include.length + globs.exclude.length + globs.sites.length > 0;
  return hasAny && !extractsAll && !stripRepeats && dropLines === null ? globs : undefined;
}

export function planExtraction({ layout, catalog, options }: CatalogRun, standIns?: StandIns): Visit[] {
  const [settings, key] = [extractionSettings(options), extractionKey(options)];
  const [tries, globs] = [triesOf(catalog), globsToSkip(options)];
  return listSegments(layout).map(({ id, bytes }, at, segments) => ({
    segment: id,
    nextSegment: segments[at + 1]?.id ?? Number.MAX_SAFE_INTEGER,
    extracted: `${serial(id)}-${key}-${bytes}-${tries[id] ?? 0}`,
    settings,
    standIns: standIns?.get(id),
    blocklists: options.blocklists,
    globs,
  }));
}

export function planVisits(run: CatalogRun, standIns?: StandIns, repeats: Repeats = {}): Visit[] {
  const { counter, chunk, chunkOverlap } = run.options;
  const filters = filterSettings(run.options);
  const tokenizer = counter?.key ?? null;
  const dtype = counter?.format?.dtype ?? null;
  const size = chunk !== null && counter ? { chunk, chunkOverlap } : null;
  const filterNames = FILTERS.map(({ name }) => name);
  const keys = {
    judge: stepKey('judge', filters, filterNames, extractionKey(run.options)),
    sign: stepKey('sign'),
    count: stepKey('count', tokenizer),
    tokens: stepKey('tokens', stepKey('count', tokenizer), dtype),
    cut: stepKey('cut', tokenizer, size),
  };
  return planExtraction(run, standIns).map((visit) => {
    const { segment, extracted } = visit;
    const furniture = repeats.furniture?.get(segment) ?? [];
    const cuts = repeats.cuts?.get(segment);
    const named = (step: Step, ...inputs: unknown[]): string => `${serial(segment)}-${stepKey(step, ...inputs)}`;
    const documents = furniture.length > 0 || cuts ? named('strip', extracted, furniture, cuts) : extracted;
    const part = {
      segment,
      name: named('visit', documents, keys),
      documents,
      signed: named('sign', documents, keys.judge),
      chunks: size && named('cut', documents, keys.judge, keys.cut),
      tokens: dtype && named('tokens', documents, keys.judge, keys.tokens),
    };
    return { ...visit, part, steps: { furniture, cuts, filters, tokenizer, dtype, size, keys } };
  });
}

export function filesOfPart(layout: Layout, { name, signed, chunks, tokens }: Part): string[] {
  const ofChunks = chunks ? memberFiles(cachePath(layout, 'cut', chunks), 'chunks') : [];
  const ofTokens = tokens ? [cachePath(layout, 'tokens', tokens)] : [];
  return [
    cachePath(layout, 'visit', name),
    signaturesFile(cachePath(layout, 'sign', signed)),
    ...ofChunks,
    ...ofTokens,
  ];
}

export function isDone(layout: Layout, { extracted, part }: Visit): boolean {
  if (!part || !isExtracted(layout, extracted)) return isExtracted(layout, extracted);
  return (
    (part.documents === extracted || isStripped(layout, part.documents)) && filesOfPart(layout, part).every(existsSync)
  );
}

export function withEarlier(layout: Layout, visit: Visit): VisitInput {
  const mayHaveHeld = (name: string): boolean => {
    const segment = Number.parseInt(name, 10);
    return segment >= visit.segment && segment < visit.nextSegment;
  };
  const [, key] = visit.extracted.split('-');
  const earlier = namesIn(layout.extracted)
    .flatMap((file) => /^(.*)\.facts$/.exec(file)?.[1] ?? [])
    .filter((name) => mayHaveHeld(name) && name.split('-')[1] === key && isExtracted(layout, name));
  return { ...visit, earlier, earlierVisits: cachedNames(layout, 'visit').filter(mayHaveHeld) };
}
