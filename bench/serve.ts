// Usage: npm run bench -- serve [SECONDS]. It exits 1 if a check fails. The sites are on 127.0.0.2 to 127.0.0.5.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { Agent, createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SECONDS = Number(process.argv[2] ?? 60);
const CLIENTS = 64;
const POPULAR = 25;
const PAIRS = Math.min(300, SECONDS * 10);
const KEY = randomUUID();

const SENTENCE = 'The keeper of the mill measures the river each morning, and writes the level in a narrow book. ';
const times = (count: number, make: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => make(index)).join('');
const MENU = times(
  600,
  (n) =>
    `<li class="menu-item level-${n % 3}"><a href="/section/${n}"><span class="label">Section ${n}</span></a></li>`,
);
const SCRIPT = `<script>window.state = [${times(2000, (n) => `{"id":${n},"seen":false},`)}]</script>`;

/** About 115 KB, of which 6 KB are the article. `/slow` has 8 MB of it. */
function pageAt(path: string): string {
  const article = times(path === '/slow' ? 25_000 : 20, (n) => `<p>Note <b>${n}</b>. ${SENTENCE.repeat(3)}</p>`);
  return `<!doctype html><html lang="en"><head><title>Mill</title>${SCRIPT}</head><body><nav><ul>${MENU}</ul></nav>
    <main><article><p>This is the page at ${path} and no other. ${SENTENCE}</p>${article}</article></main></body></html>`;
}

async function openSite(host: string): Promise<{ server: Server; origin: string }> {
  const server = createServer(({ url = '/' }, response) => {
    response.writeHead(url === '/robots.txt' ? 404 : 200, { 'content-type': 'text/html' }).end(pageAt(url));
  });
  await once(server.listen(0, host), 'listening');
  return { server, origin: `http://${host}:${(server.address() as AddressInfo).port}` };
}

const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

function report(passes: boolean, line: string): void {
  console.log(`${passes ? 'ok  ' : 'FAIL'}  ${line}`);
  if (!passes) process.exitCode = 1;
}

const sites = await Promise.all([2, 3, 4, 5].map((last) => openSite(`127.0.0.${last}`)));
const corpus = mkdtempSync(join(tmpdir(), 'corpusmill-bench-'));
const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const flags = ['--port', '0', '--corpus', corpus, '--allow-net', '127.0.0.0/8', '--fast'];
const service = spawn(process.execPath, [main, 'serve', ...flags], {
  env: { ...process.env, CORPUSMILL_API_KEY: KEY },
  stdio: ['ignore', 'ignore', 'pipe'],
});
const exited = once(service, 'exit');
const [firstLine] = await once(createInterface(service.stderr), 'line');
const base = /Listening on (\S+)/.exec(firstLine)?.[1];
if (!base) throw new Error(firstLine);
const agent = new Agent({ keepAlive: true });

async function ask(path: string, body?: object): Promise<{ status: number; body: string; ms: number }> {
  const start = performance.now();
  const options = { agent, method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${KEY}` } };
  const [response] = await once(request(base + path, options).end(body && JSON.stringify(body)), 'response');
  return { status: response.statusCode, body: await text(response), ms: performance.now() - start };
}

async function read(site: number, path: string): Promise<{ kind: 'hit' | 'miss' | 'busy' | 'wrong'; ms: number }> {
  const url = sites[site].origin + path;
  const { status, body, ms } = await ask('/v1/crawl', { url });
  if (status === 429) return { kind: 'busy', ms };
  const page = JSON.parse(body);
  const isRight = status === 200 && page.url === url && page.markdown.includes(`the page at ${path} and no other`);
  return { kind: isRight ? (page.cached ? 'hit' : 'miss') : 'wrong', ms };
}

async function residentMiB(): Promise<number> {
  return Number((await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(service.pid)])).stdout) / 1024;
}

/** Half of the requests are for new pages, most of them on one host, which is more than it may have waiting. */
async function underLoad(): Promise<void> {
  const counts = { hit: 0, miss: 0, busy: 0, wrong: 0 };
  const memory: number[] = [];
  for (let n = 0; n < POPULAR; n++) await Promise.all(sites.map((_, site) => read(site, `/popular/${n}`)));
  const end = performance.now() + SECONDS * 1000;
  let serial = 0;
  const client = async (): Promise<void> => {
    while (performance.now() < end) {
      const n = serial++;
      const { kind } = await read(n % 3 ? 0 : (n >> 1) % sites.length, n % 2 ? `/new/${n}` : `/popular/${n % POPULAR}`);
      counts[kind]++;
      if (kind === 'busy') await setTimeout(50);
    }
  };
  const watch = async (): Promise<void> => {
    for (; performance.now() < end; await setTimeout(250)) memory.push(await residentMiB());
  };
  await Promise.all([watch(), ...Array.from({ length: CLIENTS }, client)]);
  const { hit, miss, busy, wrong } = counts;
  report(
    wrong === 0 && hit > 0 && miss > 0,
    `${CLIENTS} clients for ${SECONDS} s: ${hit} hits, ${miss} misses, ${busy} refused with 429, ${wrong} wrong`,
  );
  const third = Math.floor(memory.length / 3);
  const [middle, last] = [memory.slice(third, 2 * third), memory.slice(2 * third)].map((part) => quantile(part, 0.5));
  report(
    last <= middle * 1.15,
    `median memory: ${middle.toFixed(0)} MiB in the middle third, ${last.toFixed(0)} in the last`,
  );
}

async function hitAgainstMiss(): Promise<void> {
  const ms = { miss: [] as number[], hit: [] as number[] };
  for (const expected of ['miss', 'hit'] as const) {
    for (let n = 0; n < PAIRS; n++) {
      const answer = await read(1, `/pair/${n}`);
      if (answer.kind !== expected) throw new Error(`A ${expected} was answered as ${answer.kind}.`);
      ms[expected].push(answer.ms);
    }
  }
  const [miss, hit] = [quantile(ms.miss, 0.5), quantile(ms.hit, 0.5)];
  report(
    miss >= hit * 10,
    `median miss ${miss.toFixed(2)} ms, hit ${hit.toFixed(2)} ms: ${(miss / hit).toFixed(1)} times cheaper`,
  );
}

async function healthDuringExtraction(): Promise<void> {
  let isOver = false;
  const slow = read(2, '/slow').finally(() => {
    isOver = true;
  });
  const probes: number[] = [];
  for (; !isOver; await setTimeout(10)) probes.push((await ask('/healthz')).ms);
  const { kind, ms } = await slow;
  const [median, worst] = [quantile(probes, 0.5), quantile(probes, 1)];
  report(
    kind === 'miss' && worst < ms / 4,
    `/healthz during a read of ${ms.toFixed(0)} ms: median ${median.toFixed(1)} ms, worst ${worst.toFixed(1)} ms`,
  );
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
try {
  await underLoad();
  await hitAgainstMiss();
  await healthDuringExtraction();
} finally {
  agent.destroy();
  service.kill('SIGTERM');
  await exited;
  for (const { server } of sites) server.close().closeAllConnections();
  rmSync(corpus, { recursive: true });
}
