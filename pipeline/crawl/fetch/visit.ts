import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { Run } from '../../corpus/run/context.ts';
import { newRecordId, pageRecord } from '../../corpus/warc/write.ts';
import { FEED } from '../../formats/detect.ts';
import { type Answer, interpret, pageRequest } from '../../web/answer/interpret.ts';
import { looksLikeListing, MAX_LISTING_BYTES } from '../../web/answer/listing.ts';
import type { Renderer } from '../../web/browser/index.ts';
import type { Headers } from '../../web/client.ts';
import { tooLarge } from '../../web/content-encoding.ts';
import type { Attempt, Pacer } from '../../web/pacer.ts';
import { DISALLOWED } from '../../web/robots/cache.ts';
import type { Outlinks } from '../frontier/links.ts';
import type { Scope } from '../frontier/scope.ts';
import type { RepeatDetector } from '../frontier/traps.ts';
import { bodyHash, fingerprintsOf, type PageOutcome, type Validators } from '../state/lifecycle.ts';
import type { AttemptRow, PageRow } from '../state/schema.ts';
import { attemptRow, unaskedRow } from './attempts.ts';
import type { Budget } from './budget.ts';
import type { OriginPolicies } from './origin-policies.ts';

/** One page's turn in the crawl, ready to be committed. */
export interface Visit {
  url: string;
  at: number;
  /** Null if the visit was cut off: its tries count, and the page stays queued. */
  outcome: PageOutcome | null;
  attempts: Omit<AttemptRow, 'run'>[];
  outlinks?: Outlinks;
  /** Undefined if the site could not be asked. */
  optOuts?: string | null;
  sitemaps?: string[];
}

export interface Visitor {
  run: Run;
  scope: Scope;
  policies: OriginPolicies;
  pacer: Pacer;
  renderer: Renderer | null;
  budget: Budget;
  repeats: RepeatDetector;
  signal: AbortSignal;
}

export function conditions({ etag, last_modified }: Validators): Headers {
  return { ...(etag && { 'if-none-match': etag }), ...(last_modified && { 'if-modified-since': last_modified }) };
}

function validatorsOf(headers: Headers): Validators {
  return { etag: headers.etag ?? null, last_modified: headers['last-modified'] ?? null };
}

async function store(
  page: PageRow,
  response: Attempt,
  { kind, scan }: Answer & { type: 'page' },
): Promise<PageOutcome> {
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
  if (hash === page.body_hash) return { type: 'unchanged', validators: validatorsOf(headers) };
  const version = { record: raw.recordId, body_hash: hash, ...validatorsOf(headers), ...fingerprintsOf(hash, scan) };
  return { type: 'stored', version, member: await pageRecord(raw, status) };
}

async function conclude(
  page: PageRow,
  response: Attempt,
  mayBeListing: boolean,
  visitor: Visitor,
): Promise<{ outcome: PageOutcome; outlinks?: Outlinks }> {
  if (response.status === 304 && page.record !== null) return { outcome: { type: 'unchanged', validators: {} } };
  const answer = await interpret(page.url, response, mayBeListing);
  if (answer.type === 'failure') return { outcome: answer };
  if (answer.type === 'redirect') return { outcome: answer, outlinks: answer };
  if (answer.type === 'listing') return { outcome: { type: 'listing' }, outlinks: answer };
  // What was asked for as a sitemap and is none: a site's page for unknown paths.
  if (page.listing) return { outcome: { type: 'failure', failure: FEED } };
  const { maxBytes } = visitor.run.options;
  if (response.body.length > maxBytes) return { outcome: { type: 'failure', failure: tooLarge(maxBytes) } };
  const outcome = await store(page, response, answer);
  const { scan } = answer;
  if (!scan || outcome.type === 'unchanged') return { outcome };
  const novelty = visitor.repeats.judge(page.host, page.streak, scan);
  return { outcome, outlinks: { type: 'page', links: scan.links, feeds: scan.feeds, ...novelty } };
}

/**
 * Fetches one page, if robots.txt lets it. Gives null if the run's page cap does not.
 * `attempts` gets each try, also if the visit then throws.
 */
export async function visit(page: PageRow, visitor: Visitor, attempts: Attempt[]): Promise<Visit | null> {
  const { run, scope, policies, pacer, renderer, budget, signal } = visitor;
  const { url } = page;
  const policy = await policies.of(url);
  const at = run.clock.now();
  if ('reason' in policy) {
    return { url, at, outcome: { type: 'failure', failure: policy }, attempts: [unaskedRow(url, 'GET', at, policy)] };
  }
  const isEntryPoint = scope.isSeedOrLanding(page);
  const known = {
    url,
    optOuts: policy.optOuts(url),
    sitemaps: isEntryPoint && run.options.sitemaps ? policy.sitemaps : undefined,
  };
  if (!policy.allows(url)) return { ...known, at, outcome: { type: 'failure', failure: DISALLOWED }, attempts: [] };
  if (!(await budget.take())) return null;

  const mayBeListing = isEntryPoint || page.listing === 1;
  const { maxBytes } = run.options;
  // A seed is not known to be a sitemap until it has been read.
  const seedBytes = isEntryPoint && looksLikeListing(url) ? Math.max(maxBytes, MAX_LISTING_BYTES) : maxBytes;
  const request = pageRequest(url, page.listing ? MAX_LISTING_BYTES : seedBytes, mayBeListing);
  let counts = false;
  try {
    const fetched = await pacer.fetch({ ...request, headers: conditions(page) }, signal, attempts);
    const response = renderer && !page.listing ? await renderer.render(url, fetched, policy, signal) : fetched;
    attempts[attempts.length - 1] = response;
    const result = await conclude(page, response, mayBeListing, visitor);
    // The cap is on pages. A redirect or a sitemap is only the way to one.
    counts = result.outcome.type !== 'redirect' && result.outcome.type !== 'listing';
    return {
      ...known,
      ...result,
      at: response.at,
      attempts: attempts.map((attempt) => attemptRow(url, 'GET', attempt)),
    };
  } finally {
    if (!counts) await budget.giveBack();
  }
}

/** What is left of a visit that threw. */
export function cutOff(url: string, attempts: Attempt[]): Visit | null {
  if (attempts.length === 0) return null;
  const rows = attempts.map((attempt) => attemptRow(url, 'GET', attempt));
  return { url, at: attempts[0].at, outcome: null, attempts: rows };
}
