import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PAGE_STATUSES, REASON_NAMES, REASONS } from '../../pipeline/corpus/records/reasons.ts';
import { afterOutcome, blankPage, forgotten, MOVES, withheld } from '../../pipeline/crawl/state/lifecycle.ts';
import { check } from '../support/property.ts';

const blank = () => blankPage('http://a.test/', 'a.test', 'http://a.test/');
const stored = (record) => ({ type: 'stored', version: { record, body_hash: record } });
const failure = (reason) => ({ type: 'failure', failure: { reason, detail: 'why' } });
const FAILURES = REASON_NAMES.filter((reason) => ['failed', 'gone', 'rejected'].includes(REASONS[reason].status));

test('every status is reached by some move', () => {
  expect(new Set(Object.values(MOVES).map(({ to }) => to))).toEqual(new Set(PAGE_STATUSES));
});

test.each(FAILURES)(
  '%s gives the status that its declaration says, and only a failed page keeps its version',
  (reason) => {
    const page = afterOutcome(afterOutcome(blank(), stored('first'), 1, 0, 1), failure(reason), 2, 0, null);
    const { status } = REASONS[reason];
    expect(page).toMatchObject({ status, reason, record: status === 'failed' ? 'first' : null });
  },
);

test('whatever a run does to a published page can be taken back', () => {
  const outcome = fc.oneof(
    fc.constantFrom(...FAILURES).map(failure),
    fc.string().map(stored),
    fc.constantFrom({ type: 'listing' }, { type: 'redirect', target: 'http://a.test/b' }, { type: 'deferred' }),
  );
  const property = fc.property(fc.array(outcome), (outcomes) => {
    const published = afterOutcome(blank(), stored('published'), 1, 0, 7);
    const page = outcomes.reduce((before, next) => afterOutcome(before, next, 2, 0, 8), published);
    expect(page.prior === null ? page : withheld(page, { reason: 'gone', detail: 'why' }, [])).toMatchObject({
      record: 'published',
      segment: 7,
      target: null,
    });
  });
  check(property);
});

test('a move that the table does not have is refused', () => {
  expect(() => afterOutcome(forgotten(blank(), null), stored('again'), 2, 0, 1)).toThrow(
    'is forgotten, and so cannot store',
  );
  expect(() => afterOutcome(blank(), { type: 'unchanged' }, 1, 0, null)).toThrow('cannot confirm');
});
