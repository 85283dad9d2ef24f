// `--require`. It goes by the catalog alone, so a new threshold reads no text and calls no plug-in.

import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import { citedCoverage } from '../catalog/pages.ts';
import type { Remarks, VersionRow } from '../catalog/schema.ts';
import { COVERAGE } from '../corpus/records/coverage.ts';
import { MEASURE_SCORES, measureAt } from '../corpus/records/measures.ts';
import type { PageEntry } from '../corpus/records/page-list.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import {
  BUILT_IN_SCORES,
  LANGUAGE_SCORE,
  parseRequirement,
  type Requirement,
  requiredScores,
  unknownScore,
} from '../options/scores.ts';
import type { Settings } from '../options/settings.ts';
import { Sites, siteTable } from '../options/sites.ts';

/** `coverage` is that of the cited version, as it is exported. */
export type Scored = Pick<VersionRow, 'measures' | 'language_score'> & { coverage: number | null };

/** Why a page falls short of what is required of it, if it does. */
export type Examine = (
  page: Pick<PageEntry, 'url' | 'source'>,
  version: Scored,
  remarks: Remarks,
) => Failure | undefined;

function scoreOf(score: string, version: Scored, { scores, carried }: Remarks): number | undefined {
  if (score === LANGUAGE_SCORE) return version.language_score ?? undefined;
  const at = MEASURE_SCORES.indexOf(score);
  const own = at >= 0 ? measureAt(version.measures, at) : score === COVERAGE ? version.coverage : undefined;
  return scores?.[score] ?? own ?? carried?.[score];
}

export function examinerOf(settings: Settings): Examine {
  if (requiredScores(settings).length === 0) return () => undefined;
  const requirementsAt = new Sites(siteTable(settings, ['require'])).perSite(({ require }) =>
    require.map((typed) => parseRequirement(typed) as Requirement),
  );
  return (page, version, remarks) => {
    for (const { score, sign, limit } of requirementsAt(page.url, page.source)) {
      const value = scoreOf(score, version, remarks);
      if (value === undefined || (sign === '>=' ? value >= limit : value <= limit)) continue;
      // The limit is left out, or a new one would change every page that stays dropped.
      return { reason: 'score', detail: `${score} is ${value}, which is too ${sign === '>=' ? 'low' : 'high'}` };
    }
    return undefined;
  };
}

const MOST_NAMES = 50;

/** Refuses a newly required score that no document has, unless its filter has yet to be given one. */
function requireGiven(catalog: Catalog, score: string): void {
  const given = "from versions, json_each(remarks, '$.scores')";
  if (catalog.get(`select 1 ${given} where key = ?`, score)) return;
  const wasCalled = "select 1 from versions, json_each(remarks, '$.pluginCalls') where value ->> 'hook' like ?";
  if (!catalog.get(`${wasCalled} and not value ->> 'failed'`, `The filter ${score.split('.', 1)[0]} of %`)) return;
  const names = catalog.all<{ key: string }>(`select distinct key ${given} order by key limit ${MOST_NAMES}`);
  const advice = ' The export is as it was. Give --require anew, or --unset require.';
  throw unknownScore(
    score,
    names.map(({ key }) => key),
    advice,
  );
}

/** Has the filter decide those pages again that other requirements give another verdict. */
export function noteRequirements({ catalog, options }: CatalogRun): void {
  const required = requiredScores(options);
  const checked = catalog.setting<string[]>('required scores') ?? [];
  for (const score of required)
    if (!BUILT_IN_SCORES.includes(score) && !checked.includes(score)) requireGiven(catalog, score);
  catalog.set('required scores', required);
  if (!catalog.set('requirements', siteTable(options, ['require']))) return;

  // All other failures come before this one.
  const examined = `select pages.rowid as page, pages.url, entry ->> 'source' as source, measures, language_score, remarks,
      ${required.includes(COVERAGE) ? citedCoverage('own') : 'null'} as coverage,
      iif(failure = 'score', failure_detail) as detail
    from pages cross join versions as own on own.id = current
    where failure is null or failure in ('score', 'over-budget', 'bridges-splits')`;
  type Row = Scored &
    Pick<PageEntry, 'url' | 'source'> & { page: number; remarks: string | null; detail: string | null };
  const examine = examinerOf(options);
  const flipped: number[] = [];
  for (const row of catalog.each<Row>(examined))
    if ((examine(row, row, JSON.parse(row.remarks ?? '{}'))?.detail ?? null) !== row.detail) flipped.push(row.page);
  const undecide =
    'insert or ignore into undecided select url from pages where rowid in (select value from json_each(?))';
  catalog.run(undecide, JSON.stringify(flipped));
}
