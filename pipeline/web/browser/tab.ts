import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Options } from '../../options/declarations.ts';
import { tooLarge } from '../client/content-encoding.ts';
import { measure, removePeerConnections, serialize } from './dom.ts';
import { type Loading, Traffic } from './traffic.ts';

const TICK_MS = 100;
/** A page is done when for this long it has neither changed nor waited for a response. */
const QUIET_MS = 500;
/** How long a loaded page that waits for nothing may go on changing, or go on saying next to nothing. */
const PATIENCE_MS = 5000;
const FEW_CHARACTERS = 200;

export type TabResult = { html: Buffer } | { location: string } | Failure;
export type TabOptions = Pick<Options, 'userAgent' | 'timeout'>;

/** Resolves when the page is done, or has run out of time but can be read. Otherwise it gives the cause. */
async function settle(page: Page, traffic: Traffic, seconds: number, signal: AbortSignal): Promise<Traffic['ending']> {
  let looking = false;
  let hasCrashed = false;
  let seen = { loaded: false, elements: 0, characters: 0 };
  let assets = 0;
  let spent = 0;
  let quiet = 0;
  let idle = 0;
  page.once('crash', () => {
    hasCrashed = true;
  });
  const look = async (): Promise<void> => {
    looking = true;
    const now = await page.evaluate(measure).catch(() => null);
    const isSame = now?.elements === seen.elements && now.characters === seen.characters;
    const isIdle = now?.loaded && traffic.pending === 0;
    quiet = isIdle && isSame ? quiet + TICK_MS : 0;
    if (isIdle) idle += TICK_MS;
    seen = now ?? seen;
    looking = false;
  };
  for (;;) {
    // Not awaited: a page that hangs never answers.
    if (!looking) void look();
    await setTimeout(TICK_MS, undefined, { signal });
    if (hasCrashed || page.isClosed()) throw new Error('The tab has crashed.');
    if (traffic.ending) return traffic.ending;
    // Scripts come at the host's pace, which is no fault of the page.
    spent = traffic.assets === assets ? spent + TICK_MS : 0;
    assets = traffic.assets;
    const saysSomething = seen.characters >= FEW_CHARACTERS;
    if ((quiet >= QUIET_MS && saysSomething) || idle >= Math.min(PATIENCE_MS, seconds * 500)) return null;
    if (spent >= seconds * 1000) return seen.loaded && saysSomething ? null : late(seconds);
  }
}

function late(seconds: number): Failure {
  return { reason: 'timeout', detail: `rendering took over the limit of ${seconds} s (--timeout)` };
}

/** Loads one page in a context of its own. It rejects if the tab or the browser dies, or the signal aborts. */
export async function renderInTab(browser: Browser, loading: Loading, options: TabOptions): Promise<TabResult> {
  const { userAgent, timeout } = options;
  const closed = new AbortController();
  const signal = AbortSignal.any([loading.signal, closed.signal]);
  setMaxListeners(0, signal);
  const context = await browser.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false });
  try {
    await context.addInitScript(removePeerConnections);
    const page = await context.newPage();
    page.on('popup', (popup) => void popup.close().catch(() => {}));
    const traffic = new Traffic(await context.newCDPSession(page), { ...loading, signal });
    await traffic.start();
    await page.goto(loading.url, { waitUntil: 'commit', timeout: timeout * 1000 });
    const ending = await settle(page, traffic, timeout, signal);
    if (ending) return ending;
    const html = await Promise.race([
      page.evaluate(serialize, loading.maxBytes + 1),
      setTimeout(timeout * 1000, null, { signal }),
    ]);
    if (typeof html !== 'string') return late(timeout);
    return Buffer.byteLength(html) > loading.maxBytes ? tooLarge(loading.maxBytes) : { html: Buffer.from(html) };
  } finally {
    closed.abort();
    await context.close().catch(() => {});
  }
}
