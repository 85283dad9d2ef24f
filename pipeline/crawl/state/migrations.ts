import { sql } from 'kysely';
import { newerFormat } from '../../corpus/migrations.ts';
import { FORMAT_VERSION } from '../../corpus/version.ts';
import { changeTracking, partialIndexes } from './indexes.ts';
import { stateWithoutCredentials } from './migrate-credentials.ts';
import type { Dialect, State } from './state.ts';

/**
 * For each format, the statements that make it of the one before, in SQLite and in PostgreSQL. They describe the
 * past, so they use nothing from schema.ts. `status` and `why` do not migrate: keep the columns that they read.
 */
const MIGRATIONS: Record<number, (dialect: Dialect) => string[]> = {
  2: ({ integer, text }) => [
    // SQLite's name for the index, and PostgreSQL's.
    'drop index if exists frontier',
    'drop index if exists pages_lane_queued_depth_idx',
    'alter table pages rename column lane to host_queue',
    'alter table pauses rename column lane to host_queue',
    'alter table pages rename column expanded to links_depth',
    `alter table pages add column priority ${integer} default 1`,
    `alter table pages add column links_stale ${integer} default 0`,
    ...['text_hash', 'gist', 'noindex'].map((column) => `alter table pages drop column ${column}`),
    ...['found_run', 'refused_run', 'nofollow'].map((column) => `alter table pages add column ${column} ${integer}`),
    `alter table pages add column policy_headers ${text}`,
    `alter table pages add column later_opt_outs ${text}`,
    ...['place', 'rank'].map((column) => `alter table pages add column "${column}" ${text}`),
    `create table site_files (url ${text} primary key, captured_at ${text}, "text" ${text}, target ${text})`,
    `alter table hosts add column robots ${text}`,
    // Format 1 wrote "urgent" as a time of 0, and "stale" as a depth of 2^30.
    'update pages set priority = 0 where queued = 0',
    'update pages set links_depth = depth where links_depth = 1073741824',
    // Format 2 finds more links, takes fewer for traps, and must know which are marked nofollow.
    'update pages set links_stale = 1, streak = 0 where links_depth is not null',
    // A cookie check, or a redirect that added a session id, used to lose the page.
    `update pages set changed = 1 where target = url or url in (select target from pages where target = requested)
      or url in (select via from pages where detail like 'holds a session id%' and hops > 0)`,
    'create index frontier on pages (host_queue, priority, queued, depth) where queued is not null',
    // Each file is read again, so that its rows and records get their ranks.
    `delete from meta where name like 'outdone %'`,
    'update files set stamp = null',
    `update meta set value = '{"render":' || value || ',"sites":[]}' where name = 'render'`,
  ],
  3: ({ integer, text }) => [
    `alter table hosts add column licenses ${text}`,
    `alter table pages add column stated ${text}`,
    `alter table pages add column address ${text}`,
    // So that `reconcileSegments` fills that column in.
    "insert into meta (name, value) values ('records unread', '1')",
    // Archives are read again, for their licences and the opt-outs of their superseded captures.
    "update files set stamp = null where lower(url) like '%.warc%'",
    // Format 2 verified few checksums, and garbled some Arrow files. It also misread some tables in JSON, CSV and TSV.
    `update files set stamp = 'unchecked ' || stamp where ${['arrow', 'arrows', 'feather', 'gz', 'zst', 'zstd']
      .map((extension) => `lower(url) like '%.${extension}'`)
      .join(' or ')}`,
    ...['json', 'csv', 'tsv'].map(
      (extension) => `update files set stamp = null where lower(url) like '%.${extension}'`,
    ),
    // Earlier formats kept a trap's shape only at the end of its message.
    `alter table pages add column shape ${text}`,
    `update pages set shape = substr(detail, 39)
      where reason = 'trap' and detail like 'URLs of its shape led to no new text: %'`,
    `create table host_health (host ${text} primary key, failing_since double precision, condition ${text})`,
    'alter table pages add column lost_at double precision',
    ...['lost_record', 'doubt', 'wall'].map((column) => `alter table pages add column ${column} ${text}`),
    ...['served_run', 'unfinished'].map((column) => `alter table pages add column ${column} ${integer}`),
    `alter table pages add column detour ${integer} default 0`,
    "update pages set served_run = run where status = 'fetched'",
    // Format 2 took a shell or a teaser at first sight. A page that has shrunk may be one, so it is asked for again.
    `update pages set changed = 1 where status = 'fetched' and url in (
      select url from attempts where status = 200 and method = 'GET' and reason is null group by url
      having max(number) = max(case when bytes < 0.97 * (
        select max(bytes) from attempts as others where others.url = attempts.url) then number end))`,
    // It also followed a seed's temporary redirect for good.
    `update pages set detour = 1 where depth = 0 and target is not null and first_run is not null and (
      select status from attempts where attempts.url = pages.url order by number desc limit 1) in (302, 303, 307)`,
  ],
};

/** Brings the tables to the present format in one transaction, so that a kill leaves them as they were. */
export function migrateState(state: State): Promise<void> {
  return state.transaction(async (transaction) => {
    const execute = async (statements: string[]): Promise<void> => {
      for (const statement of statements) await sql.raw(statement).execute(transaction.db);
    };
    // Format 1 did not record its number.
    const stored = Number((await transaction.meta('format')) ?? 1);
    if (stored > FORMAT_VERSION) throw newerFormat('The state database', stored);
    for (let format = stored + 1; format <= FORMAT_VERSION; format++) {
      await execute(MIGRATIONS[format](state.dialect));
      if (format === 3) {
        await stateWithoutCredentials(transaction);
        await execute([...partialIndexes(state.dialect), ...changeTracking(state.dialect)]);
      }
      await transaction.setMeta('format', String(format));
    }
  });
}
