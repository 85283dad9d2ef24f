// A site may act on a GET. For a visitor who is logged in, that ends the login, locks a page or deletes it.

import type { Failure } from '../corpus/records/reasons.ts';
import { globMatcher } from '../corpus/urls/globs.ts';
import type { Settings } from '../options/settings.ts';
import { isSentTo } from './client/cookies.ts';
import type { OriginHeaders } from './client/headers.ts';

const LOG_OUT =
  /^(?:(?:customer|do|my|user|wp)?(?:log|sign)(?:me)?(?:out|off)|abmelden|ausloggen|(?:se)?deconne(?:xion|cter)|cerrarsesion|uitloggen|disconnect|endsession)$/;
/** A verb, alone or with the noun that it acts on. */
const VERB =
  /^(?:(?:un)?(?:approve|ban|block|delete|flag|follow|like|lock|pin|protect|publish|subscribe)|unwatch|(?:up|down)?vote|accept|activate|cancel|clear|deactivate|del|destroy|disable|discard|edit|enable|erase|move|purge|reject|remove|rename|reset|restore|revert|revoke|rollback|save|toggle|trash|untrash)(?:account|all|comment|entry|file|item|message|order|page|post|product|topic|user)?$/;
const PHRASE =
  /^(?:(?:add|removefrom|empty|clear)(?:to|2)?(?:bag|basket|cart|compare|favou?rites?|wishlist)|mark(?:all)?(?:as)?(?:un)?read|markpatrolled|buynow)$/;
/** Words for a page too, which act only as the value of an `ACTION_PARAMETER`, or after a cart. */
const COMMAND = /^(?:add|buy|change|create|draft|draftdel|new|recover|reply|submit|update|watch)$/;
const CART = /^(?:bag|basket|cart|wishlist)$/;
const ACTION_PARAMETER =
  /^(?:a|act|action|cmd|command|do|fuseaction|func|function|method|mode|op|operation|r|route|sa|task|veaction)$/;
/** What guards an action against forged requests. A page that only shows something needs none. */
const FORGERY_TOKEN = /^(?:wpnonce|sectok|sesskey|sesc|(?:csrf|xsrf)\w*|authenticitytoken|formkey|formtoken)$/;
/** Under these folders, a page named "delete" is about deleting. */
const MANUAL = /^(?:docs?|documentation|manual|guides?|tutorials?|reference|help|kb|faq|tags?|category)$/;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `Log-Out`, `log_out` and `logout` are one word. */
const squashed = (text: string): string =>
  text
    .normalize('NFD')
    .toLowerCase()
    .replace(/[\s_\-\p{M}]+/gu, '');
const acts = (word: string): boolean => LOG_OUT.test(word) || VERB.test(word) || PHRASE.test(word);

export function saysLogOut(linkText: string): boolean {
  return /out|off|abmeld|logg|conne|cerrar/i.test(linkText) && LOG_OUT.test(squashed(linkText));
}

function pathActs(pathname: string, hasQuery: boolean): boolean {
  const written = pathname.split('/').filter(Boolean).map(decoded);
  const words = written.map((segment) => squashed(segment.replace(/(?:\.\w{2,6})?(?:;.*)?$/, '')));
  const isManual = !hasQuery && words.some((word) => MANUAL.test(word)) && !words.some((word) => /^\d+$/.test(word));
  return words.some((word, at) => {
    // MediaWiki names its own pages so. The namespace is in the wiki's language.
    if (word.includes(':')) return /:(?:userlogout|abmelden|deconnexion|movepage|editpage|purge)$/.test(word);
    if (LOG_OUT.test(word)) return !isManual || (at === 1 && words.length === 2 && written[at] === word);
    const isTitle =
      /^(?:wiki|indexphp|index)$/.test(words[at - 1]) && at === words.length - 1 && /^[A-Z]/.test(written[at]);
    if (isManual || isTitle) return false;
    // After the verb there may be the id of what it acts on, but no folder of articles.
    const isNearEnd = at >= words.length - 2 || words.slice(at + 1).every((rest) => /\d/.test(rest));
    return (isNearEnd && acts(word)) || (COMMAND.test(word) && CART.test(words[at - 1]));
  });
}

function parameterActs(name: string, value: string): boolean {
  const key = squashed(name);
  if (acts(key) || FORGERY_TOKEN.test(key)) return true;
  if (key === 'title') return value.includes(':') && pathActs(value, true);
  // `account/logout`, `user.logout` and `deleteItem` name a part of the site and what it is to do.
  const parts = value.split(/[/.:;]/).map(squashed);
  if (!ACTION_PARAMETER.test(key))
    return /^(?:p|page|view|module|controller|go)$/.test(key) && parts.some((part) => LOG_OUT.test(part));
  const first = squashed(value.split(/[-_]|(?<=[a-z])(?=[A-Z])/, 1)[0]);
  return [...parts, first].some((word) => acts(word) || COMMAND.test(word));
}

/** Whether an address plainly does something: logs out, deletes, edits, adds to a cart. */
export function looksLikeAction(url: string): boolean {
  const { pathname, search, searchParams } = new URL(url);
  return pathActs(pathname, search !== '') || [...searchParams].some(([name, value]) => parameterActs(name, value));
}

const ACTS: Failure = { reason: 'action', detail: 'its address acts on the site, and the run is logged in there' };
const MARKED: Failure = {
  reason: 'action',
  detail: 'linked only with rel="nofollow" or as "log out", and the run is logged in there',
};

/** Says which URLs a run must leave alone, or leave until last. */
export class Restraint {
  readonly isAlwaysFollowed: (url: string) => boolean;
  readonly #login: Settings['login'];
  readonly #hostsWithHeader: Set<string>;

  constructor({ alwaysFollow, login }: Pick<Settings, 'alwaysFollow' | 'login'>, headers: OriginHeaders) {
    const matches = globMatcher(alwaysFollow);
    this.isAlwaysFollowed = (url) => matches(url) !== undefined;
    this.#login = login;
    const logins = [...headers].filter(([, own]) => 'cookie' in own || 'authorization' in own);
    this.#hostsWithHeader = new Set(logins.map(([origin]) => new URL(origin).hostname));
  }

  isLoggedIn(hostname: string): boolean {
    return this.#hostsWithHeader.has(hostname) || this.#login.some((cookie) => isSentTo(cookie, hostname));
  }

  /** Why asking for a URL might change its site, for a visitor who is logged in. */
  suspicion(url: string, isNofollow: boolean): Failure | null {
    const cause = looksLikeAction(url) ? ACTS : isNofollow ? MARKED : null;
    return cause && !this.isAlwaysFollowed(url) ? cause : null;
  }

  /** Why a URL is not to be asked for, if it is not. */
  refusal(url: string, hostname: string, isNofollow = false): Failure | null {
    return this.isLoggedIn(hostname) ? this.suspicion(url, isNofollow) : null;
  }
}
