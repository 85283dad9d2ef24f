import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAMAGE, expectEqualToReplay, filesWith, letters } from '../nightly/support.ts';
import { startCli } from '../support/corpus.ts';
import { expectVectors, refusal, serveEmbeddings, storedVectors, vectorOf } from '../support/embeddings.ts';
import { serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';
import { corpusOf, indexedChunks, searchOf } from './support.ts';

const MILL = {
  sluice: 'Turn the wheel left to open the sluice.',
  heron: 'A heron waits in the shallows.',
  flour: 'Sacks of flour leave at dawn.',
};
const KEY = 'sk-wqzzyxkj-0123456789';
/** Asks for a pause that no test notices. */
const AT_ONCE = { 'retry-after-ms': '1' };

const notes = (count, words = 24) =>
  Object.fromEntries(Array.from({ length: count }, (_, number) => [letters(number), prose(number, words)]));

/** A corpus without vectors, and an endpoint. `embed` is a run with both, which also gives its notices by code. */
async function setUp(files = MILL, options = {}) {
  const [space, endpoint] = await Promise.all([corpusOf(files, options), serveEmbeddings()]);
  const embed = async (given = {}, request = {}) => {
    const notices = {};
    const onEvent = ({ type, code, message }) => type === 'notice' && Object.assign(notices, { [code]: message });
    const result = await space.recrawl({ embed: endpoint.url, embedModel: 'small', ...given }, { onEvent, ...request });
    return { ...result.embeddings, notices };
  };
  const flags = ['--embed', endpoint.url, '--embed-model', 'small'];
  return { space, endpoint, embed, flags, expectWhole: (model) => expectVectors(space, indexedChunks(space), model) };
}

describe('what is sent', () => {
  test('a text goes once, however many pages have it, and a quiet night sends nothing', async () => {
    const { space, endpoint, embed, expectWhole } = await setUp({ ...MILL, copy: MILL.heron }, { dedup: 'off' });
    expect(await embed()).toMatchObject({ sent: 3, missing: 0 });
    expect([endpoint.take().sort(), indexedChunks(space).length]).toEqual([Object.values(MILL).sort(), 4]);
    expectWhole();

    expect(await embed()).toEqual({ sent: 0, missing: 0, notices: {} });
    await space.ingest(join(space.folder, 'in'), { source: 'mill', embed: endpoint.url });
    await space.compact();
    for (const name of ['search.db', 'catalog.db', 'cache']) {
      rmSync(join(space.corpus, name), { recursive: true });
      await embed();
    }
    expect(endpoint.site.requests).toHaveLength(1);
    expectWhole();
  });

  test.each([{}, { chunk: 128 }])('a one-word edit sends at most two texts, with %j', async (options) => {
    const paragraphs = Array.from({ length: 60 }, (_, number) => prose(number, 60));
    const { space, endpoint, embed, expectWhole } = await setUp({ long: paragraphs.join('\n\n') }, options);
    await embed();
    expect(endpoint.take().length).toBeGreaterThan(7);
    for (const at of [0, 17, 31, 59]) {
      paragraphs[at] = paragraphs[at].replace(/ \w+/, ' millstone');
      space.write('in/long.md', paragraphs.join('\n\n'));
      await embed();
      expect([1, 2]).toContain(endpoint.take().length);
      expectWhole();
    }
  });

  test('many tokens are announced before the first request, and go in batches', async () => {
    const { space, endpoint, embed, expectWhole } = await setUp();
    await embed();
    space.write('in/swan.md', 'A swan drifts by.');
    expect(await embed()).toEqual({ sent: 1, missing: 0, notices: {} });

    for (const [name, text] of Object.entries(notes(140, 200))) space.write(`in/${name}.md`, text);
    const events = [];
    endpoint.intercept = ({ input }) => void events.push(input.length);
    await embed({}, { onEvent: ({ code, message }) => code === 'embedding' && events.push(message) });
    const added = indexedChunks(space).filter(({ token_count }) => token_count > 100);
    const tokens = added.reduce((total, { token_count }) => total + token_count, 0).toLocaleString('en-US');
    expect(events[0]).toContain(`140 texts with about ${tokens} tokens`);
    expect(events.slice(1).sort()).toEqual([12, 64, 64]);
    expectWhole();
  });

  test('the address may be a host alone, or the whole route', async () => {
    const { endpoint, embed } = await setUp();
    const bare = await serveEmbeddings({ path: '' });
    const addresses = [endpoint.site.origin, `${endpoint.url}/`, `${endpoint.url}/embeddings`, bare.url];
    for (const [at, address] of addresses.entries())
      expect(await embed({ embed: address, embedModel: at % 2 ? 'small' : 'other' }), address).toMatchObject({
        sent: 3,
      });
  });

  test('a killed run resumes with the texts that had no answer', async () => {
    const { space, endpoint, embed, flags, expectWhole } = await setUp(notes(200));
    let requests = 0;
    endpoint.intercept = () => (++requests > 2 ? new Promise(() => {}) : null);
    const { child, ended } = startCli(['export', ...flags], { cwd: space.folder });
    await expect.poll(() => requests, { timeout: 60_000 }).toBe(4);
    await expect.poll(() => Object.keys(storedVectors(space)).length, { timeout: 60_000 }).toBeGreaterThan(64);
    child.kill('SIGKILL');
    await ended;
    endpoint.intercept = null;
    await embed();
    expect(endpoint.take().sort()).toEqual(Object.values(notes(200)).sort());
    expectWhole();
  });

  test('another model starts anew once it has answered, and --unset deletes the vectors', async () => {
    const { space, endpoint, embed, expectWhole } = await setUp();
    const { names, notices } = searchOf(space, { embed: endpoint.url });
    await embed();
    await embed({ embedModel: 'smal' });
    expectWhole('small');
    expect([await names('floodgate'), notices]).toEqual([[], ['embed-skipped']]);
    expect(await embed()).toMatchObject({ sent: 0, missing: 0 });
    for (const embedModel of ['other', 'large']) {
      expect(await embed({ embedModel })).toMatchObject({ sent: 3, missing: 0 });
      expectWhole(embedModel);
      expect((await names('floodgate'))[0]).toBe('sluice');
    }
    await space.recrawl({}, { unset: ['embedModel'] });
    expect([existsSync(join(space.corpus, 'vectors.db')), await names('floodgate')]).toEqual([false, []]);
  });
});

describe('an endpoint in trouble', () => {
  test('a 429 is tried again after its Retry-After, and so are 408, 409 and 503', async () => {
    const { endpoint, embed, expectWhole } = await setUp();
    const answers = [
      refusal(429, 'Rate limit reached', 'rate_limit_exceeded', { 'retry-after': '1' }),
      ...[408, 409, 503].map((status) => refusal(status, 'Later', null, AT_ONCE)),
    ];
    endpoint.intercept = () => answers.shift();
    expect(await embed()).toMatchObject({ sent: 3, missing: 0 });
    const [first, second] = endpoint.site.requests;
    expect(second.at - first.at).toBeGreaterThan(990);
    expectWhole();
  });

  const withData =
    (change) =>
    ({ data }) => ({ body: { data: change(data) } });
  const withLast = (embedding) => withData((data) => [...data.slice(0, -1), { ...data.at(-1), embedding }]);
  const MALFORMED = 'not one vector for each text';

  test.each([
    ['spent credit', () => refusal(429, 'You exceeded your current quota', 'insufficient_quota'), 'current quota', 1],
    ['a pause of an hour', () => refusal(429, 'Daily limit', null, { 'retry-after': '3600' }), 'Daily limit', 1],
    ['a rate limit that stays', () => refusal(429, 'Slow down', null, AT_ONCE), 'Slow down', 11],
    ['a wrong key', () => refusal(401, 'Incorrect API key provided'), 'check CORPUSMILL_EMBED_KEY', 1],
    ['a model that cannot embed', () => ({ status: 400, body: { error: 'no embeddings' } }), '400 (no embeddings)', 2],
    ['a server that fails at all', () => refusal(500, 'Out of memory', null, AT_ONCE), 'Out of memory', 8],
    ['a page of HTML', () => ({ body: '<h1>Welcome</h1>' }), MALFORMED, 1],
    ['too few vectors', withData((data) => data.slice(1)), MALFORMED, 1],
    ['one index twice', withData((data) => data.map((row) => ({ ...row, index: 0 }))), MALFORMED, 1],
    ['vectors of two lengths', withLast([1, 2]), MALFORMED, 1],
    ['an empty vector', withLast([]), MALFORMED, 1],
    ['a null in a vector', withLast(Array(8).fill(null)), MALFORMED, 1],
    ['a number beyond 32 bits', withLast(Array(8).fill(1e60)), MALFORMED, 1],
  ])('%s is told of, and stores nothing', async (_, intercept, cause, requests) => {
    const { space, endpoint, embed } = await setUp();
    endpoint.intercept = intercept;
    const notices = { 'embed-failed': expect.stringContaining(cause) };
    expect(await embed()).toMatchObject({ sent: 0, missing: 3, notices });
    expect([endpoint.site.requests.length, storedVectors(space)]).toEqual([requests, {}]);
  });

  test("Ollama's 404 for a model is passed on, also where the address is a host alone", async () => {
    const { endpoint, embed } = await setUp();
    for (const address of [endpoint.url, endpoint.site.origin]) {
      const { notices } = await embed({ embed: address, embedModel: 'absent' });
      expect(notices['embed-failed']).toContain('404 (model "absent" not found, try pulling it first)');
    }
  });

  test('a redirect is not followed', async () => {
    const [{ endpoint, embed }, elsewhere] = await Promise.all([setUp(), serveSite()]);
    endpoint.intercept = () => ({ status: 307, headers: { location: elsewhere.url() } });
    expect([(await embed()).notices['embed-failed'], elsewhere.requests]).toEqual([expect.stringContaining('307'), []]);
  });

  test.each([400, 413, 500])('a text that is too long, answered with %i, costs no other its vector', async (status) => {
    const { space, endpoint, embed, expectWhole } = await setUp({
      ...notes(9),
      long: `Millstone. ${prose('long', 300)}`,
    });
    const isLong = (text) => text.length > 1000;
    endpoint.intercept = ({ input }) => input.some(isLong) && refusal(status, 'over the context length', null, AT_ONCE);
    const notices = { 'embed-failed': expect.stringMatching(/over the context length.*1 text has no vector/) };
    expect(await embed()).toMatchObject({ sent: 9, missing: 1, notices });
    const others = indexedChunks(space).filter(({ text }) => !isLong(text));
    expectVectors(space, others);
    expect(await searchOf(space, { embed: endpoint.url }).names('millstone')).toContain('long');
    endpoint.intercept = null;
    expect(await embed()).toMatchObject({ sent: 1, missing: 0 });
    expectWhole();
  });

  test('vectors go by their index, or else by their order', async () => {
    const { endpoint, embed, expectWhole } = await setUp();
    endpoint.intercept = withData((data) => data.toReversed());
    await embed();
    expectWhole();
    endpoint.intercept = withData((data) => data.map(({ embedding }) => ({ embedding })));
    await embed({ embedModel: 'other' });
    expectWhole('other');
  });

  test('vectors of another length under the same name are neither stored nor compared', async () => {
    const { space, endpoint, embed } = await setUp();
    await embed();
    const before = storedVectors(space);
    endpoint.intercept = withData((data) => data.map((row) => ({ ...row, embedding: [1, 2] })));
    space.write('in/swan.md', 'A swan drifts by.');
    expect((await embed()).notices['embed-failed']).toContain('2 dimensions, and the stored ones 8');
    const { names, notices } = searchOf(space, { embed: endpoint.url });
    expect([await names('swan'), notices, storedVectors(space)]).toEqual([['swan'], ['embed-failed'], before]);
  });

  test('while it is down the corpus stays whole and keywords answer, and the next run catches up', async () => {
    const { space, endpoint, embed, flags, expectWhole } = await setUp();
    await embed();
    await endpoint.site.close();
    space.write('in/swan.md', 'A swan drifts by.');
    expect(await space.cli(['recrawl', ...flags])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/cannot be reached \(ECONNREFUSED\)\. 1 text has no vector yet/),
    });
    expect(space.documents()).toHaveLength(4);
    await expectEqualToReplay(space);
    expect(await space.cli(['search', 'swan', '--embed', endpoint.url])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('in/swan.md'),
      stderr: expect.stringContaining('Searching by keywords alone'),
    });

    const back = await serveEmbeddings();
    back.intercept = () => refusal(503, 'Loading', null, AT_ONCE);
    expect((await space.cli(['recrawl', '--embed', back.url, '--strict'])).status).toBe(1);
    expect(await space.cli(['recrawl', '--strict'])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('no --embed was given'),
    });
    back.intercept = null;
    expect((await space.cli(['recrawl', '--embed', back.url, '--strict'])).status).toBe(0);
    expect(back.take()).toEqual(['A swan drifts by.']);
    expectWhole();
  });
});

describe('what is kept', () => {
  test('the address is in no file, and the key in no file or output, even if the endpoint quotes them', async () => {
    const { space, endpoint, flags } = await setUp();
    const host = new URL(endpoint.url).host;
    const outputs = [];
    const run = async (...args) => outputs.push(await space.spawn(args, { env: { CORPUSMILL_EMBED_KEY: KEY } }));
    endpoint.intercept = () => refusal(401, `Incorrect API key provided: ${KEY.slice(0, 12)}***`);
    await run('recrawl', ...flags, '--json', '--log', 'json');
    endpoint.intercept = ({ headers }) => refusal(403, `${headers.authorization} may not use ${headers.host}`);
    await run('recrawl', ...flags);
    endpoint.intercept = null;
    await run('recrawl', ...flags, '--json');
    await run('search', 'floodgate', '--embed', endpoint.url);

    expect(outputs.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
    expect(outputs[1].stderr).toContain('may not use');
    expect(outputs[3].stdout).toContain('in/sluice.md');
    expect(endpoint.site.requests.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill(`Bearer ${KEY}`));
    for (const secret of ['wqzzyxkj', host]) {
      expect(JSON.stringify(outputs)).not.toContain(secret);
      expect(filesWith(space.corpus, secret)).toEqual([]);
    }
  });

  test("forget and a mask take a text's vector out of every file, with no endpoint and under an open search", async () => {
    const { space, endpoint, embed } = await setUp({ ...MILL, mail: 'Write to miller@example.org.' });
    await embed();
    const { names } = searchOf(space, { embed: endpoint.url });
    expect((await names('bird'))[0]).toBe('heron');
    const holders = (text) => filesWith(space.corpus, Buffer.from(Float32Array.from(vectorOf(text)).buffer));
    expect(holders(MILL.heron)).toContain('vectors.db');
    await space.forget(join(space.folder, 'in/heron.md'));
    expect([holders(MILL.heron), await names('bird')]).toEqual([[], expect.not.arrayContaining(['heron'])]);
    expectVectors(space, indexedChunks(space));
    await space.run('replay', { maskPii: true });
    expect(holders('Write to miller@example.org.')).toEqual([]);
  });

  test.each(['empty', 'cut in half', 'junk'])(
    'a vectors.db that is %s fails no search, and is made anew',
    async (kind) => {
      const { space, endpoint, embed, flags, expectWhole } = await setUp();
      await space.spawn(['export', ...flags]);
      if (kind === 'junk') space.write('corpus/vectors.db', prose('junk', 900));
      else DAMAGE[kind](join(space.corpus, 'vectors.db'));
      const { names, notices } = searchOf(space, { embed: endpoint.url });
      expect([await names('heron'), notices]).toEqual([['heron'], [expect.stringMatching(/^embed-/)]]);
      expect(await embed()).toMatchObject({ sent: 3, missing: 0 });
      expectWhole();
      expect((await names('bird'))[0]).toBe('heron');
    },
  );
});

test('damage inside vectors.db fails no search, and the next run mends it though nothing has changed', async () => {
  const { space, endpoint, embed, flags, expectWhole } = await setUp();
  await space.spawn(['export', ...flags]);
  const path = join(space.corpus, 'vectors.db');
  const whole = readFileSync(path);
  const pageSize = whole.readUInt16BE(16);
  // The second page holds the settings.
  writeFileSync(path, Buffer.from(whole).fill(0xff, pageSize, 2 * pageSize));
  const { names, notices } = searchOf(space, { embed: endpoint.url });
  expect([await names('heron'), notices]).toEqual([['heron'], ['embed-failed']]);
  expect(await embed()).toMatchObject({ sent: 3, notices: { mended: expect.stringContaining('vectors.db') } });
  expectWhole();
});

describe('a search by meaning', () => {
  test('finds a text that shares no word with the query, and says when it cannot', async () => {
    const { space, endpoint, embed } = await setUp({ ...MILL, gate: 'The floodgate is painted green.' });
    await embed();
    const [fused, plain] = [searchOf(space, { embed: endpoint.url }), searchOf(space)];
    expect([await fused.names('floodgate', { limit: 2 }), fused.notices]).toEqual([['gate', 'sluice'], []]);
    expect([await plain.names('floodgate'), plain.notices]).toEqual([['gate'], ['embed-skipped']]);
    expect(await fused.names('floodgate "the wheel"')).toEqual(['sluice']);
  });

  test('obeys the filters, also where hundreds of closer texts do not pass', async () => {
    const closer = Array.from({ length: 420 }, (_, number) => `## Sluice ${number}\n\n${prose(number, 30)}`);
    const { space, endpoint, embed } = await setUp({ closer: closer.join('\n\n') }, { chunk: 64 });
    await space.ingest(space.write('far.md', `---\ndate: 2024-05-01\n---\n${MILL.flour}`), { source: 'bakery' });
    expect((await embed()).sent).toBeGreaterThan(420);
    const { names } = searchOf(space, { embed: endpoint.url });
    expect(await names('floodgate')).toEqual(Array(10).fill('closer'));
    for (const filter of [{ source: 'bakery' }, { url: '**far.md' }, { since: '2024' }])
      expect(await names('floodgate', filter), JSON.stringify(filter)).toEqual(['far']);
    expect(await names('floodgate', { language: 'ja' })).toEqual([]);
  });
});
