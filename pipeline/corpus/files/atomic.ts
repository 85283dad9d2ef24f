import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fdatasync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { causeOf } from '../errors.ts';
import { type Checksum, extend, NOTHING, trailerOf } from './checksum.ts';

const BUFFER_BYTES = 1 << 20;
const NEWLINE = Buffer.from('\n');
const SYNC_BYTES = 1 << 22;
/** On Windows, what a reader or a virus scanner holds open cannot be renamed or replaced. They often let go soon. */
const HELD = { codes: ['EPERM', 'EACCES', 'EBUSY'], waitsMs: [50, 150, 400, 1000, 2400] };

/** Level 3 costs up to two thirds more time, for a twentieth less space. */
export const GZIP_LEVEL = 1;

export function isTemporary(name: string): boolean {
  return /\.tmp-[0-9a-f]{12}$/.test(name);
}

/** Buffers the writes to a file. A `.gz` file gets one gzip member a flush. */
export class Output {
  readonly #sink: (bytes: Uint8Array) => void;
  readonly #compress: boolean;
  /** It grows, as most files are small, and the collector runs for every so many bytes that are allocated. */
  #buffer = Buffer.alloc(0);
  #used = 0;
  #started = false;

  constructor(sink: (bytes: Uint8Array) => void, compress: boolean) {
    this.#sink = sink;
    this.#compress = compress;
  }

  write(data: string | Uint8Array): void {
    const mostBytes = typeof data === 'string' ? data.length * 3 : data.length;
    if (this.#used + mostBytes > BUFFER_BYTES) this.flush();
    if (mostBytes > BUFFER_BYTES) {
      this.#emit(data);
      return;
    }
    if (this.#used + mostBytes > this.#buffer.length) {
      const larger = Buffer.allocUnsafeSlow(Math.min(BUFFER_BYTES, Math.max(2 ** 15, 4 * (this.#used + mostBytes))));
      this.#buffer.copy(larger, 0, 0, this.#used);
      this.#buffer = larger;
    }
    if (typeof data === 'string') {
      this.#used += this.#buffer.write(data, this.#used);
    } else {
      this.#buffer.set(data, this.#used);
      this.#used += data.length;
    }
  }

  line(data: string | Uint8Array): void {
    this.write(data);
    this.write(NEWLINE);
  }

  flush(): void {
    // An empty gzip file still needs one member.
    if (this.#used > 0 || !this.#started) this.#emit(this.#buffer.subarray(0, this.#used));
    this.#used = 0;
  }

  #emit(data: string | Uint8Array): void {
    this.#started = true;
    const plain = typeof data === 'string' ? Buffer.from(data) : data;
    this.#sink(this.#compress ? gzipSync(plain, { level: GZIP_LEVEL, chunkSize: BUFFER_BYTES / 4 }) : plain);
  }
}

/** Makes the names in a folder outlast a power cut. Syncing a file does that only for its bytes. */
export function syncFolder(folder: string): void {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Nor can some network file systems.
    if (!['EINVAL', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Renames a file or folder for good, and waits a little for one that another program holds open. */
export async function renameDurably(from: string, to: string): Promise<void> {
  for (let tries = 0; ; tries++) {
    try {
      renameSync(from, to);
      break;
    } catch (error) {
      if (!HELD.codes.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      if (tries === HELD.waitsMs.length) {
        const advice = 'If another program has a file open there, close it. Then run the same command again.';
        throw new Error(`Cannot rename ${from} to ${to} (${causeOf(error)}). ${advice}`, { cause: error });
      }
      await setTimeout(HELD.waitsMs[tries]);
    }
  }
  syncFolder(dirname(to));
}

/** Has the disk take a large file while the rest of it is being made, so that the sync at its end is short. */
class WriteBehind {
  readonly #descriptor: number;
  #unsynced = 0;
  #syncing: Promise<void> | null = null;
  #error: Error | null = null;

  constructor(descriptor: number) {
    this.#descriptor = descriptor;
  }

  wrote(bytes: number): void {
    this.#unsynced += bytes;
    if (this.#unsynced < SYNC_BYTES || this.#syncing) return;
    this.#unsynced = 0;
    this.#syncing = new Promise((resolve) =>
      fdatasync(this.#descriptor, (error) => {
        this.#error ??= error;
        this.#syncing = null;
        resolve();
      }),
    );
  }

  /** The system reports a failure to only one sync, so it must be thrown here. */
  async finish(): Promise<void> {
    await this.#syncing;
    if (this.#error) throw this.#error;
  }
}

interface WriteOptions {
  compress?: boolean;
  /** The file ends in its checksum. */
  trailer?: boolean;
  /** Sees the file's bytes on their way to disk. */
  observe?(bytes: Uint8Array): void;
}

/** A file that is written under a temporary name and renamed, so it is either whole or as it was before. */
export class AtomicFile {
  readonly output: Output;
  readonly #path: string;
  readonly #temporary: string;
  readonly #descriptor: number;
  readonly #behind: WriteBehind;
  #checksum: Checksum | null;
  #closing: Promise<void> | undefined;

  constructor(path: string, { compress = path.endsWith('.gz'), trailer = false, observe }: WriteOptions = {}) {
    mkdirSync(dirname(path), { recursive: true });
    this.#path = path;
    this.#temporary = `${path}.tmp-${randomBytes(6).toString('hex')}`;
    this.#descriptor = openSync(this.#temporary, 'wx');
    this.#behind = new WriteBehind(this.#descriptor);
    this.#checksum = trailer ? NOTHING : null;
    this.output = new Output((bytes) => {
      this.#checksum &&= extend(this.#checksum, bytes);
      observe?.(bytes);
      writeFileSync(this.#descriptor, bytes);
      this.#behind.wrote(bytes.length);
    }, compress);
  }

  async commit(): Promise<void> {
    this.output.flush();
    if (this.#checksum) writeFileSync(this.#descriptor, trailerOf(this.#checksum));
    fsyncSync(this.#descriptor);
    await this.#close();
    await renameDurably(this.#temporary, this.#path);
  }

  /** Removes what has not been committed. */
  async discard(): Promise<void> {
    await this.#close().catch(() => {});
    rmSync(this.#temporary, { force: true });
  }

  #close(): Promise<void> {
    this.#closing ??= this.#behind.finish().finally(() => closeSync(this.#descriptor));
    return this.#closing;
  }
}

export async function writeAtomic<T>(
  path: string,
  fill: (output: Output) => T | Promise<T>,
  options: WriteOptions = {},
): Promise<T> {
  const file = new AtomicFile(path, options);
  try {
    const result = await fill(file.output);
    await file.commit();
    return result;
  } finally {
    await file.discard();
  }
}

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeAtomic(path, (output) => output.line(JSON.stringify(value, null, 2)));
}

export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}

/** Removes whatever `isStale` names in a folder. */
export function sweep(folder: string, isStale: (name: string) => boolean): void {
  for (const name of namesIn(folder).filter(isStale)) rmSync(join(folder, name), { recursive: true, force: true });
}

/** Removes all of a folder but the given paths. */
export function keepOnly(folder: string, paths: Iterable<string>): void {
  const kept = new Set(paths);
  sweep(folder, (name) => !kept.has(join(folder, name)));
}
