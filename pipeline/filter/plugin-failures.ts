import type { Remarks } from './judgements.ts';

/** One failure is a bad document, even if it is the only one of its kind. */
const LEAST_IN_CORPUS = 2;
/** Among a night's few new documents, some broken files are no sign that the plug-in is broken. */
const LEAST_AMONG_NEW = 20;

interface Counts {
  calls: number;
  failures: number;
}

interface HookCounts {
  all: Counts;
  /** Of the documents that were judged in this run. */
  recent: Counts;
  example?: string;
}

const failsOnMost = ({ calls, failures }: Counts, least: number): boolean => failures >= least && failures > calls / 2;

/** Counts how each format and filter of the plug-ins fared on the current documents. */
export class PluginFailures {
  /** The parts of the corpus that have a failure in them. */
  readonly parts = new Set<number>();
  readonly #counts = new Map<string, HookCounts>();

  count(url: string, { pluginCalls = [], failure }: Remarks, part: number, isRecent: boolean): void {
    for (const { hook: name, failed } of pluginCalls) {
      const counts = this.#counts.get(name) ?? { all: { calls: 0, failures: 0 }, recent: { calls: 0, failures: 0 } };
      this.#counts.set(name, counts);
      for (const some of isRecent ? [counts.all, counts.recent] : [counts.all]) {
        some.calls++;
        some.failures += Number(failed);
      }
      if (!failed) continue;
      counts.example ??= `${url} (${failure?.detail})`;
      this.parts.add(part);
    }
  }

  /** Why the run must stop, if it must. */
  get fatal(): string | null {
    for (const [name, { all, recent, example }] of this.#counts) {
      if (failsOnMost(all, LEAST_IN_CORPUS))
        return `${name} failed on ${all.failures} of ${all.calls} documents, such as ${example}`;
      if (failsOnMost(recent, LEAST_AMONG_NEW))
        return `${name} failed on ${recent.failures} of ${recent.calls} new documents, such as ${example}`;
    }
    return null;
  }

  get notices(): string[] {
    return [...this.#counts]
      .filter(([, { all }]) => all.failures > 0)
      .map(
        ([name, { all, example }]) =>
          `${name} failed on ${all.failures} of ${all.calls} documents, which are dropped. One is ${example}.`,
      );
  }
}
