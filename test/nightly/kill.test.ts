import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCli, workspace } from '../support/corpus.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose, random } from '../support/text.ts';
import {
  applied,
  articles,
  expectWholeExport,
  FLAGS,
  filesIn,
  filesWith,
  letters,
  sitemap,
  timeless,
} from './support.ts';

/** CORPUSMILL_KILLS=200 gives the long run, and CORPUSMILL_SEED other moments. */
const KILLS = Number(process.env.CORPUSMILL_KILLS ?? 10);
const next = random(process.env.CORPUSMILL_SEED ?? 'kills');
const STAGES = ['crawl', 'extract', 'filter', 'dedup', 'export'];

/** Runs a command. With `kill`, it gets SIGKILL so long after a stage has started, or after its own start. */
async function run(space, args, kill) {
  const { child, output, ended } = startCli(args, { cwd: space.folder });
  const starts = new Map();
  let timer = null;
  const enter = (stage) => {
    starts.set(stage, performance.now());
    if (stage === kill?.stage) timer = setTimeout(() => child.kill('SIGKILL'), kill.after);
  };
  enter('start');
  child.stderr.on('data', () => {
    for (const stage of STAGES) if (!starts.has(stage) && output.stderr.includes(`${stage}: started`)) enter(stage);
  });
  const result = await ended;
  clearTimeout(timer);
  const times = [...starts.values(), performance.now()];
  return { ...result, spans: [...starts.keys()].map((stage, at) => ({ stage, length: times[at + 1] - times[at] })) };
}

function outcomeOf(space) {
  return { documents: timeless(space.documents()), drops: space.drops() };
}

/** A first night from a sitemap, a page and a folder; a second with every kind of change; then the upkeep. */
function story(site, space) {
  const rows = (count, edition) =>
    Array.from({ length: count }, (_, id) => JSON.stringify({ id, text: prose(`row ${id} ${id % 3 && edition}`) }));
  const long = (name) => page(name, [], { text: prose(name, 1500) });
  const listed = Array.from({ length: 150 }, (_, number) => `/listed/${letters(number)}`);
  return [
    {
      args: ['crawl', '--seeds', 'seeds.txt', ...FLAGS],
      prepare() {
        Object.assign(site.routes, articles(30), Object.fromEntries(listed.map((path) => [path, long(path)])));
        Object.assign(site.routes, {
          '/sitemap.xml': sitemap(listed.map(site.url)),
          '/b': page('/a'),
          '/c': redirect('/d'),
        });
        space.write('seeds.txt', `${site.url()}\n${site.url('/sitemap.xml')}\nfile:notes/\n`);
        space.write('notes/rows.jsonl', rows(40, 1).join('\n'));
        space.write('notes/old.txt', prose('old'));
      },
    },
    {
      args: ['recrawl', '--stale-days', '0', ...FLAGS],
      prepare() {
        for (const path of listed.slice(0, 90)) site.routes[path] = long(`${path} again`);
        Object.assign(site.routes, { '/a': { status: 410 }, '/e': { status: 500 }, '/f': redirect('/moved') });
        Object.assign(site.routes, { '/moved': page('/f'), '/g': page('g2', ['/new']), '/new': page('/h') });
        space.write('notes/rows.jsonl', rows(36, 2).join('\n'));
        rmSync(join(space.folder, 'notes/old.txt'));
      },
    },
    { args: ['forget', site.url('/h')], erased: prose('/h', 12) },
    { args: ['compact'], erased: prose('/listed/a', 12) },
  ];
}

test(`${KILLS} kills change nothing about the result`, { timeout: 180_000 + KILLS * 20_000 }, async () => {
  const site = await serveSite({}, { etags: true, latency: 20 });
  const space = workspace();
  const before = join(space.folder, 'before');
  const copy = (from, to) => {
    rmSync(to, { recursive: true, force: true });
    if (existsSync(from)) cpSync(from, to, { recursive: true });
  };
  const landed = {};
  let [kills, owed] = [0, 0];

  for (const { args, prepare, erased } of story(site, space)) {
    prepare?.();
    copy(space.corpus, before);
    const undisturbed = await run(space, args);
    expect(undisturbed.status, undisturbed.stderr).toBe(0);
    const expected = outcomeOf(space);
    expect(Object.keys(expected.documents).length).toBeGreaterThan(200);
    // The upkeep commands do their own work before the first stage.
    const spans = undisturbed.spans.filter(({ stage }) => (prepare ? stage !== 'start' : /start|export/.test(stage)));

    for (owed += KILLS * (prepare ? 0.4 : 0.1); kills < Math.round(owed); ) {
      copy(before, space.corpus);
      const history = [];
      // Each run resumes the one before, and dies in a later stage. Half of the rounds leave some stages out.
      const chosen = KILLS > 10 && next() < 0.5 ? spans.filter(() => next() < 0.4) : spans;
      for (const { stage, length } of chosen) {
        const after = next() * length;
        const { status, stderr, spans: reached } = await run(space, args, { stage, after });
        history.push(`${stage} +${Math.round(after)} ms`);
        expect([null, 0], `${history}: ${stderr}`).toContain(status);
        expectWholeExport(space);
        if (status === 0) break;
        const place = `${args[0]}/${reached.at(-1).stage}`;
        landed[place] = (landed[place] ?? 0) + 1;
        kills++;
      }
      const rerun = await run(space, args);
      const label = `${args[0]} after ${history.join(', ')}`;
      expect(rerun.status, `${label}: ${rerun.stderr}`).toBe(0);
      expect(outcomeOf(space), label).toEqual(expected);
      expect(applied(space), label).toEqual(expected.documents);
      expect(filesIn(space.corpus).filter((name) => /\.tmp-|\.open$|export-(old|new)/.test(name))).toEqual([]);
      if (erased) expect(filesWith(join(space.corpus, args[0] === 'forget' ? '' : 'raw'), erased), label).toEqual([]);
      if (process.env.CORPUSMILL_KILLS) console.log(kills, JSON.stringify(landed));
    }
  }
});

test('the next run removes the half-written files that a kill has left', async () => {
  const space = workspace();
  await space.ingest(space.write('note.txt', prose('note')));
  for (const folder of ['.', 'raw', 'cache', 'changes']) space.write(`corpus/${folder}/file.tmp-0123456789ab`, 'half');
  await space.recrawl();
  expect(filesIn(space.corpus).filter((name) => name.includes('.tmp-'))).toEqual([]);
});
