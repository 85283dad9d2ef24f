// A site may act on a GET. For a visitor who is logged in, that ends the login, locks a page or deletes it.

import type { Failure } from '../corpus/records/reasons.ts';
import { globMatcher } from '../corpus/urls/globs.ts';
import { routeOf } from '../corpus/urls/routes.ts';
import type { Settings } from '../options/settings.ts';
import { isSentTo } from './client/cookies.ts';
import type { OriginHeaders } from './client/headers.ts';

const LOG_OUT =
  /^(?:(?:customer|do|my|user|wp)?(?:log|sign)(?:me)?(?:out|off)(?:all|everywhere|now|user)?|abmelden|ausloggen|(?:se)?deconne(?:xion|cter)|cerrarsesion|uitloggen|disconnect|endsession)$/;
/** A verb, alone or with the noun that it acts on. */
const VERB =
  /^(?:(?:un)?(?:approve|ban|block|delete|flag|follow|like|lock|pin|protect|publish|subscribe)|unwatch|(?:up|down)?vote|accept|activate|cancel|clear|deactivate|del|destroy|disable|discard|edit|enable|erase|move|purge|reject|remove|rename|reset|restore|revert|revoke|rollback|save|toggle|trash|untrash)(?:account|all|comment|entry|file|item|message|order|page|post|product|topic|user)?$/;
/** Verbs that are hardly ever the name of a section, so they act whatever they are joined to or followed by. */
const DRASTIC = /^(?:del|delete|destroy|edit|purge|remove|trash|unsubscribe)$/;
const PHRASE =
  /^(?:(?:add|removefrom|empty|clear)(?:to|2)?(?:bag|basket|cart|compare|favou?rites?|wishlist)|mark(?:all)?(?:as)?(?:un)?read|markpatrolled|buynow)$/;
export const ACTING_WORDS = [LOG_OUT, VERB, PHRASE];
/** Words for a page too, which act only as the value of an `ACTION_PARAMETER`, or after a cart. */
const COMMAND = /^(?:add|buy|change|create|draft|draftdel|new|recover|reply|submit|update|watch)$/;
const CART = /^(?:bag|basket|cart|wishlist)$/;
const ACTION_PARAMETER =
  /^(?:a|act|action|cmd|command|do|fuseaction|func|function|method|mode|op|operation|r|route|sa|task|veaction)$/;
/** What guards an action against forged requests. A page that only shows something needs none. */
const FORGERY_TOKEN = /^(?:wpnonce|sectok|sesskey|sesc|(?:csrf|xsrf)\w*|authenticitytoken|formkey|formtoken)$/;
/** Right under one of these folders, a page named "delete" is about deleting. */
const MANUAL = /^(?:docs?|documentation|manual|guides?|tutorials?|reference|help|kb|faq|tags?|category|commands)$/;
/** So is one under these, within a manual. Another folder may be a document, as in `/docs/onboarding/delete`. */
const TOPIC = /^(?:api|auth|cli|functions|methods|sql|statements)$/;
const STATIC_FILE = /\.(?:html?|md|pdf|txt)$/i;
const SCRIPT = /\.(?:php|aspx?|jsp|cgi|do|action)$/i;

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
const acts = (word: string): boolean => ACTING_WORDS.some((pattern) => pattern.test(word));

/** The user's name may follow, as in "Log out (alice)". */
export function saysLogOut(linkText: string): boolean {
  return /out|off|abmeld|logg|conne|cerrar/i.test(linkText) && LOG_OUT.test(squashed(linkText.split(/[([,:]/, 1)[0]));
}

const hasDigit = (text: string): boolean => /\d/.test(text);

function pathActs(pathname: string, query: string): boolean {
  const written = pathname.split('/').filter(Boolean).map(decoded);
  const stems = written.map((segment) => segment.replace(/(?:\.\w{2,6})?(?:;.*)?$/, ''));
  const words = stems.map(squashed);
  const mayBeManual = query === '' && !SCRIPT.test(pathname) && !words.some((word) => /^\d+$/.test(word));
  const isInManual = mayBeManual && words.some((word) => MANUAL.test(word));
  return words.some((word, at) => {
    // MediaWiki names its own pages so. The namespace is in the wiki's language.
    if (word.includes(':')) return /:(?:userlogout|abmelden|deconnexion|movepage|editpage|purge)$/.test(word);
    const [before, after] = [words[at - 1] ?? '', words.slice(at + 1)];
    const isFile = mayBeManual && STATIC_FILE.test(written[at]);
    const isAbout = isInManual && (isFile || MANUAL.test(before) || TOPIC.test(before));
    if (LOG_OUT.test(word)) return !isAbout || (at === 1 && words.length === 2 && written[at] === word);
    const isTitle = /^(?:wiki|indexphp|index)$/.test(before) && after.length === 0 && /^[A-Z]/.test(written[at]);
    if (isAbout || isFile || isTitle) return false;
    if (COMMAND.test(word)) return CART.test(before);
    // After a verb comes the id of what it acts on, or with a drastic one its name, but no folder of articles.
    if (acts(word))
      return after.every(hasDigit) || (DRASTIC.test(word) && (after.length === 1 || written[at - 1] === '-'));
    // `/post_delete.php?id=3` and `/delete-task/3`.
    const parts = stems[at].toLowerCase().split(/[-_]/);
    const hasId = after.length === 0 ? hasDigit(query) && !STATIC_FILE.test(pathname) : after.every(hasDigit);
    return hasId && parts.length === 2 && parts.some((part) => DRASTIC.test(part));
  });
}

function parameterActs(name: string, value: string): boolean {
  const key = squashed(name);
  if (acts(key) || FORGERY_TOKEN.test(key)) return true;
  if (key === 'title') return value.includes(':') && pathActs(value, '?');
  // `account/logout`, `user.logout` and `deleteItem` name a part of the site and what it is to do.
  const parts = value.split(/[/.:;]/).map(squashed);
  if (!ACTION_PARAMETER.test(key))
    return /^(?:p|page|view|module|controller|go)$/.test(key) && parts.some((part) => LOG_OUT.test(part));
  const first = squashed(value.split(/[-_]|(?<=[a-z])(?=[A-Z])/, 1)[0]);
  return [...parts, first].some((word) => acts(word) || COMMAND.test(word));
}

/** Whether an address plainly does something: logs out, deletes, edits, adds to a cart. */
export function looksLikeAction(url: string): boolean {
  const { origin, pathname, search, searchParams } = new URL(url);
  const route = routeOf(url);
  if (route && looksLikeAction(`${origin}/${route.replace(/^#!?\/*/, '')}`)) return true;
  const isCart = /\/(?:basket|cart|wishlist)(?:\.\w+|\/)?$/i.test(pathname);
  const parameters = [...searchParams];
  return (
    pathActs(pathname, search) ||
    parameters.some(([name, value]) => parameterActs(name, value) || (isCart && COMMAND.test(name)))
  );
}

const READS =
  /^(?:autocomplete|browse|fetch|find|get|list|load|lookup|m?search|parse|quer(?:y|ies)|read|show|suggest)$/;
const WRITES = /^(?:add|create|insert|mark|put|set|update|upsert|write)$/;

/** `get_page`, `pages.get` and `getPage` each have two words. */
const wordsIn = (name: string): string[] => name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map(squashed);

/**
 * What a POST does, as far as it says. It acts if it is an upload, a GraphQL mutation, or has a form's token or a verb
 * that acts. It reads if it is a GraphQL query, or if its address or its `method` or `action` has a verb that reads.
 */
export function effectOfPost(url: string, body: string): 'acts' | 'reads' | 'unknown' {
  if (body.startsWith('--') || looksLikeAction(url)) return 'acts';
  const isJson = /^\s*[[{]/.test(body);
  const fields = isJson
    ? [...body.matchAll(/"(\w+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g)].map(([, name, value]) => [name, value])
    : [...new URLSearchParams(body)];
  if (!isJson && fields.some(([name, value]) => /^_?token$/i.test(name) || parameterActs(name, value))) return 'acts';
  const graphs = fields.flatMap(([name, value]) => (name === 'query' ? value.replace(/\\[nrt]/g, ' ') : []));
  if (graphs.some((graph) => /\bmutation\b/.test(graph) && graph.includes('{'))) return 'acts';
  if (graphs.some((graph) => /^\s*(?:query\b|fragment\b|\{)/.test(graph))) return 'reads';
  const { pathname, searchParams } = new URL(url);
  const commands = [...fields, ...searchParams].filter(([name]) => ACTION_PARAMETER.test(name));
  const words = [pathname.split('/').findLast(Boolean) ?? '', ...commands.map(([, value]) => value)].flatMap(wordsIn);
  if (words.some((word) => acts(word) || WRITES.test(word))) return 'acts';
  return words.some((word) => READS.test(word)) ? 'reads' : 'unknown';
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
