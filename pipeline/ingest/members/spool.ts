import { randomBytes } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';

/**
 * The readers of files take a path, so a member lies on disk while it is read. Of its own name the file has only the
 * end, for the extension. What a kill leaves here is a temporary folder, which the next command removes.
 */
export class Spool {
  readonly #folder: string;
  #files = 0;

  constructor(cache: string) {
    this.#folder = join(cache, `members.tmp-${randomBytes(6).toString('hex')}`);
  }

  /** Yields what `read` does, given the path of a file with this content. */
  async *reading<T>(
    url: string,
    content: Uint8Array | AsyncIterable<Buffer>,
    read: (path: string) => AsyncIterable<T>,
  ): AsyncGenerator<T> {
    if (this.#files++ === 0) await mkdir(this.#folder, { recursive: true });
    const ending = posix.basename(url).slice(-64);
    const path = join(this.#folder, `${this.#files}-${ending.replace(/[^\w.]|\.$/g, '_')}`);
    try {
      await writeFile(path, content);
      yield* read(path);
    } finally {
      await rm(path, { force: true });
    }
  }

  async close(): Promise<void> {
    if (this.#files > 0) await rm(this.#folder, { recursive: true, force: true });
  }
}
