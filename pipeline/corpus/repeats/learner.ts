import type { Document } from '../records/document.ts';
import type { Signpost } from '../records/signpost.ts';
import { furnitureIn, learnFurniture, lengthOf } from './furniture.ts';
import { type Passage, passagesOf } from './passages.ts';
import { siteHost } from './stored.ts';

/** Furniture stands at the ends of a page. Of a long one, only so many lines at each end are held. */
const END_PASSAGES = 250;

/** Takes pages of any hosts, and tells what each host repeats. Copies of a page count once. */
export class FurnitureLearner {
  readonly #hosts = new Map<string, Map<string, Passage[]>>();

  add(document: Document, signposts?: readonly Signpost[]): void {
    const host = siteHost(document.url);
    if (host === null) return;
    const pages = this.#hosts.get(host) ?? new Map();
    const passages = passagesOf(document, signposts);
    passages.splice(END_PASSAGES, Math.max(0, passages.length - 2 * END_PASSAGES));
    this.#hosts.set(host, pages.set(document.content_hash, passages));
  }

  *furniture(): Generator<[host: string, keys: string[]]> {
    for (const [host, pages] of this.#hosts) yield [host, learnFurniture([...pages.values()])];
  }

  /** How many letters of the pages are furniture. */
  repeatedLetters(): number {
    let letters = 0;
    for (const [host, keys] of this.furniture()) {
      const own = new Set(keys);
      for (const page of own.size > 0 ? (this.#hosts.get(host)?.values() ?? []) : [])
        letters += lengthOf(furnitureIn(page, own));
    }
    return letters;
  }
}
