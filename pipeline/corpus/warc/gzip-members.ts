import { type Gunzip, gunzipSync } from 'node:zlib';

const MEMBER_START = Buffer.from([0x1f, 0x8b, 0x08]);
/** Those three bytes also occur by chance inside a member, about once in 16 MiB. */
const MOST_PIECES = 8;
const MOST_AT_ONCE = 2 ** 22;

interface Piece {
  offset: number;
  bytes: Buffer;
}

/** A member, or bytes that begin none. Then `inflated` is null. */
export interface Member extends Piece {
  inflated: Buffer | null;
}

/** Cuts a stream wherever a member may start, and wherever a piece has passed `maxBytes`. */
async function* cut(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Piece> {
  let parts: Buffer[] = [];
  let [offset, length] = [0, 0];
  const take = (last: Buffer): Piece => {
    const piece = { offset, bytes: parts.length === 0 ? last : Buffer.concat([...parts, last]) };
    offset += piece.bytes.length;
    [parts, length] = [[], 0];
    return piece;
  };
  /** The bytes not yet in `parts`. The last two of a chunk may begin a member's start. */
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    for (let at = rest.indexOf(MEMBER_START, length > 0 ? 0 : 1); at >= 0; at = rest.indexOf(MEMBER_START, 1)) {
      yield take(rest.subarray(0, at));
      rest = rest.subarray(at);
    }
    const searched = rest.subarray(0, 1 - MEMBER_START.length);
    rest = rest.subarray(searched.length);
    if (length + searched.length > maxBytes) yield take(searched);
    else if (searched.length > 0) {
      parts.push(searched);
      length += searched.length;
    }
  }
  if (length + rest.length > 0) yield take(rest);
}

/** Takes the first member off these pieces, or else only the first piece. It takes none if more may complete them. */
function shiftMember(pieces: Piece[], maxBytes: number, mayGrow: boolean): Member | undefined {
  const [first] = pieces;
  for (let count = 1; count <= MOST_PIECES; count++) {
    if (count > pieces.length && mayGrow) return undefined;
    if (count > pieces.length) break;
    try {
      const bytes = count === 1 ? first.bytes : Buffer.concat(pieces.slice(0, count).map((piece) => piece.bytes));
      // With room for all, zlib fills one buffer, and nothing is copied.
      const chunkSize = Math.min(Math.max(statedLength(bytes) + 1, 1024), bytes.length * 64 + 1024, MOST_AT_ONCE);
      const options = { maxOutputLength: maxBytes, chunkSize, info: true };
      const { buffer, engine } = gunzipSync(bytes, options) as unknown as { buffer: Buffer; engine: Gunzip };
      // It stops at a zero after the member. Zeros alone are padding, and any other bytes there are what is left of one.
      const rest = { offset: first.offset + engine.bytesWritten, bytes: bytes.subarray(engine.bytesWritten) };
      pieces.splice(0, count, ...(isPadding(rest.bytes) ? [] : [rest]));
      return { offset: first.offset, bytes: bytes.subarray(0, engine.bytesWritten), inflated: buffer };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR') break;
    }
  }
  pieces.shift();
  return { ...first, inflated: null };
}

const isPadding = (bytes: Buffer): boolean => bytes.every((byte) => byte === 0);

/** A member ends with the length of what it holds. */
const statedLength = (member: Buffer): number => (member.length < 4 ? 0 : member.readUInt32LE(member.length - 4));

/** Each member of a gzip file on its own, so that a broken one costs no other. */
export async function* gzipMembers(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Member> {
  const pieces: Piece[] = [];
  function* complete(mayGrow: boolean): Generator<Member> {
    while (pieces.length > 0) {
      const member = shiftMember(pieces, maxBytes, mayGrow);
      if (!member) return;
      yield member;
    }
  }
  for await (const piece of cut(chunks, maxBytes)) {
    pieces.push(piece);
    yield* complete(true);
  }
  yield* complete(false);
}
