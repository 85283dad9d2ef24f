import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { runCli } from '../../pipeline/cli/run-cli.ts';
import { Converters } from '../../pipeline/engine/converters/index.ts';
import { Link } from '../../pipeline/engine/converters/link.ts';
import runTask from '../../pipeline/engine/threads/thread.ts';
import { runPipeline } from '../../pipeline/run.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Options for a quick crawl of a test's own servers. */
export const LOCAL = { allowNet: ['127.0.0.0/8'], fast: true, retries: 0 };

const converters = new Converters();

/** Runs the stages' units in the test's own process, which spares each run the start of its threads. */
export const inProcess = (root, pluginFiles) => ({
  width: 2,
  run(name, input) {
    const link = new Link(converters);
    const task = { name, root, pluginFiles, input: JSON.parse(JSON.stringify(input)), position: new Int32Array(2) };
    return runTask({ ...task, port: link.port }).finally(() => link.close());
  },
  runHere: (name, input) => runTask({ name, root, input, position: new Int32Array(2), port: { postMessage() {} } }),
  close: async () => {},
});

export function readJsonl(path) {
  const bytes = readFileSync(path);
  const lines = (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** The entries that the lines of a page list leave standing, in dedup's order but for the erased ones, which go first. */
export function folded(lines) {
  const rankOf = ({ erased, first_run = Number.MAX_VALUE, depth, first_depth = depth, url }) => [
    Number(erased === undefined),
    first_run,
    first_depth,
    [...url].length,
  ];
  const compare = (a, b) =>
    a.rank.map((value, at) => value - b.rank[at]).find(Boolean) ?? Buffer.compare(a.bytes, b.bytes);
  return [...new Map(lines.map((line) => [line.url, line])).values()]
    .filter(({ removed }) => !removed)
    .map((entry) => ({ entry, rank: rankOf(entry), bytes: Buffer.from(entry.url) }))
    .sort(compare)
    .map(({ entry }) => entry);
}

/** Starts the built command. `ended` gives its exit status and output. */
export function startCli(args, { cwd, env = {}, input = '', within = [] } = {}) {
  const [program, ...words] = [...within, process.execPath, join(ROOT, 'dist/cli/main.js'), ...args];
  const child = spawn(program, words, {
    cwd,
    env: { ...process.env, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  onTestFinished(() => void child.kill('SIGKILL'));
  return {
    child,
    output,
    ended: new Promise((resolve) => child.on('close', (status) => resolve({ status, ...output }))),
  };
}

let lastCommand = Promise.resolve();

/** A process has one working directory, so these commands take turns. */
function cliInProcess(args, { cwd, env = {} }) {
  const output = { stdout: '', stderr: '' };
  const stream = (name) => ({
    write(text) {
      output[name] += text;
    },
  });
  const host = { env, stdout: stream('stdout'), stderr: stream('stderr'), executor: inProcess };
  lastCommand = lastCommand.then(async () => {
    process.chdir(cwd);
    const status = await runCli(args, { ...host, signal: new AbortController().signal });
    process.chdir(ROOT);
    return { status, ...output };
  });
  return lastCommand;
}

/** A folder that is removed when the test ends, with room for a corpus in its `corpus/`. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), 'corpusmill-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const corpus = join(folder, 'corpus');
  const jsonlIn = (name) =>
    (existsSync(join(corpus, name)) ? readdirSync(join(corpus, name)) : [])
      .filter((file) => file.endsWith('.jsonl'))
      .sort();
  const run = (command, options = {}, request = {}) =>
    runPipeline({ command, corpus, options, executor: inProcess, ...request });
  return {
    folder,
    corpus,
    run,
    write(name, content) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
    crawl: (urls, options = {}, request = {}) =>
      run('crawl', { ...LOCAL, ...options }, { urls: [urls].flat(), ...request }),
    recrawl: (options = {}, request = {}) => run('recrawl', { ...LOCAL, ...options }, request),
    ingest: (paths, options = {}) => run('ingest', options, { paths: [paths].flat() }),
    /** Runs a command line in this folder, where `corpus` is the default. */
    cli: (args, settings = {}) => cliInProcess(args, { cwd: folder, ...settings }),
    /** The same as a process of its own, with worker threads. */
    spawn: (args, settings = {}) => startCli(args, { cwd: folder, ...settings }).ended,
    documents: () => jsonlIn('export').flatMap((name) => readJsonl(join(corpus, 'export', name))),
    drops: () => readJsonl(join(corpus, 'dropped.jsonl')),
    /** `raw/pages.jsonl.gz`, which is there even with `until: 'crawl'`. */
    pages: () => folded(readJsonl(join(corpus, 'raw/pages.jsonl.gz'))),
    /** A list of changes for each file. */
    changes: () => jsonlIn('changes').map((name) => readJsonl(join(corpus, 'changes', name))),
  };
}
