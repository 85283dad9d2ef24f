import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Browser, BrowserContext, CDPSession } from 'playwright-core';
import { INIT_SCRIPT } from './page/index.ts';
import { LOADED_TYPES, type Loading, type Paused, Traffic } from './traffic.ts';
import { type Rendered, Viewing } from './viewing.ts';

/** A tall window takes fewer steps to scroll. */
const VIEWPORT = { width: 1280, height: 2000 };
/** What pages leave behind in a process adds up. */
const MOST_PAGES = 50;
const RESET_MS = 5000;

/** A context of the browser, which shows the pages of one origin in turn. That spares each a new process, and compiling the same scripts. */
export class Tab {
  readonly origin: string;
  readonly #context: BrowserContext;
  readonly #session: CDPSession;
  readonly #mainFrame: string;
  readonly #blank: string;
  readonly #crashed = new AbortController();
  #traffic: Traffic | null = null;
  #pages = 0;

  private constructor(origin: string, context: BrowserContext, session: CDPSession, mainFrame: string) {
    this.origin = origin;
    this.#context = context;
    this.#session = session;
    this.#mainFrame = mainFrame;
    this.#blank = `${origin}/${randomUUID()}`;
    session.on('Fetch.requestPaused', (paused) => void this.#answer(paused).catch(() => {}));
    session.on('Network.requestWillBeSent', ({ requestId, type }) => {
      if (LOADED_TYPES.has(type ?? '')) this.#traffic?.announce(requestId, true);
    });
    for (const end of ['Network.loadingFinished', 'Network.loadingFailed'] as const)
      session.on(end, ({ requestId }) => this.#traffic?.announce(requestId, false));
  }

  static async open(browser: Browser, origin: string, userAgent: string): Promise<Tab> {
    const context = await browser.newContext({
      userAgent,
      viewport: VIEWPORT,
      reducedMotion: 'reduce',
      serviceWorkers: 'block',
      acceptDownloads: false,
    });
    try {
      await context.addInitScript(INIT_SCRIPT);
      const page = await context.newPage();
      page.on('popup', (popup) => void popup.close().catch(() => {}));
      const session = await context.newCDPSession(page);
      const tab = new Tab(origin, context, session, (await session.send('Page.getFrameTree')).frameTree.frame.id);
      const crash = (): void => tab.#crashed.abort(new Error('The tab has crashed.'));
      page.once('crash', crash).once('close', crash);
      await Promise.all([session.send('Fetch.enable'), session.send('Network.enable', { maxTotalBufferSize: 1 })]);
      return tab;
    } catch (error) {
      await context.close().catch(() => {});
      throw error;
    }
  }

  /** It rejects if the tab or the browser dies, or the signal aborts. */
  async render(loading: Loading): Promise<Rendered> {
    const ended = new AbortController();
    const signal = AbortSignal.any([loading.signal, this.#crashed.signal, ended.signal]);
    setMaxListeners(0, signal);
    const own = { ...loading, signal };
    this.#traffic = new Traffic(this.#session, this.#mainFrame, own);
    try {
      return await new Viewing(this.#session, this.#traffic, own).result();
    } finally {
      this.#traffic = null;
      ended.abort();
    }
  }

  /** Leaves the page, and clears all that it has stored. Says whether the tab can take another. */
  async reset(): Promise<boolean> {
    if (++this.#pages >= MOST_PAGES) return false;
    const session = this.#session;
    const clear = async (): Promise<boolean> => {
      const { errorText } = await session.send('Page.navigate', { url: this.#blank });
      const [{ result }] = await Promise.all([
        session.send('Runtime.evaluate', { expression: 'sessionStorage.clear(), name = "", location.href' }),
        session.send('Storage.clearDataForOrigin', {
          origin: this.origin,
          storageTypes: 'local_storage,indexeddb,cache_storage,file_systems',
        }),
        session.send('Network.clearBrowserCookies'),
      ]);
      return !errorText && result.value === this.#blank;
    };
    const late = new Promise<boolean>((resolve) => setTimeout(resolve, RESET_MS, false).unref());
    return Promise.race([clear().catch(() => false), late]);
  }

  async close(): Promise<void> {
    await this.#context.close().catch(() => {});
  }

  #answer(paused: Paused): Promise<unknown> {
    const { requestId, request } = paused;
    const isBlank = request.url === this.#blank;
    if (this.#traffic && !isBlank) return this.#traffic.take(paused);
    if (this.#traffic || !isBlank)
      return this.#session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
    return this.#session.send('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: '' });
  }
}
