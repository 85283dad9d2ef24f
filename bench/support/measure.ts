import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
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
  /** The last line that the program printed, as JSON. */
  result: T;
}

/** A folder that goes when the benchmark ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'corpusmill-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a program under GNU time, which knows its peak resident memory. */
export async function measure<T>(command: string[], cwd: string): Promise<Measured<T>> {
  const report = join(cwd, 'peak.txt');
  const start = performance.now();
  const child = spawn('/usr/bin/time', ['--format=%M %U %S', `--output=${report}`, ...command], { cwd });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${command.slice(0, 3).join(' ')} ended with ${status}:\n${stderr.slice(-2000)}`);
  const result = JSON.parse(stdout.trim().split('\n').at(-1) as string);
  const [peak, user, system] = readFileSync(report, 'utf8').split(' ').map(Number);
  return { seconds, cpuSeconds: user + system, peakMiB: peak / 1024, result };
}

/** `release` is the folder of another build than this one. */
export function corpusmill(words: string[], cwd: string, release?: string): Promise<Measured<RunResult>> {
  return measure([process.execPath, release ? join(release, 'dist/cli/main.js') : CLI, ...words, '--json'], cwd);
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
