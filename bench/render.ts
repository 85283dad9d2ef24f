// What rendering costs: `auto` on manuals that do not need it, and sites that do beside Crawlee. Name the parts to run, or none for all.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { layoutOf } from '../pipeline/corpus/files/layout.ts';
import { renderingOf } from '../pipeline/corpus/parsing/rendered.ts';
import { readSegment } from '../pipeline/corpus/warc/segments.ts';
import { findBrowser } from '../pipeline/web/browser/find.ts';
import { prose } from './support/generate.ts';
import { corpusmill, LOOPBACK, measure, requireEqual, runParts, scratch, show } from './support/measure.ts';
import { nodePackage, nodePeer } from './support/peers.ts';
import { HTML, listen } from './support/serve.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { pages: { type: 'string', default: '60' } },
});
const PAGES = Number(values.pages);
const FLAGS = ['--fast', '--depth', '20', ...LOOPBACK];
const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
const MANUALS = [
  'postgresql-doc-15/html',
  'python3.11/html',
  'python-django-doc/html',
  'git-doc',
  'apache2-doc/manual/en',
];

async function renderedIn(corpus: string): Promise<number> {
  const layout = layoutOf(corpus);
  let count = 0;
  for (const name of readdirSync(layout.raw).filter((file) => file.endsWith('.warc.gz'))) {
    for await (const { body } of readSegment(layout, Number(/\d+/.exec(name)?.[0])))
      if (renderingOf(body.toString('utf8', 0, 64))) count++;
  }
  return count;
}

async function manuals(): Promise<void> {
  const seeds: string[] = [];
  for (const [at, folder] of MANUALS.entries()) {
    const origin = await listen(
      (request, response) => {
        const path = join('/usr/share/doc', folder, new URL(request.url ?? '', origin).pathname);
        const type = TYPES[extname(path)];
        if (!type || !existsSync(path) || !statSync(path).isFile()) response.writeHead(404).end();
        else response.writeHead(200, { 'content-type': type }).end(readFileSync(path));
      },
      `127.1.0.${at + 1}`,
    );
    seeds.push(`${origin}/index.html`);
  }
  const cwd = scratch();
  const plain = await corpusmill(['crawl', ...seeds, ...FLAGS, '--corpus', 'plain'], cwd);
  const auto = await corpusmill(['crawl', ...seeds, ...FLAGS, '--corpus', 'auto', '--render', 'auto'], cwd);
  show('Without --render', plain, `${plain.result.exported} documents`);
  show(
    'With --render auto',
    auto,
    `${auto.result.exported} documents, ${await renderedIn(join(cwd, 'auto'))} rendered`,
  );
  console.log(`That is ${(auto.seconds / plain.seconds).toFixed(2)}× the time.\n`);
}

const numbers = Array.from({ length: PAGES - 1 }, (_, at) => at + 1);
const script = (name: string, path: string) =>
  ['text/javascript', readFileSync(join(nodePackage(name), path))] as const;

/** Each gives a path's type and body. */
const SITES: Record<string, () => (path: string) => readonly [string, string | Buffer] | undefined> = {
  docsify() {
    const library = script('docsify@4', 'lib/docsify.min.js');
    const shell = '<!doctype html><title>Guide</title><div id="app"></div><script src="/docsify.js"></script>';
    return (path) => {
      if (path === '/') return ['text/html', shell];
      if (path === '/docsify.js') return library;
      if (path === '/README.md')
        return ['text/markdown', `${prose(0)}\n\n${numbers.map((own) => `- [Page ${own}](p${own}.md)`).join('\n')}`];
      return /^\/p\d+\.md$/.test(path) ? ['text/markdown', prose(Number.parseInt(path.slice(2), 10))] : undefined;
    };
  },
  Vue() {
    const library = script('vue@3', 'dist/vue.global.prod.js');
    const template = '<nav><a v-for="to in links" :href="to">Page {{ to }}</a></nav><main><p>{{ text }}</p></main>';
    const shell = `<!doctype html><title>Help</title><div id="app"></div><script src="/vue.js"></script><script>
      fetch('/api' + location.pathname).then((answer) => answer.json())
        .then((page) => Vue.createApp({ data: () => page, template: '${template}' }).mount('#app'));</script>`;
    return (path) => {
      if (path === '/vue.js') return library;
      if (/^\/\d*$/.test(path)) return ['text/html', shell];
      const page = { text: prose(Number(path.slice(5))), links: numbers.map((own) => `/${own}`) };
      return path.startsWith('/api/') ? ['application/json', JSON.stringify(page)] : undefined;
    };
  },
};

async function scripts(): Promise<void> {
  const peer = nodePeer('crawlee-playwright.mjs', '@crawlee/playwright', 'playwright');
  for (const [name, build] of Object.entries(SITES)) {
    const fileAt = build();
    const origin = await listen((request, response) => {
      const [type, body] = fileAt(request.url ?? '') ?? [];
      if (type) response.writeHead(200, { 'content-type': type, 'cache-control': 'max-age=600' }).end(body);
      else response.writeHead(404, HTML).end();
    });
    const ours = await corpusmill(['crawl', `${origin}/`, ...FLAGS, '--render', 'auto'], scratch());
    const theirs = await measure<{ pages: number }>([...peer, `${origin}/`, findBrowser(null), '4'], scratch());
    requireEqual('Documents exported', ours.result.exported, PAGES);
    requireEqual('Pages that Crawlee has rendered', theirs.result.pages, PAGES);
    show(`${name}, corpusmill`, ours, `${(PAGES / ours.seconds).toFixed(1)} pages a second`);
    show(`${name}, Crawlee`, theirs, `${(PAGES / theirs.seconds).toFixed(1)} pages a second`);
  }
}

await runParts({ manuals, scripts }, positionals);
