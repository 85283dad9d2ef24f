/** A new job reads each host's robots.txt again, so one that has work keeps its hosts for a while: longer in a long run. */
const TURN_MS = { least: 10_000, most: 600_000, shareOfRun: 1 / 4 };

/** The lanes that one fetch job has to itself. */
export interface Share {
  lanes: string[];
  since: number;
  recalled: boolean;
}

export interface Situation {
  shares: Share[];
  /** The lanes that have queued pages, most urgent first. */
  busy: string[];
  workers: number;
  /** Fetch jobs of any corpus that no worker has taken. */
  waiting: number;
  now: number;
  startedAt: number;
}

/** Divides the busy lanes that no job has among the workers that have no job. */
export function deal({ shares, busy, workers }: Situation): string[][] {
  const held = new Set(shares.flatMap((share) => share.lanes));
  const loose = busy.filter((lane) => !held.has(lane));
  const hands = Math.min(loose.length, workers - shares.length);
  return Array.from({ length: Math.max(0, hands) }, (_, hand) => loose.filter((_, at) => at % hands === hand));
}

/** A job to end, because other work wants its worker, or because an idle worker could take some of its lanes. */
export function toRecall({ shares, busy, workers, waiting, now, startedAt }: Situation): Share | undefined {
  if (shares.some((share) => share.recalled)) return undefined;
  const loose = new Set(busy);
  const loads = shares
    .map((share) => ({ share, load: share.lanes.filter((lane) => loose.delete(lane)).length }))
    .sort((a, b) => a.load - b.load);
  const turn = Math.min(TURN_MS.most, Math.max(TURN_MS.least, (now - startedAt) * TURN_MS.shareOfRun));
  const due = loads.filter(({ share, load }) => load === 0 || now - share.since >= turn);
  if (loose.size > 0 || waiting > 0) return due[0]?.share;

  const idle = due.find(({ load }) => load === 0);
  const crowded = due.findLast(({ load }) => load > 1);
  if (!crowded) return undefined;
  return workers > shares.length ? crowded.share : idle?.share;
}
