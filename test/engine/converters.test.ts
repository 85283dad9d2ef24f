import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Converters } from '../../pipeline/engine/converters/index.ts';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { fixture } from '../extract/office/support.ts';
import { startCli, workspace } from '../support/corpus.ts';
import { at, pdf, wrapped } from '../support/pdf.ts';
import { prose } from '../support/text.ts';

/** It would take minutes, in little memory. */
const SLOW = pdf(Array(240).fill({ deflated: deflateSync('q Q '.repeat(3_000_000)) }));
const sound = (name) => pdf([at(100, wrapped(prose(name), 80))]);

function folderWith(body) {
  const space = workspace();
  space.write('files/a.pdf', body);
  space.write('files/b.pdf', sound('b'));
  space.write('files/c.docx', fixture('rules.docx'));
  return space;
}
const kept = (space) => space.documents().map(({ url }) => url);
const OTHERS = ['file:files/b.pdf', 'file:files/c.docx'];

const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,time=,stat='])
    .toString()
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));

/** The id of a command's converter, once that has been at work for a second. */
const busyConverterOf = ({ pid }) =>
  vi.waitUntil(
    () =>
      Number(
        processes().find(([, parent, time]) => Number(parent) === pid && /[1-9]\d*(\.\d+)?$|0[1-9]/.test(time))?.[0],
      ),
    { timeout: 120_000, interval: 100 },
  );

test('a converter that is killed in mid-file costs that document, and the next run tries it again', async () => {
  const space = folderWith(SLOW);
  const { child, ended } = startCli(['ingest', 'files', '--min-length', '0'], { cwd: space.folder });
  process.kill(await busyConverterOf(child), 'SIGKILL');
  expect(await ended).toMatchObject({ status: 0, stderr: expect.stringContaining('the next run tries again') });
  expect(kept(space)).toEqual(OTHERS);
  expect(space.drops()).toMatchObject([
    { url: 'file:files/a.pdf', reason: 'unreadable', detail: 'its converter ended with SIGKILL' },
  ]);

  const again = startCli(['extract'], { cwd: space.folder });
  const converter = await busyConverterOf(again.child);
  again.child.kill('SIGKILL');
  // No converter outlives its run.
  await vi.waitUntil(
    () => !processes().some(([pid, , , state]) => Number(pid) === converter && !state.startsWith('Z')),
    { timeout: 30_000 },
  );
});

async function runUnder(limits, space) {
  await space.ingest(join(space.folder, 'files'), { minLength: 0, until: 'crawl' });
  await space.run('replay', {}, { executor: (...args) => new ThreadExecutor(...args, limits) });
}

test('a converter that needs too much memory outside the heap costs that document', async () => {
  const space = folderWith(pdf([{ deflated: deflateSync(Buffer.alloc(400 * 2 ** 20, ' ')) }]));
  await runUnder({ seconds: 150, heapMiB: 300 }, space);
  expect(kept(space)).toEqual(OTHERS);
  expect(space.drops()).toMatchObject([
    { url: 'file:files/a.pdf', reason: 'too-large', detail: expect.stringContaining('300 MiB') },
  ]);
});

test('a converter that takes too long costs that document', async () => {
  const space = folderWith(SLOW);
  await runUnder({ seconds: 10, heapMiB: 1024 }, space);
  expect(kept(space)).toEqual(OTHERS);
  expect(space.drops()).toMatchObject([{ url: 'file:files/a.pdf', reason: 'timeout' }]);
});

test('a converter that was started ahead does the first job, and a small job calls for no more of them', async () => {
  const converters = new Converters();
  onTestFinished(() => converters.close());
  const children = () =>
    execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='])
      .toString()
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      .filter(([, parent, ...args]) => Number(parent) === process.pid && args.join().includes('converters/process'))
      .map(([pid]) => pid);
  const before = new Set(children());
  const started = () => children().filter((pid) => !before.has(pid));
  converters.prepare();
  converters.prepare();
  const ahead = started();
  expect(ahead).toHaveLength(1);
  const { html } = await converters.convert({ converter: 'pdf', bytes: sound('b') }, new AbortController().signal);
  expect(html).toContain(prose('b').slice(0, 20));
  expect(started()).toEqual(ahead);
  expect(converters.haveMuchWork).toBe(false);
});

test('a long job calls for more converters before it has ended', async () => {
  const converters = new Converters();
  const stop = new AbortController();
  const job = converters.convert({ converter: 'pdf', bytes: SLOW }, stop.signal);
  await vi.waitUntil(() => converters.haveMuchWork, { timeout: 120_000 });
  stop.abort();
  expect(await job).toMatchObject({ detail: 'its converter ended with SIGKILL' });
});
