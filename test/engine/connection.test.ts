import { once } from 'node:events';
import { createServer } from 'node:net';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { isConnectionLoss } from '../../pipeline/engine/cluster/connection.ts';

test('a database that says nothing is away, also for the queries that wait for a connection', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  onTestFinished(() => void silent.close());
  const pool = new pg.Pool({ host: '127.0.0.1', port: silent.address().port, max: 1, connectionTimeoutMillis: 50 });
  const errors = await Promise.all([1, 2, 3].map(() => pool.query('select 1').catch((error) => error)));
  await pool.end();
  expect(errors.map(isConnectionLoss), errors.join()).toEqual([true, true, true]);
});

test.each([
  [{ code: 'ENOTFOUND', syscall: 'getaddrinfo' }, true],
  [{ code: '57P01' }, true],
  [{ code: '28P01' }, false],
  [{ code: 'ENOSPC', syscall: 'write' }, false],
])('%j is worth waiting out: %s', (fields, expected) => {
  expect(isConnectionLoss(Object.assign(new Error('failed'), fields))).toBe(expected);
});
