import type { LookupFunction } from 'node:net';
import type { CatalogRun } from '../catalog/catalog.ts';
import type { Clock } from '../corpus/run/clock.ts';
import type { Run } from '../corpus/run/context.ts';
import type { Phase } from '../library/types.ts';
import type { Sites } from '../options/sites.ts';
import type { State } from './state/state.ts';

/** An edit of the seeds files or the config file, which `corpus.json` does not have yet. */
export interface Edit {
  files: string[];
  /** The same run by what the files said before. */
  undone(): Promise<CorpusRun>;
}

/** What the crawl stage is given beyond the other stages. */
/** All that a command has. A worker of a cluster has no catalog. */
export interface CorpusRun extends CrawlRun, CatalogRun {
  /** Says what the run is at from now on, for its events and its `seconds`. */
  enter(phase: Phase): void;
}

export interface CrawlRun extends Run {
  /** Lends the state. If the database goes away and comes back, `work` is called again, as after a kill. */
  useState<T>(work: (state: State) => Promise<T>): Promise<T>;
  /** Over `options`. It learns where the sites' seeds redirect to. */
  sites: Sites;
  clock: Clock;
  lookup: LookupFunction;
}
