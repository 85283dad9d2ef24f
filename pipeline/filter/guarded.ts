// Runs the filters of plug-ins within the limits on one document. One that fails drops the page, and says why.

import { messageOf } from '../corpus/errors.ts';
import type { Document } from '../corpus/records/document.ts';
import { SEGMENT_VERSIONS } from '../corpus/records/parts.ts';
import { overLimit, type StepsOverLimit, type UnitContext } from '../corpus/run/units.ts';
import type { LoadedFilter } from '../plugins/load.ts';
import { hookName } from '../plugins/record.ts';
import type { Judgement } from './filter.ts';

export type Answer = Judgement & { failed?: true };

/** `line` is the page's position in its part. */
interface Asked {
  line: number;
  document(): Document;
}

export interface GuardedFilter {
  name: string;
  hook: string;
  /** Gives an answer for each page. */
  judge(pages: Asked[]): Promise<Answer[]>;
}

/** A page that hangs a filter costs the whole time limit, so one that hangs on every page must be found out early. */
const MAX_EARLY_OVERRUNS = 5;

export function guarded(
  filters: LoadedFilter[],
  stepsOverLimit: StepsOverLimit,
  step: UnitContext['step'],
): GuardedFilter[] {
  return filters.map((filter, position) => {
    const hook = hookName('filter', filter);
    let { batchSize } = filter;
    let calls = 0;
    let overruns = 0;

    // The lower steps are those of extraction. A batch has another than its first page alone.
    const stepOf = (pages: Asked[]): number =>
      SEGMENT_VERSIONS + 2 * (pages[0].line * filters.length + position) + Number(pages.length > 1);
    const call = async (pages: Asked[]): Promise<Answer[] | string> => {
      const documents = pages.map((page) => Object.freeze(page.document()));
      step(stepOf(pages));
      try {
        return await filter.judge(documents);
      } catch (error) {
        return `it failed: ${messageOf(error)}`;
      } finally {
        step(null);
      }
    };

    const alone = async (page: Asked): Promise<Answer> => {
      const limit = stepsOverLimit[stepOf([page])];
      const given = limit ? overLimit(limit, 'filtering').detail : await call([page]);
      calls++;
      if (limit && ++overruns >= MAX_EARLY_OVERRUNS && overruns > calls / 2)
        throw new Error(`${hook} fails on most documents: ${given}.`);
      return typeof given === 'string' ? { drop: given, failed: true } : given[0];
    };

    /** A batch that fails is asked about again page by page, so that no page is dropped for its neighbour. */
    const together = async (pages: Asked[]): Promise<Answer[]> => {
      const isOverLimit = pages.length > 1 && stepsOverLimit[stepOf(pages)];
      // The filter may be too slow for its batches, and each would then cost the whole limit.
      if (isOverLimit) batchSize = 1;
      const given = pages.length > 1 && !isOverLimit && (await call(pages));
      if (Array.isArray(given)) {
        calls += pages.length;
        return given;
      }
      const answers: Answer[] = [];
      for (const page of pages) answers.push(await alone(page));
      return answers;
    };

    const judge = async (pages: Asked[]): Promise<Answer[]> => {
      const answers: Answer[] = [];
      while (answers.length < pages.length)
        answers.push(...(await together(pages.slice(answers.length, answers.length + batchSize))));
      return answers;
    };
    return { name: filter.name, hook, judge };
  });
}
