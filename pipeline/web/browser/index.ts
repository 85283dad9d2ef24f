import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import type { Browser } from 'playwright-core';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import type { Options } from '../../options/declarations.ts';
import type { Response } from '../client/index.ts';
import { findBrowser } from './find.ts';
import { launchBrowser } from './launch.ts';
import { Resources, type WebAccess } from './resources.ts';
import { Tab } from './tab.ts';
import { challengeIn, type Loading } from './traffic.ts';
import type { Rendered } from './viewing.ts';

const TABS = Math.max(4, availableParallelism());
const CRASHED: Failure = { reason: 'network-error', detail: 'the page crashed in the browser' };

export interface RenderOptions extends Pick<Options, 'browser' | 'maxBytes' | 'userAgent' | 'timeout'> {
  /** How long an idle browser stays open. It keeps the process alive. */
  lingerMs: number;
}

export type PageToRender = Pick<
  Loading,
  'url' | 'rules' | 'cookies' | 'isLoggedIn' | 'isAlwaysFollowed' | 'isCrawled' | 'waitFor' | 'signal'
>;

/** A browser, and its tabs that wait for another page of their origin, oldest first. */
interface Window {
  browser: Browser;
  idle: Tab[];
}

function responseOf<R extends Response>(fetched: R, result: Rendered): R {
  const none = Buffer.alloc(0);
  if ('reason' in result) return { ...fetched, body: none, failure: result };
  if ('location' in result) return { ...fetched, status: 302, headers: result, body: none };
  // The validators are those of the shell, which stays the same when the content changes.
  const { etag: _etag, 'last-modified': _modified, ...headers } = result.headers;
  return { ...fetched, headers: { ...headers, 'content-type': 'text/html; charset=utf-8' }, body: result.html };
}

/** Runs the scripts of pages. The browser starts with the first of them. */
export class Renderer {
  readonly #options: RenderOptions;
  readonly #resources: Resources;
  readonly #notice: Notify;
  readonly #turns = new PQueue({ concurrency: TABS });
  #window: Promise<Window> | undefined;
  #linger: NodeJS.Timeout | undefined;

  constructor(options: RenderOptions, web: WebAccess, notice: Notify) {
    this.#options = options;
    this.#resources = new Resources(web);
    this.#notice = notice;
    this.#turns.on('active', () => clearTimeout(this.#linger));
    this.#turns.on('idle', () => {
      if (this.#window) this.#linger = setTimeout(() => void this.close(), options.lingerMs);
    });
  }

  /** An HTML response with the rendered DOM as its body, or with the failure to render it. A script that leaves the page makes it a redirect. */
  async render<R extends Response>(page: PageToRender, response: R): Promise<R> {
    if (challengeIn(response)) return response;
    const { maxBytes, timeout } = this.#options;
    const loading = { ...page, response, maxBytes, timeout, resources: this.#resources, notice: this.#notice };
    return responseOf(response, await this.#turns.add(() => this.#load(loading)));
  }

  async close(): Promise<void> {
    clearTimeout(this.#linger);
    const window = this.#window;
    this.#window = undefined;
    await window?.then(({ browser }) => browser.close()).catch(() => {});
  }

  async #load(loading: Loading): Promise<Rendered> {
    loading.signal.throwIfAborted();
    this.#window ??= this.#launch();
    const shared = this.#window;
    const forget = (): void => {
      if (this.#window === shared) this.#window = undefined;
    };
    shared.catch(forget);
    const window = await shared;
    const result = await this.#show(window, loading);
    if (result !== CRASHED) return result;
    if (!window.browser.isConnected()) forget();
    // Any open tab may have brought the browser down. Each tries again in one of its own, where only the culprit fails.
    const own = await this.#launch();
    return this.#show(own, loading).finally(() => own.browser.close());
  }

  async #show({ browser, idle }: Window, loading: Loading): Promise<Rendered> {
    const { origin } = new URL(loading.url);
    const warm = idle.findLastIndex((tab) => tab.origin === origin);
    let tab: Tab | undefined;
    try {
      tab = warm >= 0 ? idle.splice(warm, 1)[0] : await Tab.open(browser, origin, this.#options.userAgent);
      const result = await tab.render(loading);
      if ('reason' in result || !(await tab.reset())) return result;
      idle.push(tab);
      tab = idle.length > TABS ? idle.shift() : undefined;
      return result;
    } catch {
      loading.signal.throwIfAborted();
      return CRASHED;
    } finally {
      await tab?.close();
    }
  }

  async #launch(): Promise<Window> {
    return { browser: await launchBrowser(findBrowser(this.#options.browser), this.#notice), idle: [] };
  }
}
