import type { Config } from '../corpus/config.ts';
import { fileUrl } from '../corpus/files/layout.ts';
import type { PageEntry } from '../corpus/records/page-list.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { closestFolder } from '../corpus/urls/folders.ts';
import type { CatalogRun } from './catalog.ts';
import { hostOf } from './facets.ts';

// Which source a page belongs to: that of the seed or the ingested path which is closest to it.

/** By place, the name of its source. A place is a `file:` URL, or a host with the start of a path. */
type Places = Map<string, string>;

const placeOf = (url: string): string => url.replace(/^https?:\/\//, '').replace(/\/$/, '');

/** A place and all above it, the closest first. */
function ancestorsOf(place: string): string[] {
  const steps = place.split('?', 1)[0].split('/');
  return [place, ...steps.map((_, left) => steps.slice(0, steps.length - left).join('/'))];
}

function placesIn(config: Config): Places {
  const nameOf = (key: string): string | undefined =>
    Object.hasOwn(config.sources, key) ? config.sources[key] : undefined;
  const places: Places = new Map();
  for (const { path, paths } of config.seedFiles)
    for (const own of paths) places.set(fileUrl(own), nameOf(path) ?? own);
  for (const path of config.ingested) places.set(fileUrl(path), nameOf(path) ?? path);
  const all = config.configFile?.sites ?? [];
  for (const { url, path, name } of all) if (path) places.set(url, nameOf(path) ?? name ?? path);

  const sites = all.filter(({ path }) => !path);
  if (Object.keys(config.sources).length === 0 && !sites.some(({ name }) => name)) return places;
  const seeds = [
    ...config.seeds.map(publishedUrl).map((url) => ({ url, name: nameOf(url) })),
    ...config.seedFiles.flatMap(({ path, urls }) =>
      urls.map((url) => ({ url: publishedUrl(url), name: nameOf(path) })),
    ),
    ...sites,
  ];
  for (const { url, name } of seeds) if (name) places.set(placeOf(url), name);
  const claim = (place: string, { url, name }: (typeof seeds)[number]): unknown =>
    places.has(place) || places.set(place, name ?? hostOf(url));
  for (const seed of seeds) claim(placeOf(seed.url), seed);
  // A page that lies under no seed goes with the first one that shares most of its path.
  for (const seed of seeds) for (const place of ancestorsOf(placeOf(seed.url))) claim(place, seed);
  return places;
}

function nameAt(places: Places, place: string): string | undefined {
  if (place.startsWith('file:')) return closestFolder(places, place);
  return places.get(ancestorsOf(place).find((own) => places.has(own)) ?? '');
}

const known = new WeakMap<Config, Places>();

function placesOf(config: Config): Places {
  if (!known.has(config)) known.set(config, placesIn(config));
  return known.get(config) as Places;
}

/** The rows of one file follow each other. */
let last: { places?: Places; file?: string; name: string } = { name: '' };

/** A page on a host without seeds, where a redirect has led, goes with the seed that it was reached from. */
export function sourceOf(config: Config, { url, source: file, seed }: PageEntry): string {
  const places = placesOf(config);
  if (file) {
    if (last.places !== places || last.file !== file)
      last = { places, file, name: nameAt(places, file) ?? hostOf(file) };
    return last.name;
  }
  const inherited = seed && places.get(placeOf(seed));
  return nameAt(places, placeOf(url)) ?? (inherited && inherited !== hostOf(seed) ? inherited : hostOf(url));
}

/** Has the filter decide those pages again whose source may now be another. */
export function noteSources({ catalog, config }: CatalogRun): void {
  const [before, now] = [new Map(catalog.setting<[string, string][]>('sources')), placesOf(config)];
  if (!catalog.set('sources', [...now])) return;
  const changed = [...before.keys(), ...now.keys()].filter((place) => before.get(place) !== now.get(place));
  const losing = changed.flatMap(
    (place) => nameAt(before, place) ?? (place.startsWith('file:') ? [] : place.split('/', 1)[0]),
  );
  // A page that is no candidate has its source only in its `kind`. Those of a removed path have had none.
  catalog.run(
    `insert or ignore into undecided select url from pages
    where source in (select value from json_each(?)) or iif(?, source is null or entry ->> 'seed' is not null, source is null and entry ->> 'barred' = 'removed')`,
    JSON.stringify([...new Set(losing)]),
    losing.length,
  );
}
