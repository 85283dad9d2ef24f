import { gunzipSync } from 'node:zlib';

const MEMBER_START = Buffer.from([0x1f, 0x8b, 0x08]);
/** Those three bytes also occur by chance inside a member, about once in 16 MiB. */
const MOST_PIECES = 8;

interface Piece {
  offset: number;
  bytes: Buffer;
}

/** Cuts a stream wherever a member may start, and wherever a piece would pass `maxBytes`. */
async function* cut(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Piece> {
  let open: Buffer = Buffer.alloc(0);
  let offset = 0;
  const take = (length: number): Piece => {
    const piece = { offset, bytes: open.subarray(0, length) };
    open = open.subarray(length);
    offset += length;
    return piece;
  };
  for await (const chunk of chunks) {
    const from = Math.max(1, open.length - MEMBER_START.length + 1);
    open = Buffer.concat([open, chunk]);
    for (let at = open.indexOf(MEMBER_START, from); at > 0; at = open.indexOf(MEMBER_START, 1)) yield take(at);
    if (open.length > maxBytes + MEMBER_START.length) yield take(open.length - MEMBER_START.length);
  }
  if (open.length > 0) yield take(open.length);
}

/** Takes the first member off these pieces, or else only the first piece. */
function shiftMember(pieces: Piece[], maxBytes: number): { offset: number; inflated: Buffer | null } {
  const [{ offset }] = pieces;
  for (let count = 1; count <= pieces.length; count++) {
    try {
      const member = Buffer.concat(pieces.slice(0, count).map(({ bytes }) => bytes));
      const inflated = gunzipSync(member, { maxOutputLength: maxBytes });
      pieces.splice(0, count);
      return { offset, inflated };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR') break;
    }
  }
  pieces.shift();
  return { offset, inflated: null };
}

/** Each member of a gzip file on its own, so that a broken one, whose `inflated` is null, costs no other. */
export async function* gzipMembers(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<{ offset: number; inflated: Buffer | null }> {
  const pieces: Piece[] = [];
  for await (const piece of cut(chunks, maxBytes)) {
    if (pieces.push(piece) >= MOST_PIECES) yield shiftMember(pieces, maxBytes);
  }
  while (pieces.length > 0) yield shiftMember(pieces, maxBytes);
}
