// What a row says of its origin, under the names that the field's data sets use for it.

import { findDate, isoDate } from '../corpus/parsing/calendar.ts';
import { sha256 } from '../corpus/records/document.ts';
import { isOptOut } from '../corpus/records/opt-outs.ts';
import { normalizeUrl } from '../corpus/urls/normalize.ts';
import { isObject, type RowField, unpacked, valuesAt } from './columns.ts';
import { idOf, mapped, plainField, type Row } from './row.ts';

/** Dolma and datatrove keep all but the text under the first, the Pile and RedPajama under the second. */
const NESTS = ['metadata', 'meta'];

/** For each field, its columns in order of preference. */
const NAMES = {
  url: ['url'],
  title: ['title'],
  author: ['author', 'authors'],
  description: ['description'],
  published: [
    'published',
    'published_at',
    'date_published',
    'publish_date',
    'publication_date',
    'created',
    'created_at',
  ],
  fetched_at: ['fetched_at', 'crawl_date', 'warc_date', 'date_download', 'timestamp', 'added'],
  language: ['language', 'lang'],
  license: ['license', 'licence', 'licenses'],
  opt_outs: ['opt_outs'],
} satisfies Partial<Record<RowField, string[]>>;

/** These may have several values, also as a string of JSON. */
const LISTS: RowField[] = ['author', 'license', 'opt_outs'];

/** Rows of FineWeb and datatrove have one of these, and their `date` is that of the crawl. */
const OF_A_CRAWL = ['dump', 'file_path'];

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** As the Wayback Machine writes it. */
const COMPACT_TIME = /^((?:19|20)\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?$/;
/** Seconds or milliseconds since 1970, as pandas writes times. Smaller numbers are likelier something else. */
const UNIX_TIME = /^(?:\d{9,10}|(\d{12,13}))(?:\.\d+)?$/;

/** A time as ISO 8601 in UTC. One without a zone is taken for UTC. */
function isoTime(written: string): string | null {
  const [compact, year, month, date, hour, minute = '00', second = '00'] = COMPACT_TIME.exec(written) ?? [];
  if (compact) return isoTime(`${year}-${month}-${date}T${hour}:${minute}:${second}`);
  const unix = UNIX_TIME.exec(written);
  if (unix) return new Date(Number(written) * (unix[1] ? 1 : 1000)).toISOString();
  const [, day, time = '00:00', zone = ''] = ISO_TIME.exec(written) ?? [];
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).replace(':', '') || '00'}` : 'Z';
  return day ? new Date(`${day}T${time}${offset}`).toJSON() : null;
}

/** A date such as 03/04/2020 could be two, and so is neither. */
function dayOf(written: string): string | null {
  const time = /^\d+(\.\d+)?$/.test(written) ? isoTime(written) : null;
  const [, year, month, day] = /^(\d{4})-?(\d\d)-?(\d\d)(?!\d)/.exec(time ?? written) ?? [];
  if (year) return isoDate(+year, +month, +day);
  const [monthFirst, dayFirst] = ['en-US', 'en-GB'].map((language) => findDate(written.slice(0, 200), language));
  return monthFirst === dayFirst ? dayFirst : null;
}

/** An object stands for its name. Among opt-outs, it lists those that are set. */
function itemsOf(value: unknown, field: string): string[] {
  return [value].flat().flatMap((item) => {
    if (item === null || item === undefined) return [];
    if (!isObject(item)) return String(item).trim() || [];
    if (field === 'opt_outs') return Object.keys(item).filter((key) => item[key]);
    const name = [item.spdx_id, item.name, item.id, item.url].find((candidate) => typeof candidate === 'string');
    return name ?? (field === 'license' ? JSON.stringify(item) : []);
  });
}

export class Provenance {
  readonly #row: Row;
  /** The values that are not empty, by their lower-case names. The row's own go before nested ones. */
  readonly #stated = new Map<string, unknown>();

  constructor(row: Row) {
    this.#row = row;
    this.#take(row.values);
    const nests = NESTS.filter((name) => this.#stated.has(name));
    if (nests.length === 0) return;
    const levels = nests.flatMap((name) => valuesAt(row.values, name).map(unpacked)).filter(isObject);
    for (const level of [...levels.reverse(), row.values]) this.#take(level);
  }

  #take(level: Record<string, unknown>): void {
    for (const key of Object.keys(level))
      if (level[key] !== null && level[key] !== '') this.#stated.set(key.trim().toLowerCase(), level[key]);
  }

  /** A field's values as text: one, or the items of a list. */
  all(field: keyof typeof NAMES): string[] {
    const own = mapped(this.#row, field);
    if (own !== undefined) return own.split('\n\n').flatMap((part) => part.trim() || []);
    const has = (name: string): boolean => this.#stated.has(name);
    const hasDate = has('date') && field === (OF_A_CRAWL.some(has) ? 'fetched_at' : 'published');
    const name = NAMES[field].find(has) ?? (hasDate && 'date');
    if (!name) return [];
    const stated = this.#stated.get(name);
    return LISTS.includes(field) ? itemsOf(unpacked(stated), field) : itemsOf(isObject(stated) ? null : stated, field);
  }

  get fetchedAt(): string | null {
    const [written] = this.all('fetched_at');
    return written ? (isoTime(written) ?? isoTime(dayOf(written) ?? '')) : null;
  }

  get published(): string | null {
    const [written] = this.all('published');
    return written ? dayOf(written) : null;
  }

  /** A date that it states, and that could not be read for sure. */
  get unreadDate(): string | undefined {
    return (
      (this.published ? undefined : this.all('published')[0]) ??
      (this.fetchedAt ? undefined : this.all('fetched_at')[0])
    );
  }

  /** Null if the row says nothing of them. An empty list says that there are none. */
  get optOuts(): string[] | null {
    if (!this.#row.columns.opt_outs?.length && !this.#stated.has('opt_outs')) return null;
    const words = this.all('opt_outs').flatMap(
      (list) =>
        list
          .toLowerCase()
          .replaceAll('_', '-')
          .match(/[\w:-]+/g) ?? [],
    );
    // An opt-out by another name is still one, and is read in the widest sense.
    return words
      .filter((word) => !/^(?:false|no|none|null|0|-)$/.test(word))
      .map((word) => (isOptOut(word) ? word : 'noai'));
  }

  get languageScore(): number | null {
    const score = Number(this.#stated.get('language_score'));
    // fastText's probabilities can be a hair above 1.
    return score >= 0 && score < 1.01 ? Math.round(100 * Math.min(1, score)) / 100 : null;
  }

  /**
   * The row's page. `own` is what its `url` column gives, or else a place in its file. `nested` is a web address
   * among its metadata, which goes before that place.
   */
  urls(fileUrl: string, text: string): { own: string; nested: string | null } {
    const row = this.#row;
    const url = plainField(row, 'url');
    if (url)
      return { own: normalizeUrl(url) ?? url.toWellFormed().replace(/\p{Cc}/gu, encodeURIComponent), nested: null };
    const id = idOf(row)?.toWellFormed() ?? sha256(text).slice(0, 32);
    const [nested] = this.all('url');
    return { own: `${fileUrl}?id=${encodeURIComponent(id)}`, nested: nested ? normalizeUrl(nested) : null };
  }
}
