/** A new job reads each host's robots.txt again, so one that has work keeps its hosts for a while: longer in a long run. */
const TURN_MS = { least: 10_000, most: 600_000, shareOfRun: 1 / 4 };

/** The host queues that one fetch job has to itself. */
export interface Share {
  hostQueues: string[];
  since: number;
  recalled: boolean;
}

export interface Situation {
  shares: Share[];
  /** The host queues that have queued pages, most urgent first. */
  busy: string[];
  workers: number;
  /** Fetch jobs of any corpus that no worker has taken. */
  waiting: number;
  now: number;
  startedAt: number;
}

/** Divides the busy host queues that no job has among the workers that have no job. */
export function assignHostQueues({ shares, busy, workers }: Situation): string[][] {
  const assigned = new Set(shares.flatMap((share) => share.hostQueues));
  const loose = busy.filter((hostQueue) => !assigned.has(hostQueue));
  const groups = Math.min(loose.length, workers - shares.length);
  return Array.from({ length: Math.max(0, groups) }, (_, group) => loose.filter((_, at) => at % groups === group));
}

/** A job to end, because other work wants its worker, or because an idle worker could take some of its host queues. */
export function toRecall({ shares, busy, workers, waiting, now, startedAt }: Situation): Share | undefined {
  if (shares.some((share) => share.recalled)) return undefined;
  const loose = new Set(busy);
  const loads = shares
    .map((share) => ({ share, load: share.hostQueues.filter((hostQueue) => loose.delete(hostQueue)).length }))
    .sort((a, b) => a.load - b.load);
  const turn = Math.min(TURN_MS.most, Math.max(TURN_MS.least, (now - startedAt) * TURN_MS.shareOfRun));
  const due = loads.filter(({ share, load }) => load === 0 || now - share.since >= turn);
  if (loose.size > 0 || waiting > 0) return due[0]?.share;

  const idle = due.find(({ load }) => load === 0);
  const crowded = due.findLast(({ load }) => load > 1);
  if (!crowded) return undefined;
  return workers > shares.length ? crowded.share : idle?.share;
}
