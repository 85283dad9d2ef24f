import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';

const BUFFER_BYTES = 1 << 20;

/** Higher levels cost twice the time for a tenth less space. */
export const GZIP_LEVEL = 3;

export function isTemporary(name: string): boolean {
  return /\.tmp-[0-9a-f]{12}$/.test(name);
}

/** Buffers writes to an open file. A `.gz` file gets one gzip member a flush. */
export class Output {
  readonly #descriptor: number;
  readonly #compress: boolean;
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  #used = 0;
  #started = false;

  constructor(descriptor: number, compress: boolean) {
    this.#descriptor = descriptor;
    this.#compress = compress;
  }

  write(data: string | Uint8Array): void {
    const mostBytes = typeof data === 'string' ? data.length * 3 : data.length;
    if (this.#used + mostBytes > BUFFER_BYTES) this.flush();
    if (mostBytes > BUFFER_BYTES) {
      this.#emit(data);
    } else if (typeof data === 'string') {
      this.#used += this.#buffer.write(data, this.#used);
    } else {
      this.#buffer.set(data, this.#used);
      this.#used += data.length;
    }
  }

  line(data: string | Uint8Array): void {
    this.write(data);
    this.write('\n');
  }

  flush(): void {
    // An empty gzip file still needs one member.
    if (this.#used > 0 || !this.#started) this.#emit(this.#buffer.subarray(0, this.#used));
    this.#used = 0;
  }

  #emit(data: string | Uint8Array): void {
    this.#started = true;
    writeFileSync(this.#descriptor, this.#compress ? gzipSync(data, { level: GZIP_LEVEL }) : data);
  }
}

/** Writes under a temporary name and renames, so the file is either whole or as it was before. */
export async function writeAtomic<T>(
  path: string,
  fill: (output: Output) => T | Promise<T>,
  { compress = path.endsWith('.gz') }: { compress?: boolean } = {},
): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.tmp-${randomBytes(6).toString('hex')}`;
  const descriptor = openSync(temporary, 'wx');
  try {
    let result: T;
    try {
      const output = new Output(descriptor, compress);
      result = await fill(output);
      output.flush();
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
    return result;
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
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
