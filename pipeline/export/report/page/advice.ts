import type { Reason } from '../../../corpus/records/reasons.ts';

/** For each reason: what it means, and what changes it. */
export const ADVICE: Record<Reason, [meaning: string, remedy: string]> = {
  robots: [
    'Disallowed by robots.txt',
    "No flag overrules it. On your own site, allow corpusmill in robots.txt; `--user-agent` decides which of the file's groups applies.",
  ],
  'blocked-address': ['Not a public address', '`--allow-net CIDR` lets the crawler dial a private range.'],
  'out-of-scope': ["Outside the seeds' scope", '`--scope domain` takes in subdomains. For another site, add a seed.'],
  pruned: ['Pruned before fetching', 'Give other `--prune` globs, or `--unset prune`.'],
  trap: ['An endless run of URLs', '`--prune GLOB` keeps the crawler out of such a corner from the start.'],
  redirect: [
    'Redirects to another URL',
    'The target has an entry of its own, so nothing is lost unless the chain was too long.',
  ],
  'http-error': [
    'The server gave an error',
    '`recrawl --retry-days 0` tries again now. For 401 and 403, send a login with `--header`; for 429, lower `--rate`.',
  ],
  'network-error': [
    'No usable answer',
    '`recrawl --retry-days 0` tries again now, and `--retries N` tries more often.',
  ],
  timeout: ['Took too long', '`--timeout SECONDS` waits longer for a server.'],
  'too-large': ['Over a size limit', '`--max-bytes N` raises the limit for a page.'],
  'unsupported-type': ['Not HTML, PDF or text', '`--prune GLOB` saves the requests for such files.'],
  feed: ['A feed or sitemap', "It is never a document. `--sitemaps` takes URLs from each host's sitemaps and feeds."],
  gone: ['No longer there', 'A dead link, or a deleted page or file. `why URL` says which page links to it.'],
  forgotten: ['Erased on request', '`forget` erased these for good, so they are not listed here.'],
  'not-reached': [
    'Known, but not fetched yet',
    'Raise `--depth`. If `--max-pages` or `--max-time` ended the run, run it again.',
  ],
  unreadable: ['No text could be read', 'The file is damaged, encrypted or a scan. No flag changes that.'],
  excluded: ['Left out by a glob', 'Give other `--include` or `--exclude` globs.'],
  'too-short': [
    'Too little text',
    'Lower `--min-length`. If the page has more text than was found, see `why URL --blocks`, and name its content with `--select CSS`. If it needs JavaScript, use `--render GLOB`.',
  ],
  'soft-404': [
    'Says that it does not exist',
    'The server answered 200 with an error page. `why URL` says which page links to it.',
  ],
  noindex: ['Marked noindex', 'The page asks not to be indexed. No flag overrules it.'],
  'opt-out': ['Opts out of this use', 'It is dropped for the `--purpose` that you gave.'],
  language: ['In another language', 'Add to `--language`, or `--unset language`.'],
  quality: ['Has a quality flag', 'Shorten `--drop-flags`, or `--unset drop-flags`.'],
  duplicate: [
    'A copy of a kept page',
    'The text is in the export once. If the pages do differ, see `why URL --blocks`, and name their content with `--select CSS`.',
  ],
  'near-duplicate': ['Nearly a copy', 'A higher `--threshold` keeps more of these, and a lower one fewer.'],
};
