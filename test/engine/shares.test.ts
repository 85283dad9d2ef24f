import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignHostQueues, toRecall } from '../../pipeline/engine/cluster/shares.ts';

const share = (hostQueues, since = 0) => ({ hostQueues: [...hostQueues], since, recalled: false });
const situation = (shares, busy, workers, more = {}) => ({
  shares,
  busy: [...busy],
  workers,
  waiting: 0,
  now: 60_000,
  startedAt: 0,
  ...more,
});

test('no host queue is dealt twice, and free workers get every loose host queue in even groups', () => {
  const hostQueues = fc.uniqueArray(fc.string(), { maxLength: 30 });
  fc.assert(
    fc.property(hostQueues, fc.nat(30), fc.integer({ min: 2, max: 9 }), (busy, assigned, workers) => {
      const groups = assignHostQueues(situation([share(busy.slice(0, assigned))], busy, workers));
      expect(groups.flat().sort()).toEqual(busy.slice(assigned).sort());
      expect(groups.length).toBeLessThan(workers);
      const sizes = groups.map((group) => group.length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }),
    { seed: 8 },
  );
});

test('jobs are left alone while every worker has work and no work waits', () => {
  expect(toRecall(situation([share('ab'), share('c')], 'abc', 2))).toBeUndefined();
  expect(toRecall(situation([share('ab'), share('c')], 'a', 3))).toBeUndefined();
});

test('an idle worker gets part of the most crowded job, once that has had its turn', () => {
  const [small, large] = [share('ab'), share('cde')];
  expect(toRecall(situation([large, small], 'abcde', 3))).toBe(large);
  expect(toRecall(situation([share('cde', 59_000)], 'cde', 3))).toBeUndefined();
  expect(toRecall(situation([large, small], 'cde', 2))).toBe(small);
});

test('a host queue or a job without a worker ends the job that has least to do, one at a time', () => {
  const [small, large] = [share('a'), share('bc')];
  expect(toRecall(situation([large, small], 'abcx', 2))).toBe(small);
  expect(toRecall(situation([large, small], 'abc', 2, { waiting: 1 }))).toBe(small);
  expect(toRecall(situation([large, { ...small, recalled: true }], 'abcx', 2))).toBeUndefined();
});
