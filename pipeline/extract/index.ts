import { BATCH, inBatches } from '../corpus/batches.ts';
import { type Blocklist, blockerOf } from '../corpus/blocklists/lookup.ts';
import type { Document } from '../corpus/records/document.ts';
import { type Extracted, extractedOf, type Facts, readExtracted } from '../corpus/records/documents-file.ts';
import { keptIds } from '../corpus/records/ids.ts';
import { unionOf } from '../corpus/records/opt-outs.ts';
import { type RawPage, STAND_IN } from '../corpus/records/raw-page.ts';
import { type Failure, isSkipped, NOT_EXTRACTED } from '../corpus/records/reasons.ts';
import { overLimit, type StepsOverLimit, type UnitContext } from '../corpus/run/units.ts';
import { includeMatcher } from '../corpus/urls/included.ts';
import { readSegment } from '../corpus/warc/segments.ts';
import { Sites, type SiteTable } from '../options/sites.ts';
import type { LoadedTransform } from '../plugins/load.ts';
import { hookName } from '../plugins/record.ts';
import { ocrCacheOf } from './ocr/cache.ts';
import { requireTesseract } from './ocr/tesseract.ts';
import { type Extraction, extractPage, failedExtraction, type PageOptions } from './page.ts';
import { pageOptions } from './page-options.ts';
import type { ExtractionSettings } from './settings.ts';

/** Few runs need it, and it loads a Markdown parser. */
const standIn = async (page: RawPage, exported: Document, options: PageOptions): Promise<Extraction> =>
  (await import('./stand-in.ts')).standIn(page, exported, options);

export interface ExtractInput {
  segment: number;
  settings: ExtractionSettings;
  /** The files in `extracted/` that held some of its records under the same settings. Those are not read again. */
  earlier: string[];
  /** By URL, the last exported Documents of pages that have run past a limit. If given, no page is tried again. */
  standIns?: Record<string, Document>;
  /** Their pages are not extracted. See visit/passed-over.ts. */
  blocklists?: Blocklist[];
  /** Nor are those that these drop. */
  globs?: SiteTable<'include' | 'exclude'>;
}

/** Each try costs the whole time limit. */
const MOST_TRIES = 3;
/** The lower steps are those of extraction and of filters. */
const FIRST_TRANSFORM_STEP = 2 ** 30;
/** So that a transform which hangs on every page is found out early. */
const MOST_EARLY_OVERRUNS = 5;

/**
 * A page may hang, or its converter be killed, through no fault of its own, as when memory is short. So that result is
 * not final. A page whose last good text stands in is tried for as long as it does.
 */
export function isToBeRetried({ overruns = 0, rejection }: Facts): boolean {
  return overruns > 0 && (overruns < MOST_TRIES || rejection === null);
}

const isShortRow = ({ kind, body }: RawPage): boolean => kind === 'row' && body.length < BATCH.bytes / 4;

/** Gives each record of a raw segment one Document. A record's position is its step, for the limits. */
export async function* extractSegment(
  { segment, settings, earlier, standIns, blocklists = [], globs }: ExtractInput,
  stepsOverLimit: StepsOverLimit,
  { layout, step, pluginFiles, convert }: UnitContext,
): AsyncGenerator<Extracted> {
  await requireTesseract(settings.ocr);
  const optionsAt = await pageOptions(settings, pluginFiles);
  const done = new Map(earlier.flatMap((name) => readExtracted(layout, name)).map((own) => [own.facts.record, own]));
  const ids = keptIds(layout);
  const blocker = blockerOf(layout, blocklists);
  const includedAt = globs && new Sites(globs).perSite(includeMatcher);
  const whyUnwanted = ({ url, origin }: RawPage): Failure | undefined =>
    blocker(url) ?? (includedAt?.(url, origin)(url) === false ? NOT_EXTRACTED : undefined);

  const stored = (page: RawPage, extraction: Extraction, overruns?: number): Extracted => {
    const { document, statedLanguage, declaredLanguage, rejection, needsJavaScript, pluginCalls, signposts } =
      extraction;
    const id = ids.get(document.url);
    return extractedOf(id ? { ...document, id } : document, {
      record: page.recordId,
      origin: page.origin,
      statedLanguage,
      declaredLanguage: declaredLanguage ?? undefined,
      misdeclaresLanguage: extraction.misdeclaresLanguage || undefined,
      rejection,
      needsJavaScript,
      coverage: extraction.coverage,
      shortfall: extraction.shortfall,
      measures: extraction.measures,
      carried: extraction.carried,
      pluginCalls,
      signposts: signposts?.length ? signposts : undefined,
      overruns,
    });
  };

  let transformOverruns = 0;
  /** Each transform has a step of its own, so that it is known which one ran past a limit. */
  const beginTransform = (transforms: readonly LoadedTransform[], position: number, at: number): string | undefined => {
    const index = FIRST_TRANSFORM_STEP + position * transforms.length + at;
    if (!stepsOverLimit[index]) return void step(index);
    const { detail } = overLimit(stepsOverLimit[index], 'it');
    if (++transformOverruns >= MOST_EARLY_OVERRUNS && transformOverruns > (position + 1) / 2)
      throw new Error(`${hookName('transform', transforms[at])} fails on most documents: ${detail}.`);
    return detail;
  };

  const extractOne = async (page: RawPage, position: number): Promise<Extracted> => {
    const own = optionsAt(page.url, page.origin);
    const ocr = own.ocr && { ...own.ocr, cache: ocrCacheOf(layout, page.recordId) };
    const options = Object.assign(own, {
      convert,
      ocr,
      beginTransform: (at: number) => beginTransform(own.transforms ?? [], position, at),
    });
    if (page.kind === STAND_IN) return stored(page, await standIn(page, JSON.parse(page.body.toString()), options));

    const unwanted = whyUnwanted(page);
    if (isSkipped(done.get(page.recordId)?.facts.rejection)) done.delete(page.recordId);
    const before = done.get(page.recordId);
    if (unwanted && (!before || before.facts.overruns))
      return stored(page, { ...failedExtraction(page, unwanted, options), pluginCalls: undefined });
    const { overruns = 0, opt_outs = [], pluginCalls = [] } = before?.facts ?? {};
    const lastGood = overruns > 0 && standIns?.[page.url];
    if (lastGood)
      return stored(
        page,
        await standIn(page, { ...lastGood, opt_outs: unionOf(lastGood.opt_outs, opt_outs) }, options),
        overruns,
      );
    const isFinal = before && (overruns > 0 ? !isToBeRetried(before.facts) : !pluginCalls.some(({ failed }) => failed));
    if (before && (isFinal || standIns)) return before;

    const limit = stepsOverLimit[position];
    step(position);
    const extraction = limit ? failedExtraction(page, overLimit(limit), options) : await extractPage(page, options);
    step(null);
    const { rejection } = extraction;
    if (!rejection || !(rejection.reason === 'timeout' || 'mayPass' in rejection)) return stored(page, extraction);
    const hasStandIn = before?.facts.rejection === null;
    return stored(page, hasStandIn ? await standIn(page, before.document(), options) : extraction, overruns + 1);
  };

  let position = 0;
  for await (const pages of inBatches(readSegment(layout, segment), ({ body }) => body.length)) {
    // Short rows come near no limit. Side by side, they take each part of extraction together, which is quicker.
    const areLight = settings.plugins.length === 0 && pages.every(isShortRow);
    if (areLight) for (const own of await Promise.all(pages.map((page) => extractOne(page, position++)))) yield own;
    else for (const page of pages) yield await extractOne(page, position++);
  }
}
