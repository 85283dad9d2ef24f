import type { PageRow } from '../state/schema.ts';

/** Pages held in memory over all lanes, and in one. The rest of the frontier stays in the database. */
const HELD_PAGES = { all: 8192, least: 8, most: 256 };

export interface LaneWork {
  /** Pages of one lane in flight at once. */
  width: number;
  /** Lanes at work at once. The others wait for a turn. */
  maxLanes: number;
  /** The head of a lane's queue, once all that has been done so far is committed. */
  next(lane: string, limit: number): Promise<PageRow[]>;
  /** False ends the lane's turn. It must not reject. */
  visit(page: PageRow): Promise<boolean>;
  onError(error: unknown): void;
}

/** Works many lanes side by side, each at its own pace. */
export class Lanes {
  readonly active = new Set<string>();
  readonly #waiting = new Set<string>();
  readonly #work: LaneWork;
  #onIdle: (() => void) | undefined;

  constructor(work: LaneWork) {
    this.#work = work;
  }

  /** Says that these lanes may have queued pages. */
  wake(lanes: Iterable<string>): void {
    for (const lane of lanes) this.#waiting.add(lane);
    for (const lane of this.#waiting) {
      if (this.active.size >= this.#work.maxLanes) break;
      if (this.active.has(lane)) continue;
      this.#waiting.delete(lane);
      this.active.add(lane);
      void this.#take(lane);
    }
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      if (this.active.size === 0) resolve();
    });
  }

  async #take(lane: string): Promise<void> {
    const flying = new Map<string, Promise<void>>();
    const hasMore = await this.#turn(lane, flying).catch(this.#work.onError);
    await Promise.all(flying.values());
    this.active.delete(lane);
    this.wake(hasMore ? [lane] : []);
    if (this.active.size === 0) this.#onIdle?.();
  }

  /** Goes on until the lane is empty, or for one batch if other lanes wait. Says whether it wants another turn. */
  async #turn(lane: string, flying: Map<string, Promise<void>>): Promise<boolean> {
    const { width, maxLanes, next, visit } = this.#work;
    let open = true;
    while (open) {
      const share = Math.floor(HELD_PAGES.all / this.active.size);
      const busy = new Set(flying.keys());
      const head = await next(lane, Math.min(HELD_PAGES.most, Math.max(HELD_PAGES.least, share)) + busy.size);
      const pages = head.filter((page) => !busy.has(page.url));
      if (pages.length === 0 && busy.size === 0) return false;
      // A page in flight may bring more. If one has landed in the meantime, look again at once.
      if (pages.length === 0 && flying.size === busy.size) await Promise.race(flying.values());
      for (const page of pages) {
        if (!open) break;
        const landed = (goOn: boolean): void => {
          flying.delete(page.url);
          open &&= goOn;
        };
        flying.set(page.url, visit(page).then(landed));
        if (flying.size >= width) await Promise.race(flying.values());
      }
      if (open && this.active.size >= maxLanes && this.#waiting.size > 0) return true;
    }
    return false;
  }
}
