import type { Remarks } from '../catalog/schema.ts';
import { messageOf } from '../corpus/errors.ts';
import type { Extracted } from '../corpus/records/documents-file.ts';
import { SEGMENT_VERSIONS } from '../corpus/records/parts.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { overLimit, type StepsOverLimit, type UnitContext } from '../corpus/run/units.ts';
import type { FilterOptionName } from '../options/declarations.ts';
import { Sites } from '../options/sites.ts';
import { type LoadedFilter, loadPlugins } from '../plugins/load.ts';
import { hookName } from '../plugins/record.ts';
import type { Filter, FilterInput, FilterValues, Judgement } from './filter.ts';
import { FILTERS } from './filters/index.ts';
import type { FilterSettings } from './judgements.ts';

type Answer = (Judgement & { failed?: true }) | undefined;

/** A filter that is turned on. `line` is the page's position in its part. */
interface ActiveFilter {
  name: string;
  plugin?: string;
  judge(page: FilterInput, line: number): Answer | Promise<Answer>;
}

const MAX_DETAIL_LENGTH = 500;
/** A page that hangs a filter costs the whole time limit, so one that hangs on every page must be found out early. */
const MAX_EARLY_OVERRUNS = 5;

function activate({ name, prepare }: Filter, values: Record<string, unknown>): ActiveFilter[] {
  const judge = prepare(values as FilterValues);
  return judge ? [{ name, judge }] : [];
}

/** Runs the filters of plug-ins within the limits on one document. One that fails drops the page, and says why. */
function guarded(filters: LoadedFilter[], stepsOverLimit: StepsOverLimit, step: UnitContext['step']): ActiveFilter[] {
  return filters.map((filter, position) => {
    let calls = 0;
    let overruns = 0;
    const judge = async (page: FilterInput, line: number): Promise<Answer> => {
      // The lower steps are those of extraction.
      const index = SEGMENT_VERSIONS + line * filters.length + position;
      calls++;
      if (stepsOverLimit[index]) {
        const { detail } = overLimit(stepsOverLimit[index], 'filtering');
        if (++overruns >= MAX_EARLY_OVERRUNS && overruns > calls / 2)
          throw new Error(`${hookName('filter', filter)} fails on most documents: ${detail}.`);
        return { drop: detail, failed: true };
      }
      const { document } = page;
      step(index);
      try {
        return await filter.judge(document);
      } catch (error) {
        return { drop: `it failed: ${messageOf(error)}`, failed: true };
      } finally {
        step(null);
      }
    };
    return { name: filter.name, plugin: filter.plugin, judge };
  });
}

function failureOf(filterName: string, { drop, reason = 'filtered' }: Judgement): Failure | undefined {
  if (!drop) return undefined;
  if (reason !== 'filtered') return { reason, detail: drop };
  return { reason, detail: `${filterName}: ${drop.slice(0, MAX_DETAIL_LENGTH).toWellFormed()}` };
}

/** Asks the filters in turn, until one drops the page. */
async function judgePage({ facts, document }: Extracted, line: number, filters: ActiveFilter[]): Promise<Remarks> {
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
  const remarks: Remarks = facts.opt_outs.length > 0 ? { optOuts: facts.opt_outs } : {};
  if (facts.canonical_url) remarks.canonical = facts.canonical_url === url || facts.canonical_url;
  if (facts.misdeclaresLanguage) remarks.misdeclaresLanguage = true;
  const calls = facts.pluginCall ? [facts.pluginCall] : [];
  for (const filter of filters) {
    let answer: Answer;
    try {
      const given = filter.judge(page, line);
      // Most filters answer at once, and waiting for each would cost more than they do.
      answer = given instanceof Promise ? await given : given;
    } catch (error) {
      throw filter.plugin
        ? error
        : new Error(`The filter ${filter.name} failed on ${url}: ${messageOf(error)}`, { cause: error });
    }
    if (filter.plugin) calls.push({ hook: hookName('filter', filter), failed: answer?.failed ?? false });
    if (!answer) continue;
    for (const [name, score] of Object.entries(answer.scores ?? {}))
      remarks.scores = { ...remarks.scores, [`${filter.name}.${name}`]: score };
    remarks.failure = failureOf(filter.name, answer);
    if (remarks.failure) break;
  }
  if (needsJavaScript && (remarks.failure?.reason ?? 'too-short') === 'too-short') remarks.needsJavaScript = true;
  if (quality_flags.includes('unread-pages') && remarks.failure?.reason !== 'excluded') remarks.hasUnreadPages = true;
  // With --exclude, a user can set aside the files that a plug-in cannot read.
  if (calls.length > 0 && remarks.failure?.reason !== 'excluded') remarks.pluginCalls = calls;
  return remarks;
}

/** Gives what judges each Document of a part by itself. Which of them are current is not its concern. */
export async function judgeOf(
  settings: FilterSettings,
  stepsOverLimit: StepsOverLimit,
  { pluginFiles, step }: UnitContext,
): Promise<(extracted: Extracted, line: number) => Promise<Remarks>> {
  const loaded = (await loadPlugins(settings.plugins, pluginFiles)).flatMap((plugin) => plugin.filters);
  const ofPlugins = guarded(loaded, stepsOverLimit, step);
  const filtersAt = new Sites<FilterOptionName>(settings).perSite((values): ActiveFilter[] => [
    ...FILTERS.flatMap((filter) => activate(filter, values)),
    ...ofPlugins,
  ]);
  return (extracted, line) => judgePage(extracted, line, filtersAt(extracted.facts.url));
}
