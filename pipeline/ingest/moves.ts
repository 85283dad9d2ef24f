// An ingested path that is missing may be on an unmounted disk. If its files turn up at another path, it has moved.

import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Config, sitePaths, writeConfig } from '../corpus/config.ts';
import { actualPath, fileUrl, storedPath } from '../corpus/files/layout.ts';
import type { CrawlRun } from '../crawl/context.ts';
import type { CrawlTask } from '../crawl/index.ts';
import { localPaths } from '../crawl/seeds/sources.ts';
import { blankPage, forgotten } from '../crawl/state/lifecycle.ts';
import type { FileRow, PageRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { storeForgotten } from '../crawl/store/forgotten.ts';
import { isMass, isMost } from '../gate/floor.ts';

/** In `meta`: the paths that have been read, and were there in the last run. */
const PATHS_READ = 'paths read';

type Known = Pick<FileRow, 'url' | 'stamp'>;

/** How many of a path's files are not at `place`, under their names and with their sizes. Null if half or more are not. */
function missingAt(place: string, root: string, files: Known[]): number | null {
  let [missing, changed] = [0, 0];
  for (const { url, stamp } of files) {
    const name = decodeURIComponent(url.slice(root.length));
    const [, size, time] = /(?:^| )(\d+) ([\d.]+) /.exec(stamp ?? '') ?? [];
    const path = join(place, name);
    const found = existsSync(path) && statSync(path);
    if (!found) missing++;
    // A single file has no name to be known by, so its time must agree too.
    else if (found.size !== Number(size) || (name === '' && found.mtimeMs !== Number(time))) changed++;
    if (!isMost(files.length - missing - changed, files.length)) return null;
  }
  return missing;
}

/** What a URL under one stored path is under another. Null if it lies elsewhere. */
function movedUrl(url: string, from: string, to: string): string | null {
  const root = fileUrl(from);
  return url.startsWith(root) && /^(?:$|[/?#])/.test(url.slice(root.length))
    ? fileUrl(to) + url.slice(root.length)
    : null;
}

/** A file's URL, and those that it had before its folder moved or has had since. */
export function urlsEverOf({ moves = [] }: Config, url: string): Set<string> {
  const urls = new Set([url]);
  // A folder may move into one of its former name, so each move is followed only once in each direction.
  for (const { from, to } of moves.toReversed()) for (const own of [...urls]) urls.add(movedUrl(own, to, from) ?? own);
  for (const { from, to } of moves) for (const own of [...urls]) urls.add(movedUrl(own, from, to) ?? own);
  return urls;
}

/** Remembers a move for `forget`, and forgets at `to` what is forgotten at `from`. */
async function carryForgotten(
  { layout, config, emit }: CrawlRun,
  state: State,
  from: string,
  to: string,
): Promise<void> {
  const { moves = [] } = config;
  if (!moves.some((move) => move.from === from && move.to === to))
    await writeConfig(layout, Object.assign(config, { moves: [...moves, { from, to }] }));
  const moved = (url: string): string | null => movedUrl(url, from, to);
  const carried: PageRow[] = [];
  for await (const pages of state.scanPages((eb) => eb('status', '=', 'forgotten'))) {
    for (const page of pages) {
      const url = moved(page.url);
      if (url === null) continue;
      const known = (await state.get('pages', [url])).get(url);
      if (known?.status === 'forgotten') continue;
      const blank = { ...blankPage(url, fileUrl(to), fileUrl(to)), source: page.source && moved(page.source) };
      carried.push(forgotten(known ?? blank, page.erased));
      const message = `${url} is the forgotten ${page.url}, and leaves the export. It was stored before the move was known: run forget on it to erase it.`;
      if (known?.record) emit({ type: 'notice', code: 'forget-incomplete', message });
    }
  }
  if (carried.length > 0) await storeForgotten(layout, state, carried);
}

function filesOf({ db }: State, root: string): Promise<Known[]> {
  return db
    .selectFrom('files')
    .select(['url', 'stamp'])
    .where('root', '=', root)
    .where('reading', 'is not', null)
    .where((eb) => eb.not(eb('stamp', 'like', 'ignored %').or('stamp', 'like', 'pruned %')))
    .execute();
}

interface Move {
  /** The new path, as it is stored and as it is on disk. */
  to: string;
  place: string;
  /** Too many of the files are not there. */
  losesMuch: boolean;
}

/** Finds the files of `from` at one of `paths`, or right in one, and keeps forgotten there what was forgotten before. */
async function* movesOf(run: CrawlRun, state: State, from: string, paths: string[]): AsyncGenerator<Move> {
  const { layout } = run;
  const [root, name] = [fileUrl(from), basename(actualPath(layout, from))];
  const files = await filesOf(state, root);
  if (files.length === 0) return;
  for (const place of paths.map((path) => actualPath(layout, path)).flatMap((path) => [path, join(path, name)])) {
    const missing = existsSync(place) ? missingAt(place, root, files) : null;
    if (missing === null) continue;
    const to = storedPath(layout, place);
    await carryForgotten(run, state, from, to);
    yield { to, place, losesMuch: isMass(missing, files.length) };
  }
}

/**
 * A path of the config file moves by an edit, which takes the old one out. So whatever is read for the first time is held
 * against the paths that have left or are missing, and what was forgotten there stays forgotten.
 */
async function keepForgotten(run: CrawlRun, state: State, paths: string[]): Promise<void> {
  const { layout, config } = run;
  const present = localPaths(config).filter((path) => existsSync(actualPath(layout, path)));
  const noted = (await state.meta(PATHS_READ)) ?? '[]';
  const [before, due] = [new Set<string>(JSON.parse(noted)), new Set(paths)];
  const fresh = present.filter((path) => due.has(path) && !before.has(path));
  if (fresh.length > 0) {
    const staying = new Set(present.map(fileUrl));
    for (const { root } of await state.db.selectFrom('files').select('root').distinct().execute()) {
      if (staying.has(root)) continue;
      // Finding them is all there is to do.
      for await (const _ of movesOf(run, state, decodeURIComponent(root.slice('file:'.length)), fresh));
    }
  }
  const read = JSON.stringify(present.filter((path) => due.has(path) || before.has(path)));
  if (read !== noted) await state.setMeta(PATHS_READ, read);
}

/** The configuration with `to` in the place of `from`. What was given with `to` itself holds. */
function renamed(config: Config, from: string, to: string): Config {
  const carried = <Value>(values: Record<string, Value>): Record<string, Value> => {
    const { [from]: own, ...others } = values;
    return own === undefined ? others : { [to]: own, ...others };
  };
  return {
    ...config,
    // A path of the config file leaves when it is taken out there.
    ingested: [
      ...new Set(config.ingested.flatMap((path) => (path !== from ? path : sitePaths(config).includes(to) ? [] : to))),
    ],
    columns: carried(config.columns),
    encodings: carried(config.encodings),
    sources: carried(config.sources),
  };
}

/**
 * Finds the corpus's paths that have moved to one of `paths`, or right into one. The old path leaves the corpus, and its
 * documents with it. Gives the paths to read. One that would lose too much by its move is among them, so that the run
 * reports it as missing.
 */
async function renameMoved(run: CrawlRun, state: State, paths: string[]): Promise<string[]> {
  const { layout, config, options } = run;
  let due = paths;
  for (const from of config.ingested) {
    const old = actualPath(layout, from);
    if (existsSync(old)) continue;
    for await (const { to, place, losesMuch } of movesOf(run, state, from, paths)) {
      if (losesMuch && !options.allowMassDelete) {
        due = [...due, from];
        break;
      }
      await writeConfig(layout, Object.assign(config, renamed(config, from, to)));
      due = [to, ...due.filter((path) => path !== from)];
      const message = `${old} has moved to ${place}. Its documents leave the export, and return under their new paths and ids.`;
      run.emit({ type: 'notice', code: 'source-moved', message });
      break;
    }
  }
  return [...new Set(due)];
}

/** Gives the paths to read. Only `ingest` is told of a new path, and so only it lets one take an old one's place. */
export async function followMoves(run: CrawlRun, state: State, { command, paths }: CrawlTask): Promise<string[]> {
  const due = command === 'ingest' ? await renameMoved(run, state, paths) : paths;
  await keepForgotten(run, state, due);
  return due;
}
