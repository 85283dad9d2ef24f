import type { Address } from './data.ts';

const URL_CHARACTERS = 400;
const LABEL_CHARACTERS = 200;

/** Holds the first `capacity` of all that it is offered, in the order of `compare`. */
export class TopK<T> {
  readonly items: T[] = [];
  readonly #capacity: number;
  readonly #compare: (a: T, b: T) => number;

  constructor(capacity: number, compare: (a: T, b: T) => number) {
    this.#capacity = capacity;
    this.#compare = compare;
  }

  offer(item: T): void {
    const at = this.items.findLastIndex((other) => this.#compare(other, item) <= 0) + 1;
    if (at === this.#capacity) return;
    this.items.splice(at, 0, item);
    if (this.items.length > this.#capacity) this.items.pop();
  }
}

/** JSON that no HTML parser can take for the end of its script element. */
export function scriptJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** What an item of a list takes of the page. */
export function bytesOf(item: unknown): number {
  return Buffer.byteLength(scriptJson(item)) + 1;
}

/** As many of the leading items as take no more than `bytes` of the page. */
export function within<T>(bytes: number, items: T[]): T[] {
  let left = bytes;
  const end = items.findIndex((item) => {
    left -= bytesOf(item);
    return left < 0;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** The start of a text, without half a character at its end. */
export function startOf(text: string, characters: number): string {
  return text.slice(
    0,
    text.length > characters && (text.codePointAt(characters - 1) ?? 0) > 0xffff ? characters - 1 : characters,
  );
}

export function label(text: string, characters: number = LABEL_CHARACTERS): string {
  return text.length > characters ? `${startOf(text, characters)}…` : text;
}

export function addressOf(url: string): Address {
  return { text: startOf(url, URL_CHARACTERS), cut: url.length > URL_CHARACTERS };
}
