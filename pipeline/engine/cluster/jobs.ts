import { createPostgresBackend, withBackend } from 'bullmq';
import type { HostActivity } from '../../corpus/run/events.ts';
import type { Notice } from '../../corpus/run/notices.ts';
import type { UnitName } from '../../corpus/run/units.ts';
import type { Counters } from '../../crawl/counters.ts';
import type { CrawlPass } from '../../crawl/frontier/merge-link.ts';
import type { Options } from '../../options/declarations.ts';
import type { Settings } from '../../options/settings.ts';

/** Bound here, not as BullMQ's default: a program that embeds corpusmill may use BullMQ on Redis. */
export const { Queue, Worker } = withBackend(createPostgresBackend);

/** Fetching waits on the network and units use the cores, so a worker takes from two queues at once. */
export const QUEUES = { fetch: 'corpusmill-fetch', units: 'corpusmill-units' } as const;

/** What every job says of where it comes from. */
export interface Origin {
  version: string;
  /** The corpus's name in the database, and its folder. */
  id: string;
  root: string;
  /** The hashes of the plug-ins that a worker must have been given to do the job. */
  plugins: string[];
}

export interface UnitJob {
  unit: UnitName;
  /** As JSON text: BullMQ stores jsonb, which would reorder the keys that an output's name is a hash of. */
  input: string;
}

export interface FetchJob {
  /** Without those that say where to connect and what to start: a worker goes by its own. */
  options: Partial<Options> & Pick<Settings, 'sites' | 'plugins' | 'login' | 'blocklists'>;
  needsProxy: boolean;
  pass: CrawlPass;
  hostQueues: string[];
}

/** A fetch job's progress while it runs, and its result. It counts all of the job's tries. */
export interface FetchReport extends Omit<Counters, 'givenUp'> {
  givenUp: [hostQueue: string, cause: string][];
  hosts: HostActivity[];
  notices: Notice[];
}
