// Reads the licences of Really Simple Licensing (RSL) 1.0: https://rslstandard.org/rsl.

import { Parser } from 'htmlparser2';
import { addTo } from '../../corpus/group.ts';
import type { OptOut } from '../../corpus/records/opt-outs.ts';
import { longestMatch, type PathMatcher, type PathRule, pathsOf, withinBudget } from './match.ts';

/** What a licence file says: for each `<content url>`, the uses that it does not grant to everyone for free. */
export type Terms = { url: string; refuses: OptOut[] }[];

/** An opt-out, and the URLs that it holds for. */
export type Check = [optOut: OptOut, applies: PathMatcher];

interface Element {
  name: string;
  attributes: Record<string, string>;
  text: string;
  children: Element[];
}

/**
 * The labels that cover each use. `partly` are those that cover a part of it: prohibiting one refuses the use, and
 * permitting one does not grant it. `train-ai`, `train-genai` and `ai-use` are from RSL's drafts.
 */
const USES: { optOut: OptOut; wholly: string[]; partly: string[] }[] = [
  { optOut: 'rsl:ai-input', wholly: ['all', 'ai-all', 'ai-input', 'ai-use'], partly: ['ai-index'] },
  { optOut: 'rsl:ai-train', wholly: ['all', 'ai-all', 'ai-train', 'train-ai'], partly: ['train-genai'] },
];
const ALL_USERS = ['commercial', 'non-commercial', 'education', 'government', 'personal'];
const FREE_PAYMENTS = ['free', 'attribution'];
/** Far deeper than any licence, and shallow enough to keep the parser quick. */
const MAX_DEPTH = 64;

/** The `<content>` elements of a licence file or a feed. Null if it is neither, or is cut short. */
function contentsOf(xml: string): Element[] | null {
  const open: Element[] = [];
  const contents: Element[] = [];
  let isWhole = false;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const element = { name: name.replace(/^rsl:/, ''), attributes, text: '', children: [] };
        if (name === 'rsl:content' || (name === 'content' && open.at(-1)?.name === 'rsl')) contents.push(element);
        open.at(-1)?.children.push(element);
        if (open.push(element) > MAX_DEPTH) parser.pause();
      },
      ontext(text) {
        if (open.length > 0) open[open.length - 1].text += text;
      },
      onclosetag(_, isImplied) {
        // The parser also closes a start tag that was cut off.
        const name = open.pop()?.name;
        if (open.length === 0 && !isImplied && (name === 'rsl' || contents.length > 0)) isWhole = true;
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return isWhole ? contents : null;
}

const childrenOf = ({ children }: Element, name: string): Element[] => children.filter((child) => child.name === name);

/** Null if the licence has no such list. Drafts put commas between the labels. */
function labelsOf(license: Element, list: 'permits' | 'prohibits', type: string): string[] | null {
  const lists = childrenOf(license, list).filter(({ attributes }) => (attributes.type ?? 'usage') === type);
  return lists.length > 0 ? lists.flatMap(({ text }) => text.toLowerCase().match(/[^\s,]+/g) ?? []) : null;
}

/** We cannot tell who runs us or where, and we pay and report to nobody. */
function isUnconditional(license: Element): boolean {
  const users = labelsOf(license, 'permits', 'user') ?? ALL_USERS;
  return (
    ALL_USERS.every((user) => users.includes(user)) &&
    labelsOf(license, 'permits', 'geo') === null &&
    ['user', 'geo'].every((type) => !labelsOf(license, 'prohibits', type)?.length) &&
    childrenOf(license, 'payment').every(({ attributes, children }) =>
      attributes.type ? FREE_PAYMENTS.includes(attributes.type) : children.length === 0,
    ) &&
    childrenOf(license, 'reporting').length === 0
  );
}

/** Of several elements for one URL, any licence may grant a use, and a prohibition in any outranks that. */
function refusalsOf(contents: Element[]): OptOut[] {
  const licenses = contents.flatMap((content) => childrenOf(content, 'license'));
  const prohibited = licenses.flatMap((license) => labelsOf(license, 'prohibits', 'usage') ?? []);
  // With a `server`, even a free licence must first be obtained from there.
  const permitted = contents
    .filter(({ attributes }) => !attributes.server)
    .flatMap((content) => childrenOf(content, 'license').filter(isUnconditional))
    .flatMap((license) => labelsOf(license, 'permits', 'usage') ?? ['all']);
  return USES.filter(
    ({ wholly, partly }) =>
      [...wholly, ...partly].some((label) => prohibited.includes(label)) ||
      !wholly.some((label) => permitted.includes(label)),
  ).map(({ optOut }) => optOut);
}

/** Null unless the text is a whole RSL document. */
export function parseRsl(xml: string): Terms | null {
  const contents = contentsOf(xml);
  if (contents === null) return null;
  const byUrl = new Map<string, Element[]>();
  for (const content of contents.filter((one) => childrenOf(one, 'license').length > 0)) {
    // RSL's own templates have had typographic quotes around this value.
    const url = (content.attributes.url ?? '').replace(/^[\s“”]+|[“”]$/g, '').trim();
    addTo(byUrl, url, content);
  }
  return [...byUrl].map(([url, same]) => ({ url, refuses: refusalsOf(same) }));
}

const siteOf = (host: string): string => host.toLowerCase().replace(/^www\./, '');

/** The path pattern that a `<content url>` is on a host. Null if it is about another site. */
function patternOn(host: string, url: string): string | null {
  const [, named, path] = /^(?:https?:)?\/\/([^/]*)([^#]*)/i.exec(url) ?? [];
  if (named !== undefined) return siteOf(named) === siteOf(host) ? path || '/' : null;
  return /^[^/*]/.test(url) ? `/${url}` : url;
}

/**
 * What a licence refuses for the URLs of one origin. The longest matching pattern decides. A page that is a copy of
 * another site's names its original, so a licence that the page itself gives (`isOwn`) holds for it all the same.
 */
export function licenseChecks(terms: Terms, origin: string, isOwn: boolean): Check[] {
  const host = origin.replace(/^[^/]*\/\//, '');
  const scopes = terms.flatMap(({ url, refuses }) => {
    const pattern = patternOn(host, url) ?? (isOwn && terms.length === 1 ? '' : null);
    return pattern === null ? [] : { pattern, refuses };
  });
  return USES.map(({ optOut }) => {
    const rules = scopes
      .map(({ pattern, refuses }): PathRule => ({ pattern, forbids: refuses.includes(optOut) }))
      .sort((a, b) => Number(b.forbids) - Number(a.forbids));
    return [optOut, withinBudget(rules, longestMatch)];
  });
}

/** A site's pages mostly link to one licence, whose patterns are then prepared once. */
const prepared = new WeakMap<Terms, { origin: string; checks: Check[] }>();

/** What a licence refuses for a page that holds it or links to it. */
export function licenseOptOuts(terms: Terms, url: string): OptOut[] {
  const isOnWeb = /^https?:/.test(url);
  const origin = isOnWeb ? new URL(url).origin : '';
  let known = prepared.get(terms);
  if (known?.origin !== origin) known = { origin, checks: licenseChecks(terms, origin, true) };
  prepared.set(terms, known);
  const paths = isOnWeb ? pathsOf(url) : ['/'];
  return known.checks.filter(([, applies]) => applies(paths)).map(([optOut]) => optOut);
}
