// A glob cannot be checked by itself. So a new one is held against the URLs that the corpus knows, once a run has ended.

import { existsSync } from 'node:fs';
import type { Config } from '../corpus/config.ts';
import { counted } from '../corpus/counted.ts';
import { groupBy } from '../corpus/group.ts';
import { readPageList } from '../corpus/records/page-list.ts';
import type { Run } from '../corpus/run/context.ts';
import { GlobIndex, kindOf } from '../corpus/urls/globs.ts';
import { flagOf, type Options } from './declarations.ts';
import { isAuto } from './rendering.ts';
import { storedSettings } from './settings.ts';
import { Sites } from './sites.ts';

const GLOB_OPTIONS = ['include', 'exclude', 'prune', 'alwaysFollow', 'render', 'refresh'] as const;
const MOST_NOTICES = 20;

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
  if (glob === `${stem}/**` && kindOf(glob) === 'url') return [];
  if (kindOf(glob) === 'url') return [{ kind: 'folder', glob: `${stem}/**`, isPlain: isPlainFolder }];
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

/** One glob, and what it and its readings have matched. */
interface Trial extends Glob {
  hasMatched: boolean;
  /** Each with a URL that it matches, and the glob does not. */
  readings: (Reading & { example?: string })[];
}

/** Gives what takes a URL through some trials at once. */
function follower(trials: Trial[]): (url: string) => void {
  const readings = trials.flatMap((trial, owner) => trial.readings.map((reading) => ({ reading, owner })));
  const ofGlobs = new GlobIndex(trials.map(({ glob }) => glob));
  const ofReadings = new GlobIndex(readings.map(({ reading }) => reading.glob));
  return (url) => {
    const matched = new Set(ofGlobs.matches(url));
    for (const at of matched) trials[at].hasMatched = true;
    for (const at of ofReadings.matches(url))
      if (!matched.has(readings[at].owner)) readings[at].reading.example ??= url;
  };
}

function verdict({ option, glob, site, hasMatched, readings }: Trial, rendersAny: boolean): string | null {
  const flag = site ? flagOf(option) : `--${flagOf(option)}`;
  const subject = `${flag} '${glob}'${site ? ` of the site ${site}` : ''}`;
  const meant = readings.find(({ example, isPlain }) => example && (isPlain || !hasMatched));
  if (meant) {
    const fault = meant.kind === 'host' ? 'matches no host, only paths' : 'does not match what lies in that folder';
    return `${subject} ${fault}, and so misses ${meant.example}. For the ${meant.kind}, give ${flag} '${meant.glob}'.`;
  }
  // `--prune` also keeps the browser from a page's scripts and data, of which there is no list.
  if (hasMatched || (option === 'prune' && rendersAny)) return null;
  return `${subject} matches no URL that the corpus knows. A folder is written '/blog/**', and a host 'http*://example.com/**'.`;
}

/** Tells of each glob that was given now, or is new in the config file, if it matches nothing or not what was meant. */
export async function noticeGlobs(run: Run, before: Config, given: Partial<Options>): Promise<void> {
  const keyOf = ({ option, glob, site }: Glob): string => JSON.stringify([option, glob, site]);
  const known = new Set(given.config ? [] : allGlobs(storedSettings(before)).map(keyOf));
  const fresh = allGlobs(run.options).filter((glob) => glob.option in given || !known.has(keyOf(glob)));
  if (fresh.length === 0 || !existsSync(run.layout.pages)) return;

  const trials = fresh.map((glob): Trial => ({ ...glob, hasMatched: false, readings: readingsOf(glob) }));
  const bySite = new Map([...groupBy(trials, ({ site }) => site ?? '')].map(([site, own]) => [site, follower(own)]));
  const sites = new Sites(run.options);
  for await (const pages of readPageList(run.layout)) {
    run.signal.throwIfAborted();
    for (const { url, source } of pages) {
      const site = sites.siteOf(url, source);
      bySite.get('')?.(url);
      if (site) bySite.get(site.url)?.(url);
    }
  }
  const rendersAny = sites.valuesOf('render').some((globs) => globs.length > 0);
  const misses = ({ readings }: Trial): boolean => readings.some(({ example }) => example);
  // Those that miss what they seem to mean matter most.
  const ordered =
    trials.length > MOST_NOTICES ? [...trials.filter(misses), ...trials.filter((own) => !misses(own))] : trials;
  const messages = ordered.flatMap((trial) => verdict(trial, rendersAny) ?? []);
  const rest = messages.splice(MOST_NOTICES).length;
  if (rest > 0) messages.push(`The like holds for ${counted(rest, 'more glob')}.`);
  for (const message of messages) run.emit({ type: 'notice', code: 'glob-unmatched', message });
}
