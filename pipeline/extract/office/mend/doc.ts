// anydoc reads the deleted text of tracked changes in a .doc as if it stood, and raised digits as if they were on the
// line. The characters are changed in place here, where [MS-DOC] says they are, so that no offset moves.

import { offTheLine } from '../../pdf/spelling.ts';

const FIB = { version: 2, flags: 10, characterPages: 0xfa, pieceTable: 0x1a2 };
const [WORD_97, ENCRYPTED, SECOND_TABLE] = [0xc1, 0x100, 0x200];
const SPRM = { deleted: 0x0800, hidden: 0x083c, script: 0x2a48 };
/** By a property's top three bits. 0 says that the length comes first. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
/** It is not shown, and so takes the place of a character that must go. */
const OPTIONAL_HYPHEN = 0x1f;

interface Piece {
  start: number;
  end: number;
  /** Of a character: 1 or 2. */
  bytes: number;
}

function piecesOf(clx: Buffer): Piece[] {
  let at = 0;
  while (clx[at] === 1) at += 3 + clx.readUInt16LE(at + 1);
  const plc = clx.subarray(at + 5);
  const count = (clx.readUInt32LE(at + 1) - 4) / 12;
  return Array.from({ length: Math.min(count, plc.length) }, (_, n) => {
    const offset = plc.readUInt32LE(4 * (count + 1) + 8 * n + 2);
    const [start, bytes] = offset & 0x4000_0000 ? [(offset & 0x3fff_ffff) / 2, 1] : [offset, 2];
    return { start, end: start + bytes * (plc.readUInt32LE(4 * n + 4) - plc.readUInt32LE(4 * n)), bytes };
  });
}

/** The stretches of the text that have one of the properties in `SPRM`, with the first byte of each property. */
function* runsOf(
  text: Buffer,
  plc: Buffer,
): Generator<{ start: number; end: number; properties: Map<number, number> }> {
  const pages = (plc.length - 4) / 8;
  for (let n = 0; n < pages; n++) {
    const page = text.subarray(512 * (plc.readUInt32LE(4 * (pages + 1 + n)) & 0x3f_ffff)).subarray(0, 512);
    for (let run = 0; run < page[511]; run++) {
      const list = 2 * page[4 * (page[511] + 1) + run];
      const properties = new Map<number, number>();
      for (let at = list + 1; list > 0 && at + 2 <= list + page[list]; ) {
        const sprm = page.readUInt16LE(at);
        if (Object.values(SPRM).includes(sprm) && page[at + 2] & 0x7f) properties.set(sprm, page[at + 2]);
        at += 2 + (OPERAND_BYTES[sprm >> 13] || 1 + page[at + 2]);
      }
      if (properties.size > 0)
        yield { start: page.readUInt32LE(4 * run), end: page.readUInt32LE(4 * run + 4), properties };
    }
  }
}

/**
 * Changes the WordDocument stream. Where a character has one byte, a raised digit is written as a letter that the text
 * does not have. What is returned turns those back, once anydoc has read them.
 */
export function mendDoc(text: Buffer, stream: (name: string) => Buffer | undefined): (read: string) => string {
  const flags = text.readUInt16LE(FIB.flags);
  const table = stream(flags & SECOND_TABLE ? '1Table' : '0Table');
  if (!table || flags & ENCRYPTED || text.readUInt16LE(FIB.version) < WORD_97) return (read) => read;
  const part = (at: number): Buffer => table.subarray(text.readUInt32LE(at)).subarray(0, text.readUInt32LE(at + 4));
  const pieces = piecesOf(part(FIB.pieceTable));
  const used = new Set(
    pieces.flatMap(({ start, end, bytes }) => [
      ...new Set(text.toString(bytes === 1 ? 'latin1' : 'utf16le', start, end)),
    ]),
  );
  const spare = Array.from({ length: 64 }, (_, n) => String.fromCharCode(0xc0 + n)).filter(
    (letter) => !used.has(letter),
  );
  const signs: string[] = [];
  const standIn = (sign: string): string | undefined =>
    spare[signs.includes(sign) ? signs.indexOf(sign) : signs.push(sign) - 1];

  for (const run of runsOf(text, part(FIB.characterPages))) {
    const isGone = run.properties.has(SPRM.deleted) || run.properties.has(SPRM.hidden);
    for (const { start, end, bytes } of pieces.filter((piece) => piece.start < run.end && run.start < piece.end)) {
      const [from, to, encoding] = [
        Math.max(start, run.start),
        Math.min(end, run.end),
        bytes === 1 ? 'latin1' : 'utf16le',
      ] as const;
      const own = text.toString(encoding, from, to);
      const shown = isGone
        ? own.replace(/[ -\uFFFF]/g, String.fromCharCode(OPTIONAL_HYPHEN))
        : offTheLine(own, run.properties.get(SPRM.script) === 1);
      text.write(
        bytes === 1 ? shown.replace(/[\u0100-\uFFFF]/g, (sign, at) => standIn(sign) ?? own[at]) : shown,
        from,
        encoding,
      );
    }
  }
  return (read) => read.replace(/[\xC0-\xFF]/g, (letter) => signs[spare.indexOf(letter)] ?? letter);
}
