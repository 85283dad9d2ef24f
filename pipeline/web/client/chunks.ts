/** As in Chromium. */
const MAX_LINE_BYTES = 16 * 1024;
const SIZE_LINE = /^([\da-f]{1,13})[ \t]*(?:;|$)/i;
const LINE_FEED = 0x0a;

const broken = (what: string): Error => new Error(`its chunks are broken: ${what}`);

/** Rewrites a chunked body in the strict form of RFC 9112, without extensions and trailers, as its bytes come. */
export class ChunkMender {
  isDone = false;
  #expected: 'size' | 'end of data' | 'trailer' = 'size';
  #line = '';
  /** How much of the present chunk's data is still to come. */
  #left = 0;

  add(bytes: Buffer): Buffer | Error {
    const mended: Buffer[] = [];
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      if (this.isDone || this.#left > 0) {
        end = this.isDone ? bytes.length : Math.min(bytes.length, at + this.#left);
        this.#left -= end - at;
        mended.push(bytes.subarray(at, end));
        continue;
      }
      end = bytes.indexOf(LINE_FEED, at) + 1 || bytes.length;
      this.#line += bytes.toString('latin1', at, end);
      if (this.#line.length > MAX_LINE_BYTES) return broken(`a line is over the limit of ${MAX_LINE_BYTES / 1024} KiB`);
      if (!this.#line.endsWith('\n')) break;
      const line = this.#mendLine(this.#line.trim());
      if (line instanceof Error) return line;
      mended.push(Buffer.from(line));
      this.#line = '';
    }
    return Buffer.concat(mended);
  }

  #mendLine(line: string): string | Error {
    if (this.#expected === 'trailer') {
      this.isDone = line === '';
      return this.isDone ? '\r\n' : '';
    }
    if (this.#expected === 'end of data') {
      this.#expected = 'size';
      return line === '' ? '\r\n' : broken('one is longer than it says');
    }
    const size = SIZE_LINE.exec(line)?.[1];
    if (size === undefined) return broken('a size is no number');
    this.#left = Number.parseInt(size, 16);
    this.#expected = this.#left > 0 ? 'end of data' : 'trailer';
    return `${size}\r\n`;
  }
}
