import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import * as library from '../../pipeline/index.ts';
import { LOCAL, ROOT, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const { readDocuments, runPipeline, UsageError } = library;
const node = (args, cwd) => promisify(execFile)(process.execPath, args, { cwd });

async function all(documents) {
  const list = [];
  for await (const document of documents) list.push(document);
  return list;
}

test('these are all the exports', () => {
  expect(Object.keys(library).sort().join(' ')).toBe(
    'BlockedAddressError CorpusLockedError HistoryError PageError UsageError createHandler extract fetchPage openSearch readChanges readChunks readDocuments readPage runPipeline',
  );
});

test('a run reports events, and its documents read the same from each format', async () => {
  const site = await serveSite({ '/': page('home', ['/a']), '/a': page('a') });
  const space = workspace();
  const { corpus } = space;
  await expect(all(readDocuments(corpus))).rejects.toThrow(/no export/);
  const stages = [];
  const onEvent = (event) => event.type === 'stage' && stages.push(event.stage);
  const result = await runPipeline({ command: 'crawl', corpus, urls: [site.url()], options: LOCAL, onEvent });
  expect([result.exported, stages]).toEqual([2, ['crawl', 'extract', 'filter', 'dedup', 'export']]);
  const expected = space.documents();
  expect(await all(readDocuments(corpus))).toEqual(expected);

  const begun = readDocuments(corpus);
  const first = (await begun.next()).value;
  await runPipeline({ command: 'replay', corpus, options: { format: ['arrow'] } });
  expect([first, ...(await all(begun))]).toEqual(expected);
  expect(await all(readDocuments(corpus))).toEqual(expected);
  await expect(all(readDocuments(corpus, { signal: AbortSignal.abort('enough') }))).rejects.toBe('enough');
  await runPipeline({ command: 'replay', corpus, options: { format: ['parquet'] } });
  expect(await all(readDocuments(corpus))).toEqual(expected);
});

test('a wrong or aborted call writes nothing', async () => {
  const { folder, corpus } = workspace();
  const request = { command: 'crawl', corpus, urls: ['http://127.0.0.1:9/'] };
  for (const wrong of [{ command: 'mill' }, { corpus: '' }, { urls: request.urls[0] }, { options: { depth: -1 } }])
    await expect(runPipeline({ ...request, ...wrong })).rejects.toBeInstanceOf(UsageError);
  await expect(runPipeline({ ...request, signal: AbortSignal.abort('enough') })).rejects.toBe('enough');
  expect(readdirSync(folder)).toEqual([]);
});

test('a program that reads a page loads nothing heavy, prints nothing, and ends by itself', async () => {
  const site = await serveSite({ '/': page('home') });
  const program = `
    import { readFileSync } from 'node:fs';
    import { Session } from 'node:inspector';
    import { fetchPage } from 'corpusmill';
    const { markdown } = await fetchPage('${site.url()}', ${JSON.stringify(LOCAL)});
    const session = new Session();
    const loaded = [];
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => loaded.push(params.url));
    session.post('Debugger.enable');
    session.disconnect();
    const among = (names) => names.filter((name) => loaded.some((url) => url.includes('/node_modules/' + name + '/')));
    // Fastify is bundled, so it is known by one of its error codes.
    const hasFastify = loaded.some((url) => url.includes('/dist/bundle/') && readFileSync(new URL(url)).includes('FST_ERR_NOT_FOUND'));
    console.log(JSON.stringify([markdown, among(['@mozilla/readability', 'playwright-core', 'piscina']), hasFastify]));`;
  const { stdout, stderr } = await node(['--input-type=module', '-e', program], ROOT);
  expect([JSON.parse(stdout), stderr]).toEqual([[prose('home'), ['piscina'], false], '']);
});

test("the public types need none of Node's", async () => {
  const space = workspace();
  mkdirSync(join(space.folder, 'node_modules'));
  symlinkSync(ROOT, join(space.folder, 'node_modules/corpusmill'));
  space.write('main.mts', "export * from 'corpusmill';");
  const compilerOptions = { strict: true, module: 'nodenext', types: [], noEmit: true, skipLibCheck: false };
  space.write('tsconfig.json', JSON.stringify({ compilerOptions, files: ['main.mts'] }));
  const { stdout } = await node([join(ROOT, 'node_modules/typescript/bin/tsc'), '--listFiles'], space.folder);
  expect(stdout).toContain('library/types.d.ts');
  expect(stdout).not.toContain('@types/');
});
