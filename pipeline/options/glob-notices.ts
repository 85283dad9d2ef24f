// A glob cannot be checked by itself. So a new one is held against the URLs that the corpus knows, once a run has ended.

import { existsSync } from 'node:fs';
import type { Config } from '../corpus/config.ts';
import { readPageList } from '../corpus/records/page-list.ts';
import type { Run } from '../corpus/run/context.ts';
import { globMatcher } from '../corpus/urls/globs.ts';
import { flagOf, type Options } from './declarations.ts';
import { isAuto } from './rendering.ts';
import { storedSettings } from './settings.ts';
import { Sites } from './sites.ts';

const GLOB_OPTIONS = ['include', 'exclude', 'prune', 'alwaysFollow', 'render', 'refresh'] as const;

interface Glob {
  option: (typeof GLOB_OPTIONS)[number];
  glob: string;
  /** The seed of the site that it holds for, or null if it is a general one. */
  site: string | null;
}

/** What a glob may have been meant as. */
interface Reading {
  kind: 'host' | 'folder';
  glob: string;
  /** If so, it is offered also where the glob matched something. */
  isPlain: boolean;
}

function globsIn(options: Partial<Options>, site: string | null): Glob[] {
  const all = GLOB_OPTIONS.flatMap((option) => (options[option] ?? []).map((glob) => ({ option, glob, site })));
  return all.filter(({ option, glob }) => option !== 'render' || !isAuto(glob));
}

function allGlobs(settings: Run['options']): Glob[] {
  return [...globsIn(settings, null), ...settings.sites.flatMap(({ url, options }) => globsIn(options, url))];
}

/** The likeliest first. */
function readingsOf({ option, glob }: Glob): Reading[] {
  const isOpen = /[*?\]}]$/.test(glob);
  // The index page of a folder is just what one refreshes.
  const isPlainFolder = !isOpen && option !== 'refresh';
  const stem = glob.replace(/[/*]+$/, '');
  if (/^https?:\/\//i.test(glob)) return [{ kind: 'folder', glob: `${stem}/**`, isPlain: isPlainFolder }];
  const core = stem.replace(/^(\*+\.|\.?\/|\*)+/, '');
  if (core === '') return [];
  const [, host, rest] = /^([\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost(?::\d+)?)(\/.*)?$/.exec(core.toLowerCase()) ?? [];
  const path = rest ? core.slice(host.length) : '';
  const onHost = (port: string): Reading => ({
    kind: 'host',
    glob: `http*://{,*.}${host}${port}${path}${path.includes('*') ? '' : '/**'}`,
    isPlain: !glob.startsWith('/'),
  });
  return [
    ...(host ? [onHost(''), onHost(':*')] : []),
    { kind: 'folder', glob: `/${core}/**`, isPlain: isPlainFolder },
    { kind: 'folder', glob: `**/${core}/**`, isPlain: isPlainFolder && !glob.startsWith('/') },
  ];
}

/** Follows one glob through the corpus's URLs. */
class Trial {
  readonly #glob: Glob;
  readonly #matches: (url: string) => unknown;
  readonly #readings: (Reading & { matches(url: string): unknown; example?: string })[];
  #hasMatched = false;

  constructor(glob: Glob) {
    this.#glob = glob;
    this.#matches = globMatcher([glob.glob]);
    this.#readings = readingsOf(glob).map((reading) => ({ ...reading, matches: globMatcher([reading.glob]) }));
  }

  see(url: string): void {
    if (this.#matches(url)) this.#hasMatched = true;
    else for (const reading of this.#readings) if (!reading.example && reading.matches(url)) reading.example = url;
  }

  verdict(rendersAny: boolean): string | null {
    const { option, glob, site } = this.#glob;
    const flag = site ? flagOf(option) : `--${flagOf(option)}`;
    const subject = `${flag} '${glob}'${site ? ` of the site ${site}` : ''}`;
    const meant = this.#readings.find(({ example, isPlain }) => example && (isPlain || !this.#hasMatched));
    if (meant) {
      const fault = meant.kind === 'host' ? 'matches no host, only paths' : 'does not match what lies in that folder';
      return `${subject} ${fault}, and so misses ${meant.example}. For the ${meant.kind}, give ${flag} '${meant.glob}'.`;
    }
    // `--prune` also keeps the browser from a page's scripts and data, of which there is no list.
    if (this.#hasMatched || (option === 'prune' && rendersAny)) return null;
    return `${subject} matches no URL that the corpus knows. A folder is written '/blog/**', and a host 'http*://example.com/**'.`;
  }
}

/** Tells of each glob that was given now, or is new in the config file, if it matches nothing or not what was meant. */
export async function noticeGlobs(run: Run, before: Config, given: Partial<Options>): Promise<void> {
  const keyOf = ({ option, glob, site }: Glob): string => JSON.stringify([option, glob, site]);
  const known = new Set(given.config ? [] : allGlobs(storedSettings(before)).map(keyOf));
  const fresh = allGlobs(run.options).filter((glob) => glob.option in given || !known.has(keyOf(glob)));
  if (fresh.length === 0 || !existsSync(run.layout.pages)) return;

  const bySite = new Map<string | null, Trial[]>(fresh.map(({ site }) => [site, []]));
  for (const glob of fresh) bySite.get(glob.site)?.push(new Trial(glob));
  const sites = new Sites(run.options);
  for await (const pages of readPageList(run.layout)) {
    run.signal.throwIfAborted();
    for (const { url } of pages) {
      const site = sites.siteOf(url);
      for (const trial of bySite.get(null) ?? []) trial.see(url);
      for (const trial of (site && bySite.get(site.url)) ?? []) trial.see(url);
    }
  }
  const rendersAny = sites.valuesOf('render').some((globs) => globs.length > 0);
  for (const trial of [...bySite.values()].flat()) {
    const message = trial.verdict(rendersAny);
    if (message) run.emit({ type: 'notice', code: 'glob-unmatched', message });
  }
}
