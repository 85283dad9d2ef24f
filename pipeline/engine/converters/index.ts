import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { builtFile } from '../../corpus/built.ts';
import type { Converted } from '../../corpus/records/content.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Job, Mishap } from '../../corpus/run/converter.ts';
import { usageOfProcess, watchTimeLimit } from '../../corpus/run/time-limit.ts';
import { DOCUMENT_LIMITS, overLimit } from '../../corpus/run/units.ts';
import { HAS_GROUPS, killGroup, OUT_OF_MEMORY } from './kill.ts';
import type { Message } from './process.ts';
import { heapFlags } from './v8-flags.ts';

const IDLE_MS = 30_000;
/** Another converter and its thread take over a second of CPU to warm up. That pays only after this much work. */
const MUCH_WORK_MS = { inAll: 4000, onOneJob: 1000 };

/** One process, which does one job at a time. While it has none, it lets ours end. */
class ConverterProcess {
  /** Gives what ended it. */
  readonly ended: Promise<Failure | Mishap>;
  isReusable = true;
  /** The CPU time that it had used at the end of its last job. */
  #workedMs = 0;
  readonly #child: ChildProcess;
  readonly #limits: typeof DOCUMENT_LIMITS;

  constructor(limits: typeof DOCUMENT_LIMITS) {
    this.#limits = limits;
    const child = fork(builtFile('engine/converters/process.js'), [String(limits.heapMiB)], {
      execArgv: heapFlags(limits.heapMiB),
      // A converter opens no connection, and reading these certificates takes longer than the rest of Node's start.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      detached: HAS_GROUPS,
    });
    this.#child = child;
    let [said, isFull] = ['', false];
    child.stderr?.on('data', (chunk) => {
      said = (said + chunk).slice(-10_000);
      isFull ||= said.includes(OUT_OF_MEMORY);
    });
    this.ended = new Promise((resolve) => {
      const end = (cause: string): void => {
        this.isReusable = false;
        resolve(
          isFull
            ? overLimit('heap', 'extraction', limits)
            : { reason: 'unreadable', detail: `its converter ${cause}`, mayPass: true },
        );
      };
      child.on('close', (code, signal) => end(`ended with ${signal ?? `status ${code}`}`));
      child.on('error', (error) => end(`failed: ${error.message}`));
    });
  }

  /** Has it load PDFium and the layout, with no answer. */
  prepare(): void {
    this.#child.send?.('prepare', () => {});
    this.#release();
  }

  async convert<Result>(job: Job, signal: AbortSignal, onMuchWork: () => void): Promise<Result | Failure> {
    const child = this.#child;
    const stop = (): void => void this.close();
    let [step, isOverdue] = [0, false];
    const endWatch = watchTimeLimit(
      this.#limits.seconds,
      () => {
        const usage = usageOfProcess(child.pid);
        if (usage.worked - this.#workedMs > MUCH_WORK_MS.onOneJob) onMuchWork();
        return { step, ...usage };
      },
      () => {
        isOverdue = true;
        stop();
      },
    );
    const answered = new Promise<Result | Failure>((resolve) => {
      child.on('message', (message: Message) => {
        step++;
        if (message === 'progress') return;
        // What one document leaves in memory must not count against the next.
        this.isReusable &&= message.rss < this.#limits.heapMiB * 2 ** 19;
        this.#workedMs = message.workedMs;
        if (message.workedMs > MUCH_WORK_MS.inAll) onMuchWork();
        resolve(message.result as Result | Failure);
      });
    });
    signal.addEventListener('abort', stop);
    // A job that cannot be sent shows as the end of the process.
    child.send?.(job, () => {});
    try {
      return await Promise.race([
        answered,
        this.ended.then((end) => (isOverdue ? overLimit('time', 'extraction', this.#limits) : end)),
      ]);
    } finally {
      endWatch();
      signal.removeEventListener('abort', stop);
      child.removeAllListeners('message');
      this.#release();
    }
  }

  async close(): Promise<void> {
    const { pid, exitCode, signalCode } = this.#child;
    this.isReusable = false;
    for (const handle of this.#handles()) handle?.ref();
    if (pid !== undefined && exitCode === null && signalCode === null) killGroup(pid);
    await this.ended;
  }

  #release(): void {
    for (const handle of this.#handles()) handle?.unref();
  }

  #handles(): (Pick<Socket | ChildProcess, 'ref' | 'unref'> | null | undefined)[] {
    return [this.#child, this.#child.channel, this.#child.stderr as Socket | null];
  }
}

/**
 * Runs converters in processes of their own, each document within the limits on time and memory. It belongs on the main
 * thread: a worker thread may be ended at any time, and would leave its processes behind.
 */
export class Converters {
  /** Whether the jobs so far make it worth keeping every core at them. */
  haveMuchWork = false;
  #hasStarted = false;
  readonly #limits: typeof DOCUMENT_LIMITS;
  readonly #idle = new Map<ConverterProcess, NodeJS.Timeout>();

  constructor(limits = DOCUMENT_LIMITS) {
    this.#limits = limits;
  }

  /** Starts the first process ahead of its first PDF. */
  prepare(): void {
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    const converter = new ConverterProcess(this.#limits);
    converter.prepare();
    this.#rest(converter);
  }

  async convert<Result = Converted>(job: Job, signal: AbortSignal): Promise<Result | Failure> {
    this.#hasStarted = true;
    // Tesseract's time is not counted as the converter's.
    if (job.ocr) this.haveMuchWork = true;
    const converter =
      [...this.#idle.keys()].findLast(({ isReusable }) => isReusable) ?? new ConverterProcess(this.#limits);
    this.#wake(converter);
    const result = await converter.convert<Result>(job, signal, () => {
      this.haveMuchWork = true;
    });
    if (converter.isReusable) this.#rest(converter);
    else await converter.close();
    return result;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#idle.keys()].map((converter) => this.#wake(converter).close()));
  }

  #rest(converter: ConverterProcess): void {
    this.#idle.set(converter, setTimeout(() => this.#wake(converter).close(), IDLE_MS).unref());
  }

  #wake(converter: ConverterProcess): ConverterProcess {
    clearTimeout(this.#idle.get(converter));
    this.#idle.delete(converter);
    return converter;
  }
}
