import { FEW_CHARACTERS, type ScriptSign } from '../corpus/parsing/rendered.ts';
import { decodeText } from '../corpus/records/raw-page.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { routeFinder, routeOf, withoutRoute } from '../corpus/urls/routes.ts';
import type { RenderRule } from '../options/rendering.ts';
import type { Answer } from './answer/interpret.ts';
import { Gains } from './browser/gains.ts';
import type { PageToRender, Renderer } from './browser/index.ts';
import type { Attempt } from './pacer.ts';

const UNRENDERED: Failure = {
  reason: 'unrendered',
  detail: 'only the scripts of the page can show a route after #; --render auto runs them',
};

export interface Fetched {
  response: Attempt;
  answer: Answer;
}

export interface Browsing {
  ruleAt(url: string): RenderRule | null;
  scriptSignIn(html: string): Promise<ScriptSign | null>;
  openRenderer(): Promise<Renderer>;
  notice: Notify;
}

export interface PlainPage extends Omit<PageToRender, 'waitFor'> {
  /** Its published URL, where `url` is the address that the browser is given. */
  known: string;
  /** Its stored version may be a rendered one, which a plain one must not replace. */
  mayLose: boolean;
  interpret(response: Attempt): Promise<Answer>;
}

/** Decides which pages go through the browser, once they have been fetched plainly. */
export class Rendering {
  readonly #browsing: Browsing;
  readonly #gains: Gains;

  constructor(browsing: Browsing) {
    this.#browsing = browsing;
    this.#gains = new Gains(browsing.notice);
  }

  /** `plain` is a whole answer with status 2xx. */
  async finish(page: PlainPage, plain: Fetched, isHtml: boolean): Promise<Fetched> {
    const { known, mayLose } = page;
    const rule = this.#browsing.ruleAt(known);
    const isRoute = routeOf(known) !== '';
    if (!isRoute && !(rule && isHtml)) return plain;
    const { response, answer } = plain;
    const html = isHtml ? decodeText(response.body, response.headers['content-type']) : '';
    if (isRoute && answer.type === 'page' && (!/<script/i.test(html) || routeFinder(html)(known) === '')) {
      // What looked like a route is an anchor.
      const target = withoutRoute(page.url);
      return { response, answer: { type: 'redirect', target, address: target } };
    }
    if (!rule || !isHtml)
      return answer.type === 'page' ? { response, answer: { type: 'failure', failure: UNRENDERED } } : plain;

    const render = async (): Promise<Fetched> => {
      const rendered = await (await this.#browsing.openRenderer()).render({ ...page, waitFor: rule.waitFor }, response);
      return { response: rendered, answer: await page.interpret(rendered) };
    };
    if (rule.when === 'always' || isRoute) return render();
    const sign = answer.type === 'page' ? await this.#browsing.scriptSignIn(html) : null;
    if (!sign || answer.type !== 'page') return plain;
    if (sign.kind !== 'shell' && !mayLose && !this.#gains.isWorthRendering(known, sign)) return plain;
    const result = await render();
    if (result.answer.type === 'page') {
      this.#gains.learn(known, sign, answer.scan, result.answer.scan);
      return result;
    }
    // What the page says without its scripts is better than nothing. If it shows a gap, extraction flags it.
    const letters = answer.scan.text.passages.reduce((total, own) => total + (own.isFurniture ? 0 : own.letters), 0);
    const isUsable = sign.kind !== 'shell' && !mayLose && letters >= FEW_CHARACTERS;
    return result.answer.type === 'failure' && isUsable ? plain : result;
  }
}
