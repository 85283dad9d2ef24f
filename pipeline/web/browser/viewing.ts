import { setTimeout } from 'node:timers/promises';
import { escapeAttribute } from 'entities/escape';
import type { CDPSession } from 'playwright-core';
import { FEW_CHARACTERS, renderedMark } from '../../corpus/parsing/rendered.ts';
import type { Headers } from '../../corpus/records/headers.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { routeOf, viewOf, withoutRoute } from '../../corpus/urls/routes.ts';
import { tooLarge } from '../client/content-encoding.ts';
import type { Look } from './page/activity.ts';
import { AGENT, type Agent } from './page/index.ts';
import type { Loading, Traffic } from './traffic.ts';

const MOST_STEPS = 500;
/** How long a page that waits for no response may go on changing without growing: on loading, and after a step. */
const PATIENCE_MS = { loading: 5000, step: 1000 };
const WATCH_MS = 100;
/** An element that is marked as an error and has text, or a short text that says so. */
const ERROR_SHOWN =
  /\b(?:role="alert"|class="[^"]{0,100}\b(?:error|danger)\b)[^<>]{0,200}>\s*[^<\s]|>[^<>]{0,60}\b(?:(?:could ?n['’o]t|cannot|failed to|unable to|error) (?:be |while )?(?:load|fetch|get|retriev)|went wrong|not found|unavailable|error:)[^<>]{0,120}</gi;

export type Rendered = { html: Buffer; headers: Headers } | { location: string } | Failure;

/** One page's time in a tab: it loads, is scrolled and opened, and is copied. */
export class Viewing {
  readonly #session: CDPSession;
  readonly #traffic: Traffic;
  readonly #loading: Loading;
  #startedAt = performance.now();
  #events = 0;

  constructor(session: CDPSession, traffic: Traffic, loading: Loading) {
    this.#session = session;
    this.#traffic = traffic;
    this.#loading = loading;
  }

  async result(): Promise<Rendered> {
    const { url, waitFor, maxBytes, timeout } = this.#loading;
    const traffic = this.#traffic;
    const late: Failure = { reason: 'timeout', detail: `rendering took over the limit of ${timeout} s (--timeout)` };
    const settled = await this.#inTime(() => this.#load());
    if (traffic.ending) return traffic.ending;
    const look = settled ?? (await this.#inTime(() => this.#look(waitFor), 2));
    if (look && !look.matches)
      return { reason: 'timeout', detail: `nothing matched --wait-for ${waitFor} in ${timeout} s (--timeout)` };
    if (!look || (!settled && (!look.isLoaded || look.saysLittle))) return late;
    if (viewOf(look.url) !== viewOf(url)) return { location: withoutRoute(url) + (routeOf(look.url) || '#') };
    const refusal = look.saysLittle ? traffic.refusalFor(look.characters) : null;
    if (refusal) return refusal;

    traffic.isReading = true;
    // The viewer of an API would only say again, and worse, what its file says.
    const isViewer = [...traffic.descriptions].some((file) => this.#loading.isCrawled?.(file));
    const isWhole = settled !== null && (isViewer || (await this.#inTime(() => this.#read())));
    // A failure that may pass must not put half a page in the place of a whole one.
    if (traffic.ending) return traffic.ending;
    const snapshot = await this.#inTime(() => this.#call('snapshot', maxBytes + 1));
    if (typeof snapshot?.html !== 'string') return late;
    const showsError = traffic.lacksData && (look.ofContent < FEW_CHARACTERS || this.#gainedError(snapshot.html));
    const link = (rel: string) => (href: string) => `<link rel="${rel}" href="${escapeAttribute(href)}">`;
    const html = Buffer.from(
      renderedMark(!isWhole || showsError || snapshot.isPartial || traffic.isPartial) +
        snapshot.html +
        [...snapshot.links.map(link('section')), ...[...traffic.descriptions].sort().map(link('service-desc'))].join(
          '',
        ),
    );
    return html.length > maxBytes ? tooLarge(maxBytes) : { html, headers: traffic.response.headers };
  }

  async #load(): Promise<Look> {
    const { url, waitFor } = this.#loading;
    await this.#session.send('Page.navigate', { url });
    const look = await this.#settle(PATIENCE_MS.loading, waitFor);
    if (!look.isBroken) return look;
    this.#traffic.readAsHtml();
    await this.#session.send('Page.reload');
    await setTimeout(WATCH_MS);
    return this.#settle(PATIENCE_MS.loading, waitFor);
  }

  /** Whether scripts have put up a message of failure. Many pages ask for files that they can do without. */
  #gainedError(html: string): boolean {
    const count = (own: string): number =>
      (own.replace(/<(script|style|pre|code)\b.*?(?:<\/\1>|$)/gis, '').match(ERROR_SHOWN) ?? []).length;
    return count(html) > count(this.#traffic.response.body.toString());
  }

  /** Says whether it came to the end. */
  async #read(): Promise<boolean> {
    const phase = this.#startedAt;
    for (let steps = 0; steps < MOST_STEPS && phase === this.#startedAt; steps++) {
      const hasStepped = await this.#call('step');
      if (!hasStepped) return hasStepped === false;
      await this.#settle(PATIENCE_MS.step, null);
    }
    return false;
  }

  /** Resolves when the page waits for no response and no timer, and has stopped changing. */
  async #settle(patienceMs: number, waitFor: string | null): Promise<Look> {
    const [traffic, phase] = [this.#traffic, this.#startedAt];
    for (let spent = 0; ; ) {
      await traffic.answered();
      this.#loading.signal.throwIfAborted();
      if (phase !== this.#startedAt) throw new Error('The time for this is over.');
      const start = performance.now();
      const look = await this.#look(waitFor);
      // The page is being replaced, by a reload.
      if (!look) await setTimeout(WATCH_MS);
      spent += performance.now() - start;
      if (!look?.isLoaded || !look.matches) continue;
      if (!look.isBusy && !traffic.isBusy && traffic.events === this.#events) return look;
      if (spent >= patienceMs && !look.isGrowing) return look;
    }
  }

  #look(waitFor: string | null): Promise<Look | undefined> {
    const hadTraffic = this.#traffic.events !== this.#events;
    this.#events = this.#traffic.events;
    return this.#call('look', hadTraffic, waitFor);
  }

  /** Undefined if the page could not answer. */
  async #call<Name extends keyof Agent>(
    name: Name,
    ...values: Parameters<Agent[Name]>
  ): Promise<Awaited<ReturnType<Agent[Name]>> | undefined> {
    const expression = `${AGENT}.${name}(...${JSON.stringify(values)})`;
    const answer = await this.#session
      .send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })
      .catch(() => null);
    return answer?.exceptionDetails ? undefined : answer?.result.value;
  }

  /** Null if the time runs out first, or the page ends otherwise. A page that hangs never answers, so this watches from outside. */
  async #inTime<T>(work: () => Promise<T>, seconds = this.#loading.timeout): Promise<T | null> {
    const startedAt = performance.now();
    this.#startedAt = startedAt;
    const working = work().then((value) => ({ value }));
    working.catch(() => {});
    for (;;) {
      const done = await Promise.race([working, setTimeout(WATCH_MS, null, { signal: this.#loading.signal })]);
      if (done) return done.value;
      // Scripts come at the host's pace, which is no fault of the page.
      const since = Math.max(startedAt, this.#traffic.lastAssetAt);
      if (this.#traffic.ending || performance.now() - since >= seconds * 1000) return null;
    }
  }
}
