import { decodeHTML } from 'entities/decode';
import { parseJsonLd } from '../json-ld.ts';

export type Thing = Record<string, unknown>;

export interface JsonLd {
  /** What the page says that it is, the most telling type first. */
  works: Thing[];
  /** The names of the site and its publisher. */
  siteNames: string[];
  /** The names in a value: a string, a thing, a reference to one, or a list of these. */
  namesIn(value: unknown): string[];
}

const ARTICLE = /Article|Posting|Report$|Recipe|Question|HowTo$|^Review$|^Blog$|CreativeWork/i;
const PAGE = /Page$/i;
const SITE = /^WebSite$|Organization$/i;
const MAX_DEPTH = 4;

const isThing = (value: unknown): value is Thing => typeof value === 'object' && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
const is = (thing: Thing, type: RegExp): boolean =>
  listOf(thing['@type']).some((name) => typeof name === 'string' && type.test(name));

/** Publishing systems often leave HTML's entities in these strings. */
export function stringIn(value: unknown): string | undefined {
  const [first] = listOf(value);
  return typeof first === 'string' ? decodeHTML(first).trim() || undefined : undefined;
}

export function readJsonLd(sources: readonly string[]): JsonLd {
  const things: Thing[] = [];
  const collect = (value: unknown, depth: number): void => {
    for (const thing of listOf(value).filter(isThing)) {
      things.push(thing);
      if (depth === MAX_DEPTH) continue;
      collect(thing['@graph'], depth + 1);
      // A page of many entities is none of them.
      if (listOf(thing.mainEntity).length === 1) collect(thing.mainEntity, depth + 1);
    }
  };
  for (const source of sources) collect(parseJsonLd(source), 0);

  const byId = new Map(things.filter((thing) => thing['@id'] && thing.name).map((thing) => [thing['@id'], thing]));
  const namesIn = (value: unknown) =>
    listOf(value).flatMap((item) => stringIn(isThing(item) ? (item.name ?? byId.get(item['@id'])?.name) : item) ?? []);
  const works = [...things.filter((thing) => is(thing, ARTICLE)), ...things.filter((thing) => is(thing, PAGE))];
  const siteNames = [...namesIn(things.filter((thing) => is(thing, SITE))), ...namesIn(works[0]?.publisher)];
  return { works, siteNames, namesIn };
}
