import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { RunResult } from '../../pipeline/index.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
export const LOOPBACK = ['--allow-net', '127.0.0.0/8'];

export interface Measured<T> {
  /** From the start of the process to its end. */
  seconds: number;
  /** With that of the processes that it has waited for. */
  cpuSeconds: number;
  peakMiB: number;
  /** What the program printed. */
  result: T;
}

/** A folder that goes when the benchmark ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'corpusmill-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Its `result` is all of the standard output. It rejects unless the status is 0. */
  ended: Promise<Measured<string>>;
}

/** Starts a program under GNU time, which knows its peak resident memory. */
export function start(command: string[], cwd: string, env = process.env): Running {
  const report = join(cwd, 'peak.txt');
  const began = performance.now();
  const child = spawn('/usr/bin/time', ['--format=%M %U %S', `--output=${report}`, ...command], { cwd, env });
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (part: string) => {
    stdout += part;
  });
  child.stderr.setEncoding('utf8').on('data', (part: string) => {
    stderr = (stderr + part).slice(-2000);
  });
  const ended = once(child, 'close').then(([status]) => {
    const seconds = (performance.now() - began) / 1000;
    if (status !== 0) throw new Error(`${command.slice(0, 3).join(' ')} ended with ${status}:\n${stderr}`);
    const [peak, user, system] = readFileSync(report, 'utf8').split(' ').map(Number);
    return { seconds, cpuSeconds: user + system, peakMiB: peak / 1024, result: stdout };
  });
  return { child, ended };
}

/** Runs a program whose last line is JSON. */
export async function measure<T>(command: string[], cwd: string): Promise<Measured<T>> {
  const run = await start(command, cwd).ended;
  return { ...run, result: JSON.parse(run.result.trim().split('\n').at(-1) as string) };
}

/** `release` is the folder of another build than this one. */
export const commandOf = (release?: string): string[] => [
  process.execPath,
  release ? join(release, 'dist/cli/main.js') : CLI,
];

export function corpusmill<T = RunResult>(words: string[], cwd: string, release?: string): Promise<Measured<T>> {
  return measure([...commandOf(release), ...words, '--json'], cwd);
}

export function median<T extends { seconds: number }>(runs: T[]): T {
  return runs.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)];
}

export function show(
  label: string,
  { seconds, peakMiB }: Pick<Measured<unknown>, 'seconds' | 'peakMiB'>,
  remark = '',
): void {
  console.log(
    `${label.padEnd(40)} ${seconds.toFixed(2).padStart(8)} s ${peakMiB.toFixed(0).padStart(6)} MiB  ${remark}`,
  );
}

export function stagesOf({ seconds }: RunResult): string {
  return Object.entries(seconds)
    .map(([stage, took]) => `${stage} ${took.toFixed(2)}`)
    .join(', ');
}

/** A ratio means nothing unless both sides did the same work. */
export function requireEqual(what: string, actual: unknown, expected: unknown): void {
  if (actual !== expected) throw new Error(`${what}: ${actual}, where ${expected} was expected.`);
}

/** Runs the parts of a benchmark that are named, or all if none is. */
export async function runParts(parts: Record<string, () => Promise<void>>, names: string[]): Promise<void> {
  if (names.some((name) => !(name in parts))) throw new Error(`The parts are ${Object.keys(parts).join(', ')}.`);
  for (const name of names.length > 0 ? names : Object.keys(parts)) await parts[name]();
}
