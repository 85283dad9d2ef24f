import type { Site } from '../../options/site.ts';
import type { Sites } from '../../options/sites.ts';

/** What is left of one cap on pages. Asynchronous, because a cluster keeps the count in its database. */
export interface Budget {
  take(): Promise<boolean>;
  giveBack(): Promise<void>;
  isSpent(): Promise<boolean>;
}

/** The caps of one run: `--max-pages`, and those of the sites that have their own. */
export interface Budgets {
  run: Budget;
  sites: ReadonlyMap<Site | undefined, Budget>;
}

export function localBudget(maxPages: number): Budget {
  let left = maxPages || Number.POSITIVE_INFINITY;
  return {
    take: async () => left > 0 && left-- > 0,
    giveBack: async () => {
      left++;
    },
    isSpent: async () => left <= 0,
  };
}

export function cappedSites(sites: Sites): { site: Site; maxPages: number }[] {
  return sites.list.flatMap((site) => (site.options.maxPages ? { site, maxPages: site.options.maxPages } : []));
}

export function siteBudgets(sites: Sites, open: (maxPages: number, siteUrl: string) => Budget): Budgets['sites'] {
  return new Map(cappedSites(sites).map(({ site, maxPages }) => [site, open(maxPages, site.url)]));
}
