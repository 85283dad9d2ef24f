import type { PageRow } from '../state/schema.ts';

/** Pages kept in memory over all host queues, and in one. The rest of the frontier stays in the database. */
const PAGES_IN_MEMORY = { all: 8192, least: 8, most: 256 };

export interface QueueWork {
  /** Pages of one host queue in flight at once. */
  width: number;
  /** Host queues at work at once. The others wait for a turn. */
  maxActive: number;
  /** The head of a host queue, once all that has been done so far is committed. */
  next(hostQueue: string, limit: number): Promise<PageRow[]>;
  /** False ends the host queue's turn. It must not reject. */
  visit(page: PageRow): Promise<boolean>;
  onError(error: unknown): void;
}

/** Works many host queues side by side, each at its own pace. */
export class HostQueues {
  readonly active = new Set<string>();
  readonly #waiting = new Set<string>();
  readonly #work: QueueWork;
  #onIdle: (() => void) | undefined;

  constructor(work: QueueWork) {
    this.#work = work;
  }

  /** Says that these host queues may have queued pages. */
  wake(hostQueues: Iterable<string>): void {
    for (const hostQueue of hostQueues) this.#waiting.add(hostQueue);
    for (const hostQueue of this.#waiting) {
      if (this.active.size >= this.#work.maxActive) break;
      if (this.active.has(hostQueue)) continue;
      this.#waiting.delete(hostQueue);
      this.active.add(hostQueue);
      void this.#take(hostQueue);
    }
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      if (this.active.size === 0) resolve();
    });
  }

  async #take(hostQueue: string): Promise<void> {
    const inFlight = new Map<string, Promise<void>>();
    const hasMore = await this.#turn(hostQueue, inFlight).catch(this.#work.onError);
    await Promise.all(inFlight.values());
    this.active.delete(hostQueue);
    this.wake(hasMore ? [hostQueue] : []);
    if (this.active.size === 0) this.#onIdle?.();
  }

  /** Goes on until the host queue is empty, or for one batch if other host queues wait. Says whether it wants another turn. */
  async #turn(hostQueue: string, inFlight: Map<string, Promise<void>>): Promise<boolean> {
    const { width, maxActive, next, visit } = this.#work;
    let open = true;
    while (open) {
      const share = Math.floor(PAGES_IN_MEMORY.all / this.active.size);
      const busy = new Set(inFlight.keys());
      const head = await next(
        hostQueue,
        Math.min(PAGES_IN_MEMORY.most, Math.max(PAGES_IN_MEMORY.least, share)) + busy.size,
      );
      const pages = head.filter((page) => !busy.has(page.url));
      if (pages.length === 0 && busy.size === 0) return false;
      // A page in flight may bring more. If one has ended in the meantime, look again at once.
      if (pages.length === 0 && inFlight.size === busy.size) await Promise.race(inFlight.values());
      for (const page of pages) {
        if (!open) break;
        const onDone = (goOn: boolean): void => {
          inFlight.delete(page.url);
          open &&= goOn;
        };
        inFlight.set(page.url, visit(page).then(onDone));
        if (inFlight.size >= width) await Promise.race(inFlight.values());
      }
      if (open && this.active.size >= maxActive && this.#waiting.size > 0) return true;
    }
    return false;
  }
}
