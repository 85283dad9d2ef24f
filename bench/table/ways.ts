// The ways of calling corpusmill. Each gives the cost of a whole process.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { RunResult } from '../../pipeline/index.ts';
import { commandOf, corpusmill, type Measured, measure, type Running, start } from '../support/measure.ts';
import { baseline } from '../support/peers.ts';
import { inFolder } from './folders.ts';
import { type Outcome, type Row, type Side, type Size, shared, type Work } from './row.ts';

const LIBRARY = fileURLToPath(new URL('../support/library.mjs', import.meta.url));

/** As the library takes them. */
export type Options = Record<string, string | number | boolean | string[]>;

export interface Job {
  command: 'crawl' | 'ingest';
  inputs: string[];
  options?: Options;
}

export type Runner = (job: Job, folder: string) => Promise<Measured<RunResult>>;

function wordsOf({ command, inputs, options = {} }: Job): string[] {
  const flags = Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === true ? [flag] : [flag, String(value)];
  });
  return [command, ...inputs, ...flags];
}

/** Runs a task of `support/library.mjs`. */
export const library = <T>(task: string, request: object, folder: string): Promise<Measured<T>> =>
  measure([process.execPath, LIBRARY, task, JSON.stringify(request)], folder);

export const byCommand: Runner = (job, folder) => corpusmill(wordsOf(job), folder);
export const byRelease: Runner = (job, folder) => corpusmill(wordsOf(job), folder, baseline());
export const byLibrary: Runner = ({ command, inputs, options }, folder) =>
  library(
    'runPipeline',
    { command, corpus: 'corpus', [command === 'crawl' ? 'urls' : 'paths']: inputs, options },
    folder,
  );

export const outcomeOf = ({ result, ...cost }: Measured<Work>): Outcome => ({ ...cost, ...result });

export const workOf = ({ crawl, chunks, exported }: RunResult): Work => ({
  taken: crawl?.stored ?? 0,
  given: chunks?.exported ?? exported ?? undefined,
});

/** Looks at a finished corpus. What it gives amends the account of the work. */
export type Inspect = (result: RunResult, corpus: string, size: Size) => Partial<Work> | Promise<Partial<Work>>;

/** A first run, in a new corpus. */
export function firstRun(runner: Runner, jobOf: (size: Size) => Promise<Job>, inspect?: Inspect): Side {
  return shared((size) =>
    inFolder(async (folder) => {
      const { result, ...cost } = await runner(await jobOf(size), folder);
      return { ...cost, ...workOf(result), ...(await inspect?.(result, join(folder, 'corpus'), size)) };
    }),
  );
}

/** A command's row, and one that holds the same job through the library against it. */
export const withLibrary = (row: Row, jobOf: (size: Size) => Promise<Job>): Row[] => [
  row,
  {
    name: `${row.name}-library`,
    way: 'library',
    what: 'the same by `runPipeline`',
    ours: firstRun(byLibrary, jobOf),
    beside: ['the command', row.ours],
  },
];

/** Asks one after the other, and adds up the sizes of the answers. */
export async function each<T>(items: T[], sizeOf: (item: T) => Promise<number>): Promise<Work> {
  let given = 0;
  for (const item of items) given += await sizeOf(item);
  return { taken: items.length, given };
}

/** Talks to a server, and stops it. Only the server's cost counts, and it ends the talk if it dies. */
async function session({ ended }: Running, talk: () => Promise<Work>, stop: () => void): Promise<Outcome> {
  const died = ended.then(() => Promise.reject(new Error('The server ended before it was asked to.')));
  const work = await Promise.race([talk(), died]).finally(stop);
  return outcomeOf({ ...(await ended), result: work });
}

type Post = <T>(path: string, body: object) => Promise<T>;

export function overHttp(flags: string[], talk: (post: Post) => Promise<Work>, release?: string): Promise<Outcome> {
  return inFolder((folder) => {
    const key = randomUUID();
    // GNU time passes no signal on, so the server leaves its own process id.
    const command = ['sh', '-c', 'echo $$ > pid; exec "$@"', 'sh', ...commandOf(release), 'serve', '--port', '0'];
    const server = start([...command, ...flags], folder, { ...process.env, CORPUSMILL_API_KEY: key });
    const origin = new Promise<string>((resolve) =>
      createInterface(server.child.stderr).on('line', (line) => {
        const address = /Listening on (\S+)/.exec(line)?.[1];
        if (address) resolve(address);
      }),
    );
    const post: Post = async (path, body) => {
      const request = { method: 'POST', headers: { authorization: `Bearer ${key}` }, body: JSON.stringify(body) };
      const response = await fetch((await origin) + path, request);
      if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
      return response.json();
    };
    const stop = (): void => {
      if (server.child.exitCode === null) process.kill(Number(readFileSync(join(folder, 'pid'), 'utf8')));
    };
    return session(server, () => talk(post), stop);
  });
}

/** Gives the text of a tool's answer. */
type CallTool = (name: string, input: object) => Promise<string>;

export function overMcp(corpus: string, talk: (call: CallTool) => Promise<Work>): Promise<Outcome> {
  return inFolder((folder) => {
    const server = start([...commandOf(), 'mcp', '--corpus', corpus], folder);
    const { stdin, stdout } = server.child;
    const lines = createInterface(stdout)[Symbol.asyncIterator]();
    const send = (message: object): boolean => stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    let id = 0;
    const ask = async (method: string, params: object): Promise<{ content: { text: string }[] }> => {
      send({ id: ++id, method, params });
      const { value } = await lines.next();
      const { result } = JSON.parse(value);
      if (!result || result.isError) throw new Error(`${method} answered ${value}`);
      return result;
    };
    const greetAndTalk = async (): Promise<Work> => {
      const clientInfo = { name: 'bench', version: '1' };
      await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
      send({ method: 'notifications/initialized' });
      return talk(async (name, input) => (await ask('tools/call', { name, arguments: input })).content[0].text);
    };
    return session(server, greetAndTalk, () => stdin.end());
  });
}
