import type { Layout } from '../../corpus/files/layout.ts';
import { type RawPage, STAND_IN } from '../../corpus/records/raw-page.ts';
import { includes } from '../../corpus/sorted.ts';
import { listSegments, readSegment } from '../../corpus/warc/segments.ts';
import { statementsOf } from '../../web/answer/statements.ts';
import { NO_VALIDATORS, priorVersion, toRefetch, withoutRecord } from '../state/lifecycle.ts';
import type { PageRow, Version } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import { statedBy } from '../state/stated.ts';
import { bodyHash, validatorsOf } from './version-hashes.ts';

/** What a record says of its version. Null for a stand-in, which is not what the site sent. */
type Stored = Pick<Version, 'body_hash' | 'stated' | keyof typeof NO_VALIDATORS> | null;

function storedIn(raw: RawPage): Stored {
  if (raw.kind === STAND_IN) return null;
  return { body_hash: bodyHash(raw), stated: statedBy(statementsOf(raw)), ...validatorsOf(raw.headers) };
}

/** The last twelve digits of `<urn:uuid:…>`, which are all random. Unlike the ids, millions of these fit in memory. */
const keyOf = (record: string | null): number => Number.parseInt(record?.slice(-13, -1) ?? '', 16);

function reconciled(before: PageRow, segment: number, records: Map<string | null, Stored>, now: number): PageRow {
  const page = { ...before };
  const prior = priorVersion(page);
  if (records.has(prior.record)) {
    const unknown = records.get(prior.record) === null && { ...NO_VALIDATORS, body_hash: null };
    page.prior = JSON.stringify({ ...prior, segment, ...unknown });
  }
  const stored = records.get(page.record);
  if (stored === undefined) return page;
  if (stored === null) return toRefetch({ ...page, segment }, now);
  // A state that was rebuilt from the page list has no hashes and validators yet.
  return { ...page, segment, ...(page.body_hash === null && stored), stated: page.stated ?? stored.stated };
}

/**
 * Brings the state in line with the raw segments that are not as it last knew them: after `compact`, after damage, or
 * because it was rebuilt. A page whose record is lost is queued, to be fetched or read again whole.
 */
export async function reconcileSegments(layout: Layout, state: State, now: number): Promise<void> {
  const rows = await state.db.selectFrom('segments').selectAll().where('bytes', '>', 0).execute();
  // A migration asks for all records to be read, if it has added a column that they fill.
  const isUnread = (await state.meta('records unread')) === '1';
  const known = new Map(rows.map(({ id, bytes }) => [id, isUnread ? 0 : bytes]));
  const present = listSegments(layout);
  const changed = present.filter(({ id, bytes }) => known.get(id) !== bytes);
  const intact = new Set(present.filter(({ id, bytes }) => known.get(id) === bytes).map(({ id }) => id));
  if (changed.length === 0 && intact.size === known.size && known.size > 0) return;

  const hasRecord: PageFilter = (eb) => eb('record', 'is not', null);
  const found = new Map<number | null, Float64Array>();
  for (const { id } of changed) {
    const records = new Map<string | null, Stored>();
    const urls = new Set<string>();
    for await (const raw of readSegment(layout, id)) {
      records.set(raw.recordId, storedIn(raw));
      urls.add(raw.url);
    }
    found.set(id, Float64Array.from(records.keys(), keyOf).sort());
    await state.transaction(async (transaction) => {
      const pages = [...(await transaction.get('pages', urls)).values()];
      const revised = pages.map((page) => reconciled(page, id, records, now));
      await transaction.put('pages', revised);
      await transaction.rereadFiles(revised.filter(({ record }) => records.get(record) === null));
    });
  }

  // A page whose record was found names that segment by now.
  const isLost = ({ segment, record }: PageRow): boolean =>
    !intact.has(segment as number) && !includes(found.get(segment) ?? new Float64Array(), keyOf(record));
  for await (const pages of state.scanPages(hasRecord)) {
    const lost = pages.filter(isLost);
    await state.rereadFiles(lost);
    await state.put('pages', lost.map(withoutRecord));
  }
  const sizes = new Map([...known.keys()].filter((id) => !intact.has(id)).map((id) => [id, 0]));
  for (const { id, bytes } of changed) sizes.set(id, bytes);
  await state.transaction((transaction) =>
    transaction.put(
      'segments',
      [...sizes].map(([id, bytes]) => ({ id, bytes, closed: 1 })),
    ),
  );
  if (isUnread) await state.setMeta('records unread', '');
}
