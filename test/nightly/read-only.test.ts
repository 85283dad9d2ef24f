import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { corpusOf } from '../search/support.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { serveEmbeddings } from '../support/embeddings.ts';
import { serveSite } from '../support/site.ts';
import { articles, DAMAGE, nights } from './support.ts';

const inNamespace = (script, corpus) => ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, corpus];

/** Each gives what a command is started within. Neither lets root write. */
const WAYS = {
  'a read-only mount': (corpus) => inNamespace('mount --bind -o ro "$0" "$0" && exec "$@"', corpus),
  'files without the permission to write': (corpus) =>
    inNamespace(
      'chmod -R a-w "$0"; setpriv --bounding-set -all --inh-caps -all "$@"; status=$?; chmod -R u+w "$0"; exit $status',
      corpus,
    ),
};

describe.runIf(process.platform === 'linux').each(Object.keys(WAYS))('on %s', (way) => {
  function readOnlyCopy(folder, without = /^state\.db-/) {
    const space = workspace();
    // A path that a file: URI must escape.
    const corpus = join(space.folder, 'copy #1 100%?');
    cpSync(folder, corpus, { recursive: true });
    for (const name of readdirSync(corpus)) if (without.test(name)) rmSync(join(corpus, name), { recursive: true });
    const run = (...args) => space.spawn([...args, '--corpus', corpus], { within: WAYS[way](corpus) });
    const json = async (...args) => {
      const { status, stdout, stderr } = await run(...args, '--json');
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    };
    return { corpus, run, json };
  }

  async function crawled() {
    const site = await serveSite(articles(3));
    const space = nights();
    await space.crawl(site.url());
    return { site, space };
  }

  test('verify, status and why work, and a command that writes says why it cannot', async () => {
    const { site, space } = await crawled();
    const { corpus, run, json } = readOnlyCopy(space.corpus);
    expect(await json('verify')).toMatchObject({ damaged: [] });
    expect(await json('status')).toMatchObject({ runs: 1, pages: { fetched: 4 }, export: { exported: 4 } });
    expect(await json('why', site.url('/a'))).toMatchObject({ exported: true, attempts: [{ status: 200 }] });
    expect(await run('export')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('needs a folder that you may write to'),
    });

    for (const name of ['raw/00001.warc.gz', 'state.db']) DAMAGE['cut in half'](join(corpus, name));
    const { status, stdout } = await run('verify', '--json');
    expect([status, JSON.parse(stdout).damaged.map(({ path }) => path)]).toEqual([
      1,
      ['state.db', 'raw/00001.warc.gz'].map((name) => join(corpus, name)),
    ]);
  });

  test("the commits in a copy's write-ahead log count", async () => {
    const { space } = await crawled();
    const writer = new DatabaseSync(join(space.corpus, 'state.db'));
    writer.exec("update meta set value = '8' where name = 'run'");
    const { json } = readOnlyCopy(space.corpus, /^(state\.db-shm|lock\.db|cache)$/);
    writer.close();
    expect(await json('status')).toMatchObject({ runs: 7 });
    expect(await json('verify')).toMatchObject({ damaged: [] });
  });

  const BIRDS = { heron: 'A heron waits.', egret: 'An egret wades.' };
  const urlsOf = ({ hits }) => hits.map(({ url }) => url);

  test('a search needs the index, and says so', async () => {
    const space = await corpusOf(BIRDS);
    expect(await readOnlyCopy(space.corpus).run('search', 'heron')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Cannot build the search index: .* is read-only/),
    });
    await space.spawn(['search', 'heron']);
    for (const without of [/^$/, /-(wal|shm)$/, /^(?!search\.db$|corpus\.json$)/])
      expect(urlsOf(await readOnlyCopy(space.corpus, without).json('search', 'heron'))).toEqual(['file:in/heron.md']);
  });

  test('a search uses the vectors, and an index that is behind answers with a notice', async () => {
    const endpoint = await serveEmbeddings();
    const space = await corpusOf(BIRDS, { embed: endpoint.url, embedModel: 'small' });
    const { corpus, run, json } = readOnlyCopy(space.corpus, /-shm$/);
    const found = await json('search', 'bird', '--limit', '1', '--embed', endpoint.url);
    expect(urlsOf(found)).toEqual(['file:in/heron.md']);

    space.write('in/swan.md', 'A swan drifts by.');
    await space.recrawl();
    cpSync(space.corpus, corpus, { recursive: true, filter: (path) => !/search\.db|-shm$/.test(path) });
    expect(await run('search', 'egret')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('in/egret.md'),
      stderr: expect.stringMatching(/lacks the latest changes: .* is read-only/),
    });
  });

  test.each([1, 2])('a corpus of format %i is read as it is', async (format) => {
    const { json } = readOnlyCopy(join(ROOT, `fixtures/stored-format-${format}/corpus`));
    expect((await json('status')).pages.fetched).toBeGreaterThan(0);
    expect(await json('verify')).toMatchObject({ damaged: [] });
  });
});
