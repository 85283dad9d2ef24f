// What lets a night cost what has changed. Migration 3 runs these statements too, so a later format adds its own and
// leaves these as they are.

import type { Dialect } from './state.ts';

/**
 * Partial indexes, for the few pages that each step of a night is about. SQLite uses one only if each term of its
 * condition is also a term of the query's. A term on one side of an `or` will do, and a comparison implies `is not null`.
 */
export function partialIndexes({ indexKey }: Dialect): string[] {
  const url = indexKey('url');
  const indexes = {
    replaced: `(${url}) where prior is not null`,
    by_reason: `(reason, ${url}) where reason is not null`,
    by_source: `(${indexKey('source')}) where source is not null`,
    by_run: '(run) where source is null and run is not null',
    by_age: '(status, attempted_at) where source is null and attempted_at is not null',
    seeds: `(${url}) where url = seed`,
    documents: `(${url}) where source is null and record is not null`,
    pending: `(${url}, depth, queued) where status = 'pending'`,
    urgent: '(changed) where changed = 1 or detour = 1 or listing = 1',
    stale: '(segment) where links_stale = 1 or depth < links_depth',
    vanished: '(lost_at) where source is null and first_run is not null and record is null',
    lost: '(lost_at) where lost_at is not null',
    doubted: '(doubt) where doubt is not null',
    checked: '(checked_at) where checked_at is not null',
    refused: '(refused_run) where refused_run is not null',
    licensed: `(host) where stated like '%"licenses":{"%'`,
  };
  return Object.entries(indexes).map(([name, definition]) => `create index pages_${name} on pages ${definition}`);
}

/** In `meta`: what the state last wrote to the page list. Without it, the list is written whole. */
export const PUBLISHED_LIST = 'page list';

/** The columns from which a line of the page list is made. */
// biome-ignore format: one list
export const PUBLISHED = [
  'url', 'status', 'reason', 'detail', 'barred', 'segment', 'record', 'first_run', 'first_depth', 'depth', 'requested',
  'opt_outs', 'erased', 'seed', 'source', 'target', 'landed', 'listing', 'attempted_at', 'later_opt_outs', 'prior',
  'stated', 'host', 'run', 'shape', 'address', 'via',
] as const;

/** The table `unpublished`, and triggers that add to it the URL of each page whose line may have changed. */
export function changeTracking({ text, trigger }: Dialect): string[] {
  const valuesOf = (row: string): string => `(${PUBLISHED.map((column) => `${row}.${column}`).join(', ')})`;
  const note = (row: string): string => `insert into unpublished (url) values (${row}.url)`;
  const hasList = `exists (select 1 from meta where name = '${PUBLISHED_LIST}')`;
  return [
    `create table unpublished (url ${text})`,
    ...trigger('insert', hasList, note('new')),
    ...trigger('update', `${valuesOf('old')} is distinct from ${valuesOf('new')} and ${hasList}`, note('new')),
    ...trigger('delete', hasList, note('old')),
  ];
}
