export const PAGE_STATUSES = ['pending', 'fetched', 'failed', 'rejected', 'gone', 'forgotten'] as const;
export type PageStatus = (typeof PAGE_STATUSES)[number];

interface ReasonDeclaration {
  /** The stage that decides it. After `crawl`, there is no page to extract. */
  stage: 'crawl' | 'extract' | 'filter' | 'dedup';
  /** The status of a page that is dropped for it. The later stages drop only `fetched` pages, and change no status. */
  status: PageStatus;
  /** For the docs. It ends the sentence "The page …". */
  meaning: string;
  /** For the report: a heading, and what changes the outcome. */
  title: string;
  advice: string;
}

/** Why a URL is not in the export. Counts are shown in this order. */
export const REASONS = {
  robots: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is disallowed by robots.txt',
    title: 'Disallowed by robots.txt',
    advice:
      'On your own site, allow corpusmill in robots.txt, and run `corpusmill crawl`. No flag overrides the file; `--user-agent` decides which of its groups applies.',
  },
  'blocked-address': {
    stage: 'crawl',
    status: 'failed',
    meaning: 'is on an address that needs `--allow-net`',
    title: 'Not a public address',
    advice: '`corpusmill recrawl --allow-net CIDR` lets the crawler dial a private range.',
  },
  'blocked-domain': {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is on a domain of [`--block-domains`](training-data.md#blocked-domains)',
    title: 'On a blocked domain',
    advice:
      'The detail names the list. Take the domain off it, or lift all lists with `corpusmill filter --unset block-domains`.',
  },
  'out-of-scope': {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'redirects out of the scope, or belongs to a removed seed',
    title: "Outside the seeds' scope",
    advice: '`corpusmill crawl --scope domain` takes in subdomains, and `corpusmill crawl URL` adds another site.',
  },
  pruned: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'matches `--prune`',
    title: 'Pruned before fetching',
    advice: 'Give other `--prune` globs, or fetch them all with `corpusmill crawl --unset prune`.',
  },
  ignored: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is a file, folder or link that a walk [passes over](crawling.md#what-a-walk-passes-over)',
    title: 'Passed over in a folder',
    advice: 'A file or folder that is named itself is always read: `corpusmill ingest PATH`.',
  },
  trap: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is in a [trap](crawling.md#traps)',
    title: 'URLs that led to nothing new',
    advice:
      '`corpusmill crawl --always-follow GLOB` fetches them after all, and `--prune GLOB` saves even the first tries.',
  },
  action: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'could [change the site](crawling.md#logins), where the run is logged in',
    title: 'Could change the site',
    advice: 'If these links only show a page, `corpusmill crawl --always-follow GLOB` fetches them.',
  },
  redirect: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'redirects; its target has a fate of its own',
    title: 'Redirects to another URL',
    advice: 'The target has an entry of its own, so nothing is lost unless the chain was too long.',
  },
  'http-error': {
    stage: 'crawl',
    status: 'failed',
    meaning: 'answered with an error status other than 404 or 410',
    title: 'The server gave an error',
    advice:
      '`corpusmill recrawl --retry-days 0` tries again now. For 401 and 403, add a login with `--cookies` or `--header`; for 429, a lower `--rate`.',
  },
  'blocked-page': {
    stage: 'crawl',
    status: 'failed',
    meaning: 'is a [wall](crawling.md#walls): a bot challenge, a login form or a consent wall',
    title: 'A wall in place of the page',
    advice:
      'For a login or a consent wall, send your cookies: `corpusmill recrawl --retry-days 0 --cookies FILE`. For a bot challenge, ask the site.',
  },
  'network-error': {
    stage: 'crawl',
    status: 'failed',
    meaning: 'gave no complete answer',
    title: 'No usable answer',
    advice: '`corpusmill recrawl --retry-days 0` tries again now. Add `--retries N` to try more often.',
  },
  timeout: {
    stage: 'crawl',
    status: 'failed',
    meaning: 'did not answer in time',
    title: 'Took too long',
    advice: '`corpusmill recrawl --retry-days 0 --timeout SECONDS` tries again now, and waits longer.',
  },
  'too-large': {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is over a [limit](crawling.md#limits)',
    title: 'Over a size limit',
    advice: '`corpusmill crawl --max-bytes N` raises the limit for a page.',
  },
  'unsupported-type': {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is in no [format](crawling.md#formats) that is read',
    title: 'In no format that is read',
    advice:
      '`corpusmill crawl --plugin FILE` can add a format. `corpusmill crawl --prune GLOB` saves the requests for such files.',
  },
  unrendered: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is a [route](rendering.md#routes) after `#`, and is not rendered',
    title: 'A route that only scripts can show',
    advice: '`corpusmill crawl --render auto` loads it in a browser.',
  },
  feed: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is a feed or sitemap',
    title: 'A feed or sitemap',
    advice: "It is never a document. `corpusmill crawl --sitemaps` takes URLs from each host's sitemaps and feeds.",
  },
  gone: {
    stage: 'crawl',
    status: 'gone',
    meaning: 'answered 404 or 410, or is no longer on disk',
    title: 'No longer there',
    advice: 'A dead link, or a deleted page or file. `corpusmill why URL` says which page links to it.',
  },
  forgotten: {
    stage: 'crawl',
    status: 'forgotten',
    meaning: 'was erased by `forget`',
    title: 'Erased on request',
    advice: '`forget` erased these for good, so they are not listed here.',
  },
  superseded: {
    stage: 'crawl',
    status: 'rejected',
    meaning: 'is a row or record that [gave way](training-data.md#one-url-several-times) to another with its URL',
    title: 'Another row or capture has its URL',
    advice:
      'The newest good capture of a URL stays, or its last row. If the rows are documents of their own, name the columns that tell them apart: `corpusmill ingest PATH --column url= --column id=NAME`.',
  },
  'not-reached': {
    stage: 'crawl',
    status: 'pending',
    meaning: 'lies beyond `--depth`, or was still queued when the run ended',
    title: 'Known, but not fetched yet',
    advice:
      '`corpusmill crawl --depth N` goes deeper. If `--max-pages` or `--max-time` ended the run, `corpusmill crawl` goes on.',
  },
  unreadable: {
    stage: 'extract',
    status: 'rejected',
    meaning: 'is a broken file, row or record, or an encrypted or scanned file',
    title: 'No text could be read',
    advice:
      'The detail names the cause, and the flag if one helps, such as `--encoding` or `--column`. None helps a damaged or encrypted file.',
  },
  excluded: {
    stage: 'filter',
    status: 'fetched',
    meaning: 'fails `--include` or `--exclude`',
    title: 'Left out by a glob',
    advice:
      'Give other `--include` or `--exclude` globs, or keep them all with `corpusmill filter --unset include --unset exclude`.',
  },
  'too-short': {
    stage: 'filter',
    status: 'fetched',
    meaning: 'has no more text than `--min-length`',
    title: 'Too little text',
    advice:
      '`corpusmill filter --min-length N` keeps shorter texts. If `corpusmill why URL --blocks` shows text that was missed, name it with `corpusmill extract --select CSS`. If the page needs JavaScript, run `corpusmill crawl --render auto`.',
  },
  'soft-404': {
    stage: 'extract',
    status: 'fetched',
    meaning: 'says "not found" with status 200',
    title: 'Says that it does not exist',
    advice: 'The server answered 200 with an error page. `corpusmill why URL` says which page links to it.',
  },
  noindex: {
    stage: 'extract',
    status: 'fetched',
    meaning: 'asks not to be indexed',
    title: 'Marked noindex',
    advice: 'The page asks not to be indexed. No flag changes that.',
  },
  'opt-out': {
    stage: 'filter',
    status: 'fetched',
    meaning: 'opts out of the use that `--purpose` names',
    title: 'Opts out of this use',
    advice: 'It is dropped for the `--purpose` that you gave.',
  },
  language: {
    stage: 'filter',
    status: 'fetched',
    meaning: 'fails `--language`',
    title: 'In another language',
    advice: 'Add to `--language`, or keep every language with `corpusmill filter --unset language`.',
  },
  license: {
    stage: 'filter',
    status: 'fetched',
    meaning: 'fails `--license`',
    title: 'Under another licence',
    advice: 'Add to `--license`, or keep every licence with `corpusmill filter --unset license`.',
  },
  quality: {
    stage: 'filter',
    status: 'fetched',
    meaning: 'has one of `--drop-flags`',
    title: 'Has a quality flag',
    advice: 'Shorten `--drop-flags`, or keep them all with `corpusmill filter --unset drop-flags`.',
  },
  filtered: {
    stage: 'filter',
    status: 'fetched',
    meaning: "is dropped by another filter, such as a [plug-in's](plugins.md#filters), or made it fail",
    title: 'Dropped by a filter',
    advice:
      "The detail names the filter. Change a plug-in's filter, or go without plug-ins by `corpusmill filter --unset plugin`.",
  },
  score: {
    stage: 'filter',
    status: 'fetched',
    meaning: 'has a [score](filters.md#scores-and-thresholds) that `--require` rules out',
    title: 'Misses a threshold',
    advice:
      'The detail names the score. Change `--require`, or keep them all with `corpusmill filter --unset require`.',
  },
  contaminated: {
    stage: 'dedup',
    status: 'fetched',
    meaning: 'holds an item of a [benchmark](training-data.md#benchmarks)',
    title: 'Holds an item of a benchmark',
    advice: 'The detail names the item. `corpusmill dedup --unset decontaminate` keeps these pages.',
  },
  duplicate: {
    stage: 'dedup',
    status: 'fetched',
    meaning: 'has the text of a kept document, or of one in `--against`',
    title: 'A copy of a kept page',
    advice:
      'The text is in the export once. If the pages do differ, see `corpusmill why URL --blocks`, and name their content with `corpusmill extract --select CSS`.',
  },
  'near-duplicate': {
    stage: 'dedup',
    status: 'fetched',
    meaning: 'reaches `--threshold` with such a document',
    title: 'Nearly a copy',
    advice: '`corpusmill dedup --threshold J` with a higher J, up to 1, keeps more of these.',
  },
  'bridges-splits': {
    stage: 'dedup',
    status: 'fetched',
    meaning: 'would put near copies into two [splits](training-data.md#splits)',
    title: 'Would leak between splits',
    advice: 'Its near copies were given their splits for good. Other shares in `--split` deal all documents anew.',
  },
  'over-budget': {
    stage: 'dedup',
    status: 'fetched',
    meaning: "does not fit into its source's [`--budget`](training-data.md#budgets)",
    title: "Over its source's budget",
    advice: 'Raise `--budget`, or keep them all with `corpusmill export --unset budget`.',
  },
} satisfies Record<string, ReasonDeclaration>;

export type Reason = keyof typeof REASONS;

export const REASON_NAMES = Object.keys(REASONS) as Reason[];

/** Whether a reason mostly means that there is no page to extract. Some, such as `too-large`, also arise later. */
export function isCrawlReason(reason: Reason): boolean {
  return REASONS[reason].stage === 'crawl';
}

/** A page's failure is a value. Only a broken run throws. */
export interface Failure {
  reason: Reason;
  detail: string;
  /** For a `blocked-page`. */
  wall?: WallKind;
}

export type WallKind = 'challenge' | 'login' | 'consent';

/** One line of `dropped.jsonl`. */
export interface Drop {
  url: string;
  reason: Reason;
  detail: string | null;
  duplicate_of: string | null;
  similarity: number | null;
}

export type ReasonCounts = Partial<Record<Reason, number>>;

/** Parts the drops into those of URLs without a current version, and those of the later stages. */
export function splitDrops(dropped: ReasonCounts, unfetched?: ReasonCounts): Record<'early' | 'late', ReasonCounts> {
  const parts: Record<'early' | 'late', ReasonCounts> = { early: {}, late: {} };
  for (const reason of REASON_NAMES) {
    const all = dropped[reason] ?? 0;
    // The manifests of formats 1 and 2 do not say.
    const early = unfetched ? (unfetched[reason] ?? 0) : Number(isCrawlReason(reason)) * all;
    if (early > 0) parts.early[reason] = early;
    if (all > early) parts.late[reason] = all - early;
  }
  return parts;
}

/** What stands for the Document of a page that is excluded, until something asks for it. */
export const NOT_EXTRACTED: Failure = { reason: 'excluded', detail: 'was not extracted' };

/** Whether a record with this rejection was passed over. */
export const isSkipped = (rejection?: Failure | null): boolean =>
  rejection?.reason === 'excluded' || rejection?.reason === 'blocked-domain';
