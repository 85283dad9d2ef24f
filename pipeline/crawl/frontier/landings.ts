import { writeConfig } from '../../corpus/config.ts';
import type { Site } from '../../options/site.ts';
import type { CrawlRun } from '../context.ts';
import type { State } from '../state/state.ts';
import { Scope } from './scope.ts';

/** A site's settings also hold where its seed redirects to. The later stages read no state, so `corpus.json` says where. */
export async function rememberLandings({ layout, config, sites }: CrawlRun, state: State): Promise<void> {
  const stored = config.configFile?.sites ?? [];
  if (stored.length === 0) return;
  // Loading the scope tells `sites` where each seed's redirects end, also if a cluster's workers followed them.
  await Scope.load(state, sites);
  // A seed may lead to a login page for one night. The pages that it led to before must not lose their settings.
  const hasPages = async ({ url }: Site, landing: string): Promise<boolean> => {
    const place = { seed: url, host: new URL(landing).hostname };
    return (
      (await state.countPages((eb) =>
        eb.and([eb.and(place), eb('record', 'is not', null), eb('barred', 'is', null)]),
      )) > 0
    );
  };
  await sites.settleLandings(hasPages);
  if (stored.every(({ landings }, at) => String(landings) === String(sites.list[at].landings))) return;
  for (const [at, site] of stored.entries()) site.landings = sites.list[at].landings;
  await writeConfig(layout, config);
}
