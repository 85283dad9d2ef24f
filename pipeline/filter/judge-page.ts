import type { Remarks } from '../catalog/schema.ts';
import { messageOf } from '../corpus/errors.ts';
import type { Extracted, Facts, PluginCall } from '../corpus/records/documents-file.ts';
import { type Failure, isSkipped } from '../corpus/records/reasons.ts';
import type { StepsOverLimit, UnitContext } from '../corpus/run/units.ts';
import type { FilterOptionName } from '../options/declarations.ts';
import { Sites } from '../options/sites.ts';
import { loadPlugins } from '../plugins/load.ts';
import type { Filter, FilterInput, FilterValues, Judge, Judgement } from './filter.ts';
import { FILTERS } from './filters/index.ts';
import { guarded } from './guarded.ts';
import type { FilterSettings } from './judgements.ts';

/** A built-in filter that is turned on. */
interface ActiveFilter {
  name: string;
  judge: Judge;
}

/** A page on its way through the filters. `line` is its position in its part. */
interface Case extends Pick<Extracted, 'facts' | 'document'> {
  line: number;
  remarks: Remarks;
  calls: PluginCall[];
}

export interface PartJudge {
  /** How many Documents it would like at a time. Null if no plug-in has a say. */
  batchSize: number | null;
  /** Gives the remarks on each. Which of them are current is not its concern. */
  judge(batch: [extracted: Extracted, line: number][]): Promise<Remarks[]>;
}

const MAX_DETAIL_LENGTH = 500;

function activate({ name, prepare }: Filter, values: Record<string, unknown>): ActiveFilter[] {
  const judge = prepare(values as FilterValues);
  return judge ? [{ name, judge }] : [];
}

function failureOf(filterName: string, { drop, reason = 'filtered' }: Judgement): Failure | undefined {
  if (!drop) return undefined;
  if (reason !== 'filtered') return { reason, detail: drop };
  return { reason, detail: `${filterName}: ${drop.slice(0, MAX_DETAIL_LENGTH).toWellFormed()}` };
}

function note(remarks: Remarks, filterName: string, answer: Judgement): void {
  for (const [name, score] of Object.entries(answer.scores ?? {}))
    remarks.scores = { ...remarks.scores, [`${filterName}.${name}`]: score };
  remarks.failure = failureOf(filterName, answer);
}

function firstRemarks({ url, opt_outs, canonical_url, misdeclaresLanguage }: Facts): Remarks {
  const remarks: Remarks = opt_outs.length > 0 ? { optOuts: opt_outs } : {};
  if (canonical_url) remarks.canonical = canonical_url === url || canonical_url;
  if (misdeclaresLanguage) remarks.misdeclaresLanguage = true;
  return remarks;
}

/** Asks the filters in turn, until one drops the page. */
async function askBuiltIn({ facts, document, remarks }: Case, filters: ActiveFilter[]): Promise<void> {
  const { url, language, quality_flags, characters, needsJavaScript, rejection } = facts;
  const page: FilterInput = {
    url,
    language,
    quality_flags,
    characters,
    needsJavaScript,
    rejection,
    get document() {
      return Object.freeze(document());
    },
  };
  for (const filter of filters) {
    try {
      const given = filter.judge(page);
      // Most filters answer at once, and waiting for each would cost more than they do.
      const answer = given instanceof Promise ? await given : given;
      if (answer) note(remarks, filter.name, answer);
    } catch (error) {
      throw new Error(`The filter ${filter.name} failed on ${url}: ${messageOf(error)}`, { cause: error });
    }
    if (remarks.failure) break;
  }
}

function lastRemarks({ facts: { needsJavaScript, quality_flags, rejection }, remarks, calls }: Case): Remarks {
  if (isSkipped(rejection)) remarks.skipped = true;
  if (needsJavaScript && (remarks.failure?.reason ?? 'too-short') === 'too-short') remarks.needsJavaScript = true;
  if (quality_flags.includes('unread-pages') && remarks.failure?.reason !== 'excluded') remarks.hasUnreadPages = true;
  // With --exclude, a user can set aside the files that a plug-in cannot read.
  if (calls.length > 0 && remarks.failure?.reason !== 'excluded') remarks.pluginCalls = calls;
  return remarks;
}

export async function judgeOf(
  settings: FilterSettings,
  stepsOverLimit: StepsOverLimit,
  { pluginFiles, step }: UnitContext,
): Promise<PartJudge> {
  const loaded = (await loadPlugins(settings.plugins, pluginFiles)).flatMap((plugin) => plugin.filters);
  const ofPlugins = guarded(loaded, stepsOverLimit, step);
  const filtersAt = new Sites<FilterOptionName>(settings).perSite((values) =>
    FILTERS.flatMap((filter) => activate(filter, values)),
  );
  const judge: PartJudge['judge'] = async (batch) => {
    const cases = batch.map(([{ facts, document }, line]): Case => {
      return { facts, document, line, remarks: firstRemarks(facts), calls: [...(facts.pluginCalls ?? [])] };
    });
    for (const own of cases) await askBuiltIn(own, filtersAt(own.facts.url, own.facts.origin));
    for (const filter of ofPlugins) {
      const open = cases.filter(({ remarks }) => !remarks.failure);
      for (const [at, answer] of (await filter.judge(open)).entries()) {
        open[at].calls.push({ hook: filter.hook, failed: answer.failed ?? false });
        note(open[at].remarks, filter.name, answer);
      }
    }
    return cases.map(lastRemarks);
  };
  return { batchSize: loaded.length > 0 ? Math.max(1, ...loaded.map(({ batchSize }) => batchSize)) : null, judge };
}
