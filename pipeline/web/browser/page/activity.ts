import type { Dom } from './dom.ts';

/** What one look at a page has found. */
export interface Look {
  /** It has just changed, or has a timer running that may change it. */
  isBusy: boolean;
  /** It has more text than ever, since less than a second. */
  isGrowing: boolean;
  isLoaded: boolean;
  /** It has next to no text, or an empty `main`. */
  saysLittle: boolean;
  characters: number;
  /** Those of its `main`, if it has one. */
  ofContent: number;
  /** Whether `--wait-for` matches. */
  matches: boolean;
  url: string;
  /** It was read as XML, and is not well-formed. */
  isBroken: boolean;
}

export interface Activity {
  /** Resolves after the next frame, when the page has nothing left to run. */
  look(hadTraffic: boolean, waitFor: string | null): Promise<Look>;
  /** From now on, only what this step sets going is waited for. */
  beginStep(): void;
}

/** Knows a page's timers, so that one which has none is done at once. */
export function watchActivity(dom: Dom, fewCharacters: number): Activity {
  /** Short timers that change nothing are followed for this long. */
  const QUIET_MS = 500;
  /** The longest timer to wait for: while content is plainly missing, on loading, and before and after a step has had an effect. */
  const LONGEST_MS = { missing: 5000, loading: 2000, step: 1000, afterStep: 100 };

  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, requestIdleCallback } = window;
  const now = performance.now.bind(performance);
  const timers = new Map<number, { due: number; delay: number; step: number }>();
  let step = 0;
  /** The step to which the running timer belongs, and so the timers that it sets. */
  let owner: number | null = null;

  const tracked = (native: typeof window.setTimeout, repeats: boolean) =>
    ((handler: TimerHandler, timeout?: number, ...rest: unknown[]): number => {
      if (typeof handler !== 'function') return native(handler, timeout);
      const delay = Math.max(0, Number(timeout) || 0);
      const timer = { due: now() + delay, delay, step: owner ?? step };
      const id = native(() => {
        if (repeats) timer.due = now() + delay;
        else timers.delete(id);
        owner = timer.step;
        try {
          handler.apply(window, rest);
        } finally {
          owner = null;
        }
      }, delay);
      timers.set(id, timer);
      return id;
    }) as typeof window.setTimeout;
  const clear = (id: unknown): void => {
    timers.delete(Number(id));
    clearTimeout(id as number);
  };
  Object.assign(window, {
    setTimeout: tracked(setTimeout, false),
    setInterval: tracked(setInterval as typeof window.setTimeout, true),
    clearTimeout: clear,
    clearInterval: clear,
  });

  // Nobody watches, so nothing need be painted.
  const unpainted = new CSSStyleSheet();
  unpainted.replaceSync(':root { opacity: 0 !important }');
  document.adoptedStyleSheets = [unpainted];

  const measure = (): { characters: number; placeholders: number } => {
    const found = { characters: 0, placeholders: 0 };
    dom.walk(document.documentElement, (node) => {
      if (!(node instanceof Text)) return true;
      const text = node.data.trim();
      found.characters += text.length;
      if (text !== '' && dom.isPlaceholder(text) && dom.isShown(node)) found.placeholders++;
    });
    return found;
  };
  /** Some selectors that `--select` takes are none to a browser. */
  const isMatched = (css: string): boolean =>
    CSS.supports(`selector(:is(${css}))`) && document.querySelector(`:is(${css})`) !== null;
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

  let last = { characters: -1, placeholders: 0 };
  let beforeStep = last;
  let [changedAt, grownAt, most, rest] = [0, 0, 0, 0];

  return {
    beginStep() {
      step++;
      beforeStep = last;
      changedAt = now();
    },
    async look(hadTraffic, waitFor) {
      if (rest > 0) await pause(rest);
      await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), pause(200)]);
      await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 500 }));
      const { characters, placeholders } = measure();
      const hasChanged = characters !== last.characters;
      last = { characters, placeholders };
      if (hasChanged || hadTraffic) changedAt = now();
      if (characters > most) [most, grownAt] = [characters, now()];

      const main = document.querySelector('main, [role=main]');
      const ofContent = main ? dom.textOf(main).length : characters;
      const saysLittle = characters < fewCharacters || ofContent === 0;
      const isMissing = placeholders > beforeStep.placeholders || (step === 0 && saysLittle);
      const ofStep = characters === beforeStep.characters ? LONGEST_MS.step : LONGEST_MS.afterStep;
      const longest = isMissing ? LONGEST_MS.missing : step === 0 ? LONGEST_MS.loading : ofStep;
      const dues = [...timers.values()]
        .filter((timer) => timer.step === step && timer.delay <= longest)
        .filter(({ due, delay }) => due <= changedAt + Math.max(QUIET_MS, delay) + 50)
        .map(({ due }) => due);
      // A worker or a database may be at work, of which the page shows no sign.
      if (isMissing && now() < changedAt + QUIET_MS) dues.push(changedAt + QUIET_MS);
      const isLoaded = document.readyState === 'complete';
      const matches = waitFor === null || isMatched(waitFor);
      const isWaiting = dues.length > 0 || !isLoaded || !matches;
      rest = isWaiting && !hasChanged ? dues.reduce((least, due) => Math.min(least, due - now()), 50) : 0;
      return {
        isBusy: hasChanged || isWaiting,
        isGrowing: now() - grownAt < 1000,
        isLoaded,
        saysLittle,
        characters,
        ofContent,
        matches,
        url: location.href,
        isBroken: document.contentType !== 'text/html' && document.querySelector('parsererror') !== null,
      };
    },
  };
}
