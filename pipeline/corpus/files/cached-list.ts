import { AtomicFile } from './atomic.ts';

/** So many items are written as JSON at a time. */
const BATCH_ITEMS = 64;

/** A long list for `readCached`, which is written as it grows, so that it is never in memory whole. */
export class CachedList<Item> {
  length = 0;
  readonly #file: AtomicFile;
  readonly #field: string | undefined;
  #waiting: Item[] = [];

  /** With a `field`, the file holds an object that has the list under that name. */
  constructor(path: string, field?: string) {
    this.#file = new AtomicFile(path, { compress: true, trailer: true });
    this.#field = field;
    this.#file.output.write(field ? `{${JSON.stringify(field)}:[` : '[');
  }

  push(item: Item): void {
    this.length++;
    if (this.#waiting.push(item) === BATCH_ITEMS) this.#flush();
  }

  /** `others` are the other fields of that object. */
  commit(others: object = {}): Promise<void> {
    this.#flush();
    const rest = JSON.stringify(others).slice(1);
    this.#file.output.write(this.#field ? `]${rest === '}' ? '' : ','}${rest}` : ']');
    return this.#file.commit();
  }

  discard(): Promise<void> {
    return this.#file.discard();
  }

  #flush(): void {
    if (this.#waiting.length === 0) return;
    if (this.length > this.#waiting.length) this.#file.output.write(',');
    this.#file.output.write(JSON.stringify(this.#waiting).slice(1, -1));
    this.#waiting = [];
  }
}
