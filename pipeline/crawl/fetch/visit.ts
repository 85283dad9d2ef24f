import { robotsDirectives } from '../../corpus/parsing/robots-meta.ts';
import type { Headers } from '../../corpus/records/headers.ts';
import { pageOptOuts } from '../../corpus/records/opt-outs.ts';
import type { RawPage } from '../../corpus/records/raw-page.ts';
import { secretAddress } from '../../corpus/urls/credentials.ts';
import { newRecordId, pageRecord } from '../../corpus/warc/write.ts';
import { FEED } from '../../formats/detect.ts';
import type { Answer } from '../../web/answer/interpret.ts';
import { looksLikeListing, MAX_LISTING_BYTES } from '../../web/answer/listing.ts';
import { tooLarge } from '../../web/client/content-encoding.ts';
import type { PageRequest, Web } from '../../web/index.ts';
import type { Attempt } from '../../web/pacer.ts';
import { DISALLOWED } from '../../web/robots/cache.ts';
import type { CrawlRun } from '../context.ts';
import { isDetour } from '../frontier/detours.ts';
import type { Outlinks } from '../frontier/links.ts';
import type { Scope } from '../frontier/scope.ts';
import { type PageOutcome, PRIORITY, type Validators } from '../state/lifecycle.ts';
import type { AttemptRow, PageRow } from '../state/schema.ts';
import { bodyHash, newPolicyHeaders, validatorsOf } from '../store/version-hashes.ts';
import { spent } from '../traps/cuts.ts';
import type { TrapFinder } from '../traps/index.ts';
import { attemptRow, unaskedRow } from './attempts.ts';
import type { Bounces } from './bounces.ts';
import type { Budgets } from './budget.ts';
import type { OriginPolicies } from './origin-policies.ts';
import type { Signatures } from './signatures.ts';

/** One page's turn in the crawl, ready to be committed. */
export interface Visit {
  url: string;
  at: number;
  /** Null if the visit was cut off: its tries count, and the page stays queued. */
  outcome: PageOutcome | null;
  /** The record of a stored page. */
  member?: Buffer;
  attempts: Omit<AttemptRow, 'run'>[];
  outlinks?: Outlinks;
  /** Undefined if the site could not be asked. */
  optOuts?: string | null;
  /** As `PageRow.stated`, if the page came or was confirmed. */
  stated?: string | null;
  sitemaps?: string[];
  /** As `PageRow.address`, if the page was asked for under a new one. */
  address?: string | null;
  /** See `Lesson`. */
  revived?: string[];
}

export interface Visitor {
  run: CrawlRun;
  scope: Scope;
  policies: OriginPolicies;
  web: Web;
  budgets: Budgets;
  traps: TrapFinder;
  bounces: Bounces;
  signatures: Signatures;
}

export function conditions({ etag, last_modified }: Validators): Headers {
  return { ...(etag && { 'if-none-match': etag }), ...(last_modified && { 'if-modified-since': last_modified }) };
}

type Conclusion = Pick<Visit, 'member' | 'outlinks' | 'revived'> & { outcome: PageOutcome };

/** Without a length, an answer that breaks off ends like a whole one. Only its markup may tell. */
function isUnfinished({ kind, headers, body }: RawPage): boolean {
  if (kind !== 'html' || 'content-length' in headers) return false;
  return !['</html', '</HTML', '</body', '</BODY'].some((tag) => body.lastIndexOf(tag) >= 0);
}

async function store(page: PageRow, response: Attempt, kind: string): Promise<Conclusion> {
  const { headers, body, at, status } = response;
  const raw: RawPage = {
    url: page.url,
    recordId: newRecordId(),
    fetchedAt: new Date(at).toISOString(),
    kind,
    headers,
    body,
  };
  const hash = bodyHash(raw);
  if (hash === page.body_hash) return { outcome: { type: 'unchanged', validators: validatorsOf(headers) } };
  const version = { record: raw.recordId, body_hash: hash, ...validatorsOf(headers) };
  return {
    outcome: { type: 'stored', version, isUnfinished: isUnfinished(raw) },
    member: await pageRecord(raw, status),
  };
}

function failed(
  page: PageRow,
  { headers }: Attempt,
  { failure, links }: Answer & { type: 'failure' },
  agent: string,
): Conclusion {
  const optOuts = pageOptOuts(headers, [], robotsDirectives([], headers['x-robots-tag'], agent));
  const outcome = { type: 'failure', failure, optOuts } as const;
  // A front page may ask for a login and still lead to open pages. A wall in place of a known page leads nowhere new.
  if (!links || page.first_run !== null || (page.hops > 0 && page.depth > 0)) return { outcome };
  return {
    outcome,
    outlinks: {
      type: 'page',
      links: links.links,
      nofollow: links.nofollow,
      feeds: [],
      descriptions: [],
      streak: page.streak,
      trap: null,
    },
  };
}

async function conclude(page: PageRow, response: Attempt, answer: Answer, visitor: Visitor): Promise<Conclusion> {
  if (response.status === 304 && page.record !== null) return { outcome: { type: 'unchanged' } };
  const { revived, ...legacy } = visitor.traps.learn(page, answer);
  if (answer.type === 'failure') return failed(page, response, answer, visitor.web.agent);
  if (answer.type === 'redirect')
    return { outcome: { ...answer, isDetour: isDetour(page, response, visitor.scope) }, outlinks: answer };
  if (answer.scan?.isCut) {
    const message = `${page.url} is over the limit of 1 Mi characters of Markdown, so its later links are not followed.`;
    visitor.run.emit({ type: 'notice', code: 'too-large', message });
  }
  if (answer.type === 'listing') return { outcome: { type: 'listing' }, outlinks: answer };
  // What was asked for as a sitemap and is none: a site's page for unknown paths.
  if (page.listing) return { outcome: { type: 'failure', failure: FEED } };
  const { maxBytes } = visitor.run.options;
  if (response.body.length > maxBytes) return { outcome: { type: 'failure', failure: tooLarge(maxBytes) } };
  const { outcome, member } = await store(page, response, answer.kind);
  if (outcome.type === 'unchanged') return { outcome, revived };
  const { links, nofollow, feeds, descriptions, isNofollow } = answer.scan;
  if (isNofollow && visitor.scope.isSeedOrLanding(page) && visitor.run.sites.optionsAt(page.url).depth > 0)
    visitor.run.emit({
      type: 'notice',
      code: 'nofollow',
      message: `${page.url} says nofollow, so its links were not followed.`,
    });
  return { outcome, member, revived, outlinks: { type: 'page', links, nofollow, feeds, descriptions, ...legacy } };
}

/** A sitemap may be larger than a page. A seed is not known to be one until it has been read. */
function sizeLimit({ url, expects }: Pick<PageRequest, 'url' | 'expects'>, pageBytes: number): number {
  if (expects === 'listing') return MAX_LISTING_BYTES;
  return expects === 'either' && looksLikeListing(url) ? Math.max(pageBytes, MAX_LISTING_BYTES) : pageBytes;
}

/** Why a page is not asked for now, if it is not: it may be an action, or lie in a trap. */
function heldBack(page: PageRow, { web: { restraint }, traps: { yields } }: Visitor): PageOutcome | null {
  const { url, host, priority } = page;
  const action = restraint.refusal(url, host, page.nofollow === 1);
  if (action) return { type: 'refused', failure: action };
  if (page.status !== 'pending' || page.first_run !== null || page.listing || restraint.isAlwaysFollowed(url))
    return null;
  // A redirect's target is the page that was asked for.
  if (page.hops > 0) return null;
  const shape = yields.spentShape(page);
  // By the time that all else is done, the pages that a spent shape led to have shown what they hold.
  if (priority !== PRIORITY.last)
    return shape || restraint.suspicion(url, page.nofollow === 1) ? { type: 'postponed' } : null;
  return shape && !yields.isProbe(host, shape) ? { type: 'refused', failure: spent(shape) } : null;
}

/** A wall comes with status 200, so only the outcome tells that the last try failed. */
function attemptRows(url: string, attempts: Attempt[], outcome: PageOutcome): Visit['attempts'] {
  const wall = outcome.type === 'failure' && outcome.failure.reason === 'blocked-page' ? outcome.failure : null;
  return attempts.map((attempt) => ({ ...attemptRow(url, 'GET', attempt), ...(attempt === attempts.at(-1) && wall) }));
}

/**
 * Fetches one page, if robots.txt lets it. Gives null if the run's page cap does not.
 * `attempts` gets each try, also if the visit then throws.
 */
export async function visit(page: PageRow, visitor: Visitor, attempts: Attempt[]): Promise<Visit | null> {
  const { run, scope, policies, web, budgets, bounces, signatures } = visitor;
  const { url } = page;
  const policy = await policies.of(url);
  const at = run.clock.now();
  if ('reason' in policy) {
    // A refusal lasts until a robots.txt is read that lifts it.
    const failure = page.status === 'rejected' && page.reason === 'robots' ? DISALLOWED : policy;
    return { url, at, outcome: { type: 'failure', failure }, attempts: [unaskedRow(url, 'GET', at, policy)] };
  }
  if (page.priority === PRIORITY.policy) return { url, at, outcome: { type: 'skipped' }, attempts: [] };
  const isEntryPoint = scope.isSeedOrLanding(page);
  const known = {
    url,
    optOuts: policy.optOuts(url),
    sitemaps: isEntryPoint && run.options.sitemaps ? policy.sitemaps : undefined,
  };
  if (!policy.allows(page.address ?? url))
    return { ...known, at, outcome: { type: 'failure', failure: DISALLOWED }, attempts: [] };
  const held = page.url === page.seed ? null : heldBack(page, visitor);
  if (held) return { ...known, at, outcome: held, attempts: [] };
  const site = run.sites.siteOf(url);
  const siteBudget = page.priority === PRIORITY.witness ? undefined : budgets.sites.get(site);
  if (siteBudget && !(await siteBudget.take())) {
    run.emit({
      type: 'notice',
      code: 'cap-reached',
      message: `${site?.url} has had its max-pages. The next run goes on there.`,
    });
    return { url, at, outcome: { type: 'deferred' }, attempts: [] };
  }
  if (!(await budgets.run.take())) {
    await siteBudget?.giveBack();
    return null;
  }

  const expects = page.listing ? 'listing' : isEntryPoint ? 'either' : 'page';
  // A rendered version is stored without validators.
  const mayLose = page.record !== null && !page.etag && !page.last_modified;
  const request = {
    url,
    robots: policy,
    expects,
    conditions: conditions(page),
    mayLose,
    isCrawled: (other: string) => scope.admits(new URL(other)),
    cookies: web.pacer.cookies(),
  } as const;
  const maxBytes = sizeLimit(request, run.options.maxBytes);
  let counts = false;
  try {
    const first = await bounces.fetchPage({ ...request, maxBytes, address: page.address }, attempts);
    const renewed = await signatures.renewed(page, first);
    const isRenewed = renewed !== null && policy.allows(renewed);
    const asked = { ...request, maxBytes, address: isRenewed ? renewed : page.address };
    let { response, answer } = isRenewed ? await bounces.fetchPage(asked, attempts) : first;
    const announced = response.status === 304 ? newPolicyHeaders(page, response.headers) : null;
    if (announced) {
      // A record holds its headers, so new ones need a new record. Asking again is quicker than finding the old body.
      ({ response, answer } = await bounces.fetchPage({ ...asked, conditions: {} }, attempts));
      response = { ...response, headers: { ...announced, ...response.headers } };
    }
    const result = await conclude(page, response, answer, visitor);
    // The cap is on pages. A redirect or a sitemap is only the way to one.
    counts = result.outcome.type !== 'redirect' && result.outcome.type !== 'listing';
    const isCurrent = result.outcome.type === 'stored' || result.outcome.type === 'unchanged';
    return {
      ...known,
      ...result,
      stated: isCurrent ? await policies.statedAfter(page, answer) : undefined,
      at: response.at,
      address: isRenewed ? secretAddress(renewed) : undefined,
      attempts: attemptRows(url, attempts, result.outcome),
    };
  } finally {
    if (!counts) await Promise.all([budgets.run.giveBack(), siteBudget?.giveBack()]);
  }
}

/** The visit of a page whose fetching was stopped: its tries are recorded, and it stays queued. */
export function cutOff(url: string, attempts: Attempt[]): Visit | null {
  if (attempts.length === 0) return null;
  const rows = attempts.map((attempt) => attemptRow(url, 'GET', attempt));
  return { url, at: attempts[0].at, outcome: null, attempts: rows };
}
