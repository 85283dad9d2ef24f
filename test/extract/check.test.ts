import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selectCommand } from '../../pipeline/export/report/page/commands.ts';
import { suggestSelector } from '../../pipeline/extract/check/suggest.ts';
import { scoreBlocks } from '../../pipeline/extract/html/blocks/index.ts';
import { extractHtml } from '../../pipeline/extract/html/chain.ts';
import { pageBlocks } from '../../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../../pipeline/extract/html/parse.ts';
import { selectFor } from '../../pipeline/options/select-for.ts';
import { isOnSite, isSelector, splitSite } from '../../pipeline/options/site-values.ts';
import { fitCheck, isFlagged } from '../../train/fit-coverage.ts';
import { workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const HEAD =
  '<title>Sluices</title><meta property="og:title" content="Sluices"><meta property="og:type" content="article">';
const paragraphs = (name, count) =>
  Array.from({ length: count }, (_, at) => `<p>${prose(`${name} ${at}`)}</p>`).join('');
const listing = (name, lines) =>
  Array.from({ length: lines }, (_, at) => `open_gate("${name}", level=${at}, wait=True)`).join('\n');

const framed = (name, rest) => `${HEAD}<body><nav><a href="/">Home</a></nav>
  <article class="part first"><h1>Sluices</h1>${paragraphs(name, 3)}</article>${rest}
  <footer>${'The mill office is open on weekdays. '.repeat(60)}</footer></body>`;
/** Its second part looks like a further article, as some sites append them. */
const lossy = (name) =>
  framed(
    name,
    `<article class="part more"><h2>Gates</h2>${paragraphs(`${name} more`, 6)}<pre>${listing(name, 9)}</pre></article>`,
  );

const coverageOf = ({ scores }) => JSON.parse(scores)['extraction.coverage'];
const at = (space, path) => space.documents().find(({ url }) => url.endsWith(path));
const reportOf = ({ corpus }) =>
  JSON.parse(/id="data">(.*?)<\/script>/s.exec(readFileSync(join(corpus, 'report.html'), 'utf8'))[1]);
const wordsOf = (command) =>
  execFileSync('sh', ['-c', `printf '%s\\n' ${command}`])
    .toString()
    .trimEnd()
    .split('\n');

async function crawled(options = {}) {
  const site = await serveSite({
    '/': page('home', ['/guide/a', '/guide/b', '/app']),
    '/guide/a': lossy('a'),
    '/guide/b': lossy('b'),
    '/app': `${page('app')}<div id="more">Loading…</div><script src="/app.js"></script>`,
  });
  const space = workspace();
  return { site, space, result: await space.crawl(site.url(), { format: ['jsonl'], ...options }) };
}

test('a loss is scored, flagged and counted, and the command in the report mends it', async () => {
  const { site, space, result } = await crawled({ select: ["other.example=a[title='x y']"] });
  expect(at(space, '/guide/a').text).not.toContain('open_gate');
  expect(at(space, '/guide/a').quality_flags).toContain('partial');
  expect(coverageOf(at(space, '/guide/a'))).toBeLessThan(0.85);
  expect(coverageOf(at(space, '/'))).toBeGreaterThan(0.95);
  expect(result.partial).toBe(3);
  expect((await space.cli(['status'])).stdout).toContain('3 flagged partial');

  const { partial, corpusFlags } = reportOf(space);
  const pages = [
    { cause: 'extraction', count: 2, select: expect.stringContaining(`${site.url('/guide/')}=`) },
    { cause: 'scripts', count: 1, select: null, examples: [{ text: site.url('/app') }] },
  ];
  expect(partial.hosts).toMatchObject([{ host: `127.0.0.1:${site.port}`, count: 3, pages }]);
  const command = selectCommand([...partial.selects, partial.hosts[0].pages[0].select], corpusFlags);
  expect(wordsOf(command)).toContain("other.example=a[title='x y']");
  expect((await space.cli(wordsOf(command).slice(1))).status).toBe(0);
  for (const name of ['a', 'b']) {
    const document = at(space, `/guide/${name}`);
    expect(document.text).toContain(listing(name, 9));
    expect(document.text).toContain(prose(`${name} 0`));
    expect(document.text).not.toContain('mill office');
    expect([coverageOf(document), document.quality_flags.includes('partial')]).toEqual([1, false]);
  }
  expect(reportOf(space).counts.partial).toBe(1);
});

test('why and read tell of it, with the advice for its cause', async () => {
  const { site, space } = await crawled();
  expect((await space.cli(['why', site.url('/app')])).stdout).toMatch(/Partial .* --render auto/);
  expect((await space.cli(['why', site.url('/')])).stdout).not.toContain('Partial');
  const { stdout } = await space.cli(['why', site.url('/guide/a')]);
  await space.cli(['extract', ...wordsOf(/--select '.*'/.exec(stdout)[0])]);
  expect(['a', 'b'].map((name) => at(space, `/guide/${name}`).text.includes('open_gate'))).toEqual([true, false]);

  const file = space.write('c.html', lossy('c'));
  const { metadata } = JSON.parse((await space.cli(['read', file, '--json'])).stdout);
  expect(metadata).toMatchObject({ partial: true, coverage: expect.any(Number), suggested_select: expect.any(String) });
  const { stderr } = await space.cli(['read', file]);
  const mended = await space.cli(['read', file, ...wordsOf(/--select (?:'.*'|\S+)/.exec(stderr)[0])]);
  expect(mended.stdout).toContain(listing('c', 9));
  expect(mended.stderr).not.toContain('partial');
});

test.each([[{ select: ['.first'] }], [{ remove: ['.more'] }]])('what %j leaves out is no loss', async (options) => {
  const document = at((await crawled(options)).space, '/guide/a');
  expect([coverageOf(document), document.quality_flags.includes('partial')]).toEqual([1, false]);
});

test('masks and --strip-repeats neither raise the flag nor take it away', async () => {
  const names = Array.from({ length: 12 }, (_, n) => `/${n}`);
  const repeated = `<p>${prose('on every page')}</p>`;
  const whole = (name) => `${HEAD}<article><h1>Sluices</h1>${paragraphs(name, 2)}${repeated}</article>`;
  const site = await serveSite({
    ...Object.fromEntries(names.map((name) => [name, whole(name)])),
    '/lossy': lossy('lossy').replace('</article>', `${repeated}</article>`),
  });
  const space = workspace();
  const urls = [...names, '/lossy'].map((name) => site.url(name));
  await space.crawl(urls, { format: ['jsonl'], stripRepeats: true, maskPii: true });
  expect(at(space, '/lossy').text).not.toContain(prose('on every page'));
  const flagged = space.documents().filter(({ quality_flags }) => quality_flags.includes('partial'));
  expect(flagged.map(({ url }) => url)).toEqual([site.url('/lossy')]);
});

test('the coverage alone upserts nothing, and the export is what a replay gives', async () => {
  const beside = (count) => framed('a', `<aside class="related">${paragraphs('teaser', count)}</aside>`);
  const site = await serveSite({ '/': beside(1) });
  const space = workspace();
  await space.crawl(site.url(), { format: ['jsonl'] });
  const before = space.documents();
  site.routes['/'] = beside(2);
  expect(await space.recrawl({ staleDays: 0 })).toMatchObject({ crawl: { stored: 1 }, changes: { upserts: 0 } });
  expect(space.documents()).toEqual(before);

  expect((await space.run('replay', { remove: ['aside'] })).changes.upserts).toBe(0);
  expect([coverageOf(before[0]) < 1, coverageOf(space.documents()[0])]).toEqual([true, 1]);
  // The log is then taken from the change files, which have the first coverage.
  rmSync(join(space.corpus, 'catalog.db'));
  expect((await space.run('replay')).changes.upserts).toBe(0);
});

test('a suggested selector is valid, keeps what was chosen, and brings most of what was missed', async () => {
  const name = fc.constantFrom('', 'text', 'a b', 'md:flex', 'post-123', "x'y", '9', '$(id)', 'Text');
  const { node } = fc.letrec((tie) => ({
    node: fc.record({
      tag: fc.constantFrom('div', 'section', 'main', 'article', 'x-box', 'o:p'),
      names: name,
      id: name,
      children: fc.array(fc.oneof({ maxDepth: 3 }, fc.constantFrom('kept', 'missed', 'other'), tie('node')), {
        maxLength: 4,
      }),
    }),
  }));
  const property = fc.asyncProperty(fc.array(node, { minLength: 1, maxLength: 3 }), async (nodes) => {
    let count = 0;
    const write = (own) =>
      typeof own === 'string'
        ? `<p>${`${own} ${1000 + count++}`.padEnd(12, '.')}</p>`
        : `<${own.tag} class="${own.names}" id="${own.id}">${own.children.map(write).join('')}</${own.tag}>`;
    const html = nodes.map(write).join('');
    fc.pre(html.includes('missed'));
    const scored = scoreBlocks(pageBlocks(parseHtml(html)));
    const marks = (kind) => scored.blocks.map(({ text }) => Number(text.startsWith(kind)));
    const css = suggestSelector(scored, Uint8Array.from(marks('kept')), Float32Array.from(marks('missed')));
    expect([isSelector(css), css]).toEqual([true, expect.stringMatching(/^[\w\s.#>,*-]+$/)]);
    const { text } = await extractHtml(html, 'https://example.com/', { extractors: [], minLength: 0, select: [[css]] });
    const countIn = (own, kind) => own.split(kind).length - 1;
    expect(countIn(text, 'kept')).toBe(countIn(html, 'kept'));
    expect(countIn(text, 'missed')).toBeGreaterThanOrEqual(0.79 * countIn(html, 'missed'));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['https://a.example/x/1', 'https://a.example/x/1', 'https://a.example/x/1=main'],
  ['https://a.example/x/10', 'https://a.example/x/12/z', 'https://a.example/x/=main'],
  ['https://a.example/x/k=v/1?q=1', 'https://a.example/x/k=v/1?q=1', 'https://a.example/x/=main'],
  ['http://a.example:81/x', 'https://a.example:81/y', 'a.example:81=main'],
])('a selector for %s to %s is given as %s', (first, last, value) => {
  expect(selectFor('main', first, last)).toBe(value);
  expect([first, last].map((url) => isOnSite(splitSite(value).site, new URL(url)))).toEqual([true, true]);
});

test('the fit finds the pages that lose text, and keeps the false alarms few', () => {
  const cases = Array.from({ length: 200 }, (_, n) => {
    const missing = n < 40 ? 0.5 : (n % 20) / 200;
    return {
      missing,
      holes: 0,
      features: [1, Math.log(0.003 + missing)],
      recall: n < 40 ? 0.6 : 0.99,
      needsScripts: false,
    };
  });
  const model = fitCheck(cases);
  const flagged = cases.filter((own) => isFlagged(own, model));
  expect(flagged.filter(({ recall }) => recall < 0.8)).toHaveLength(40);
  expect(flagged.length).toBeLessThanOrEqual(48);
});
