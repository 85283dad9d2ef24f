import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import { countReplaced, leavingUrls } from '../catalog/commit.ts';
import { hostOf } from '../catalog/facets.ts';
import { countAnnounced, lastPosition } from '../catalog/log.ts';
import { fateAt, versionIn } from '../catalog/pages.ts';
import { type Manifest, readManifest } from '../corpus/records/manifest.ts';
import { isCurrent, type PageEntry } from '../corpus/records/page-list.ts';
import type { Run } from '../corpus/run/context.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { describeSettings } from '../export/dataset.ts';
import { ranked } from '../export/statistics.ts';
import { FLOOR, isMass } from './floor.ts';

/** Why the documents leave. Each is counted once. */
interface Causes {
  /** Their seed was removed. */
  removed: number;
  /** The corpus has lost track of them. No answer of a site and no option says that they should go. */
  unexplained: number;
  others: Record<string, number>;
  /** The URLs of those that a walk now passes over. */
  ignored: string[];
  byHost: Record<string, number>;
}

const UNEXPLAINED = 'not fetched since the corpus lost its record of them';

/** A page that fails has kept its version, if it had one. Only `--allow-mass-delete` drops that of a walled one. */
function isUnexplained(catalog: Catalog, page: PageEntry): boolean {
  if (isCurrent(page)) return versionIn(catalog, page.url, page.record) < 0;
  return page.status === 'pending' || (page.status === 'failed' && page.reason !== 'blocked-page');
}

function causesOf(catalog: Catalog): Causes {
  const causes: Causes = { removed: 0, unexplained: 0, others: {}, ignored: [], byHost: Object.create(null) };
  for (const url of leavingUrls(catalog)) {
    const { page, drop } = fateAt(catalog, url) ?? {};
    causes.byHost[hostOf(url)] = (causes.byHost[hostOf(url)] ?? 0) + 1;
    if (!page || !drop || isUnexplained(catalog, page)) causes.unexplained++;
    else if (page.barred === 'removed') causes.removed++;
    else causes.others[drop.reason] = (causes.others[drop.reason] ?? 0) + 1;
    if (drop?.reason === 'ignored') causes.ignored.push(url);
  }
  return causes;
}

function whatDiffers(run: Run, last: Manifest | null): string | null {
  const now = describeSettings(run);
  if (!last) return null;
  if (last.generator !== now.generator) return `The upgrade to ${now.generator}`;
  const differs = (name: keyof typeof now): boolean => JSON.stringify(last[name]) !== JSON.stringify(now[name]);
  return (['options', 'sites', 'plugins'] as const).some(differs) ? 'The change of options' : null;
}

/**
 * Looks at what the export is about to change, in any command. What the user caused passes, with a notice if it is
 * large. It throws only if many documents would leave because the corpus has lost track of them. Gives the URLs of those
 * that leave as `ignored`.
 */
export async function reviewChanges(run: CatalogRun): Promise<string[]> {
  const { catalog } = run;
  if (!catalog.get('select 1 from unlogged') || lastPosition(catalog, 'documents') === 0) return [];
  const announced = countAnnounced(catalog);
  const notice: Notify = (code, message) => run.emit({ type: 'notice', code, message });
  const cause = whatDiffers(run, readManifest(run.layout));
  const replaced = cause ? await catalog.transaction(() => countReplaced(catalog)) : 0;
  if (isMass(replaced, announced))
    notice('large-change', `${cause} alters ${replaced} of the ${announced} exported documents.`);

  const { removed, unexplained, others, ignored, byHost } = causesOf(catalog);
  if (isMass(unexplained, announced) && !run.options.allowMassDelete) {
    throw new Error(
      `${unexplained} of ${announced} documents would leave the export, ${UNEXPLAINED}. The export is as it was. ` +
        'Run corpusmill recrawl --retry-days 0 to fetch them, or add --allow-mass-delete to let them go.',
    );
  }
  const leaving = Object.values(byHost).reduce((total, lost) => total + lost, 0);
  const isLarge =
    isMass(leaving, announced) ||
    Object.entries(byHost).some(
      ([host, lost]) => lost >= FLOOR.documents && isMass(lost, countAnnounced(catalog, host)),
    );
  if (!isLarge && removed + unexplained === 0) return ignored;
  const causes = { ...others, 'out-of-scope (its seed was removed)': removed, [UNEXPLAINED]: unexplained };
  const list = ranked(causes).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  notice('large-change', `${leaving} of ${announced} documents leave the export: ${list.join(', ')}.`);
  return ignored;
}
