// Whether a page's scripts would add to it. This decides what `--render auto` renders, and what is flagged without it.

import {
  FEW_CHARACTERS,
  LONGEST_PLACEHOLDER,
  MORE_LABEL,
  PLACEHOLDER,
  type ScriptSign,
} from '../../corpus/parsing/rendered.ts';
import { routeFinder } from '../../corpus/urls/routes.ts';
import { holdsContent, isFurniture } from './page-blocks.ts';
import { parseHtml } from './parse.ts';
import { HEADING, UNSEEN } from './tags.ts';
import { type Element, findIn, isHidden, nextElement, type Tree, textOf } from './tree.ts';

const MOUNT_POINT =
  /^_*(root|app|next|nuxt|gatsby|svelte|main|application|swagger-ui|redoc)(-?(root|app|container))?$/i;
const ASKS_FOR_SCRIPTS = /(enable|requires?|need|turn on).{0,20}javascript/i;
/** What scripts fill around the content. */
const ASIDE =
  /(?:^|[^a-z])(?:ads?|toc|top|map)(?![a-z])|advert|gpt|banner|sponsor|comment|disqus|giscus|respond|shar(?:e|ing)|social|like|rating|review|relat|recommend|taboola|outbrain|sidebar|widget|modal|popup|dialog|overlay|tooltip|toast|portal|cookie|consent|captcha|search|newsletter|subscri|nav|menu|header|footer|cart|player|video|chart|anchor|spacer|progress/i;
const WAITING = /(?:^|[\s_-])(?:skeleton|shimmer)(?:$|[\s_-])/i;
const TEMPLATE_SLOT = /^\{\{[^{}]+\}\}$/;
const BOXES = /^(?:div|section|main|article|ul|ol|dl|table|tbody|p|span)$/;
/** The attributes by which Vue, Alpine, AngularJS and htmx fill a page. */
const LOOPS = ['v-for', 'x-for', 'x-if', 'ng-repeat'];
const BINDINGS = ['v-if', 'v-text', 'v-html', 'x-text', 'x-html', 'ng-bind', 'slot'];
const DIRECTIVES = new Set([...LOOPS, ...BINDINGS, 'hx-trigger']);
const DIRECTIVE = new RegExp(` (?:${[...DIRECTIVES].join('|')})=`);
const WRITE = String.raw`\.(?:innerHTML|outerHTML|textContent|innerText|insertAdjacent|append|replaceChildren|html\(|load\()`;
/** What follows an element's id where a script writes into it. */
const WRITE_BY_NAME = new RegExp(String.raw`["']\s*\)${WRITE}`, 'y');
const WRITE_BY_VARIABLE = new RegExp(WRITE, 'y');
/** Each costs a search of the page's source. */
const MOST_EMPTIES = 12;
/** Each costs a walk up the tree. */
const MOST_DIRECTIVES = 200;

const isMain = ({ name, attributes }: Element): boolean =>
  name === 'main' || name === 'article' || attributes.role === 'main';

/** The place of an element in the content, or null if it lies beside that. */
function placeOf(element: Element): { place: string; isInMain: boolean } | null {
  let named = '';
  let outer: Element | null = element;
  for (; outer && !isMain(outer) && outer.name !== 'body'; outer = outer.parent) {
    const names = `${outer.attributes.id ?? ''} ${outer.attributes.class ?? ''}`.trim();
    const isAside = /^(?:aside|header|form|dialog|pre|code|a)$/.test(outer.name) || ASIDE.test(names);
    if (isAside && (outer.last - outer.index > 300 ? false : !holdsContent(outer))) return null;
    named ||= names;
  }
  return { place: `${element.name} ${named.replace(/\d+/g, '')}`, isInMain: outer !== null && isMain(outer) };
}

function isEmpty(element: Element): boolean {
  const shows = ({ name }: Element): boolean =>
    /^(?:img|picture|svg|video|iframe|canvas|input|embed|object)$/.test(name);
  return element.last - element.index < 4 && textOf(element) === '' && !findIn(element, shows);
}

/** Whether a script of the page itself writes into an element. */
function isWrittenTo(id: string, html: string): boolean {
  if (!/^[\w-]{1,64}$/.test(id)) return false;
  for (let at = html.indexOf(id); at >= 0; at = html.indexOf(id, at + 1)) {
    const before = html.slice(Math.max(0, at - 2), at);
    const write = /["']#?$/.test(before) ? WRITE_BY_NAME : /[\s;{()>]$/.test(before) ? WRITE_BY_VARIABLE : null;
    if (!write) continue;
    write.lastIndex = at + id.length;
    if (write.test(html)) return true;
  }
  return false;
}

/** A button that unfolds something, which is not in the page. */
function unfoldsNothing(tree: Tree, element: Element): boolean {
  const { attributes, parent, part } = element;
  if (part || attributes.other('aria-expanded') !== 'false' || attributes.other('aria-haspopup') !== undefined)
    return false;
  const label = parent && parent.traits & HEADING ? parent : element;
  if (label === element && !textOf(element).includes('?')) return false;
  const next = nextElement(tree, label);
  return !next || next.name === label.name || textOf(next) === '';
}

/** Whether an element stands for content that is yet to come. */
function isGap(tree: Tree, element: Element, ownText: string): boolean {
  const { name, attributes, traits } = element;
  if (name === 'button' || attributes.role === 'button')
    return (
      unfoldsNothing(tree, element) || (/^\W*load\b|laden|charger|cargar/i.test(ownText) && MORE_LABEL.test(ownText))
    );
  if (attributes.role === 'tabpanel' || name === 'main' || attributes.role === 'main') return isEmpty(element);
  if (ownText === '') {
    const isMount =
      name === 'app-root' ||
      (attributes.id !== undefined && name === 'div' && /^_*(?:root|app|next|nuxt)$/.test(attributes.id));
    // Beside a `main`, it is a widget's.
    if (isMount && !placeOf(element)?.isInMain && tree.elements.some(isMain)) return false;
    const waits =
      attributes.other('aria-busy') === 'true' || (attributes.class !== undefined && WAITING.test(attributes.class));
    return (isMount || waits || (name === 'tbody' && attributes.id !== undefined)) && isEmpty(element);
  }
  // Alone, the word may be a heading, a term or a cell.
  const isSaid = /(?:…|\.\.\.)$/.test(ownText) || /load|spin/i.test(`${attributes.class} ${attributes.id}`);
  return isSaid && !(traits & HEADING) && PLACEHOLDER.test(ownText) && textOf(element) === ownText;
}

/** The first place in the content that is a template, or a slot of a shadow tree that scripts make. */
function templateSign({ elements }: Tree, html: string): ScriptSign | null {
  if (!elements.some(({ attributes }) => attributes.hasOther(DIRECTIVES)) || !DIRECTIVE.test(html)) return null;
  const has = ({ attributes }: Element, names: string[]): boolean =>
    names.some((name) => attributes.other(name) !== undefined);
  const loads = ({ attributes }: Element): boolean =>
    /\b(?:load|revealed|intersect)\b/.test(attributes.other('hx-trigger') ?? '');
  const hasMain = elements.some(isMain);
  let hint: ScriptSign | null = null;
  for (let at = 1, tried = 0; at < elements.length && tried < MOST_DIRECTIVES; at++) {
    const element = elements[at];
    const isGap = has(element, LOOPS) || loads(element);
    if (isHidden(element) || (isFurniture(element) && !holdsContent(element))) at = element.last;
    else if (isGap || (!hint && has(element, BINDINGS))) {
      const found = placeOf(element);
      if (!found || (hasMain && !found.isInMain)) tried++;
      else if (isGap) return { kind: 'gap', place: found.place };
      else hint = { kind: 'hint', place: found.place };
    }
  }
  return hint;
}

/** Whether links lead to several routes of the page itself. */
export function hasRoutes({ elements }: Tree, html: string): boolean {
  const routeIn = routeFinder(html);
  return elements.some(({ name, attributes: { href } }) => name === 'a' && href?.[0] === '#' && routeIn(href) !== '');
}

/** `extracted` is the length of the page's content, where that is known. */
export function scriptSignOf(tree: Tree, html: string, extracted?: number): ScriptSign | null {
  if (!tree.hasScripts && !html.includes(' onclick=')) return null;
  const { elements } = tree;
  const empties: Element[] = [];
  let [characters, slots] = [0, 0];
  let gap: string | undefined;
  for (let at = 0; at < elements.length; at++) {
    const element = elements[at];
    const { name, attributes, children } = element;
    const isUnseen = element.traits & UNSEEN || name === 'noscript' || isHidden(element);
    if (isUnseen || (at > 0 && isFurniture(element) && !holdsContent(element))) {
      at = element.last;
      continue;
    }
    let own = '';
    for (const child of children) if (typeof child === 'string' && own.length < FEW_CHARACTERS) own += child.trim();
    characters += own.length;
    if (gap || own.length > LONGEST_PLACEHOLDER) continue;
    const isSlot = own[0] === '{' && BOXES.test(name) && TEMPLATE_SLOT.test(own) && ++slots > 2;
    if (isSlot || isGap(tree, element, own)) gap = placeOf(element)?.place;
    else if (own === '' && empties.length < MOST_EMPTIES && element.last === at) {
      if ((attributes.id !== undefined ? BOXES.test(name) : /-|^redoc$/.test(name)) && placeOf(element))
        empties.push(element);
    }
  }

  const length = extracted ?? characters;
  if (length < FEW_CHARACTERS) {
    const isMount = ({ name, attributes, index, last }: Element): boolean =>
      last - index < 3 && (name === 'app-root' || MOUNT_POINT.test(attributes.id ?? ''));
    const asks = ({ children }: Element): boolean =>
      children.some((child) => typeof child === 'string' && ASKS_FOR_SCRIPTS.test(child));
    if (length === 0 || elements.some(asks) || (length < FEW_CHARACTERS / 4 && elements.some(isMount)))
      return { kind: 'shell', place: '' };
  }
  const filled =
    gap === undefined ? empties.find(({ attributes }) => isWrittenTo(attributes.id ?? '', html)) : undefined;
  gap ??= filled && placeOf(filled)?.place;
  if (gap || hasRoutes(tree, html)) return { kind: 'gap', place: gap ?? 'routes' };
  const template = templateSign(tree, html);
  if (template) return template;
  for (const empty of empties) {
    // An empty `span` or `p` with an id is an anchor.
    const found = /^(?:span|p)$/.test(empty.name) ? null : placeOf(empty);
    if (found && length < FEW_CHARACTERS / 4) return { kind: 'gap', place: found.place };
    const isInContent = found && (found.isInMain || (length < FEW_CHARACTERS && !elements.some(isMain)));
    if (isInContent && !html.includes(`#${empty.attributes.id}"`)) return { kind: 'hint', place: found.place };
  }
  return null;
}

export function scriptSignIn(html: string): ScriptSign | null {
  return /<script| onclick=/i.test(html) ? scriptSignOf(parseHtml(html), html) : null;
}
