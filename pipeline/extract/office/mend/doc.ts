// anydoc reads the deleted text of tracked changes in a .doc as if it stood, raised digits as if they were on the
// line, and the signs of symbol fonts as letters. It misses checkboxes and a double strike. [MS-DOC] says where they are.

import { inSymbolFont, isSymbolFont } from '../../symbols.ts';
import { checkbox } from '../marks.ts';
import { characterStyles, runsOf, SPRM } from './doc-properties.ts';
import { storyIn, withAsides } from './doc-stories.ts';
import { InPlace, type Mended, type Stretch, shifted } from './in-place.ts';
import { isOffTheLine } from './styles.ts';

const FIB = { version: 2, flags: 10, styles: 0xa2, characterPages: 0xfa, fonts: 0x112, pieceTable: 0x1a2 };
const [WORD_97, ENCRYPTED, SECOND_TABLE] = [0xc1, 0x100, 0x200];
/** The state of a form's field that is still at its default. */
const UNSET = 25;
/** It is not shown, and so takes the place of a character that must go. */
const OPTIONAL_HYPHEN = '\x1f';

function piecesOf(clx: Buffer): Stretch[] {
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

function fontNames(table: Buffer): string[] {
  const names: string[] = [];
  for (let at = 4; at < table.length; at += 1 + table[at])
    names.push(table.toString('utf16le', at + 40, at + 1 + table[at]).split('\0')[0]);
  return names;
}

/** The state of a checkbox, from its field's data. Its name lies between the state and the default. */
function isChecked(data: Buffer): boolean {
  const field = data.subarray(0x44);
  if (field.length < 12) return false;
  const state = (field[4] >> 2) & 0x1f;
  return (state === UNSET ? field[14 + 2 * field.readUInt16LE(10)] : state) === 1;
}

/** Writes a checkbox over the field whose data the character at `start` points to, if that is one. */
function mendCheckbox(mended: InPlace, piece: Stretch, start: number, data: Buffer): void {
  const around = {
    ...piece,
    start: Math.max(piece.start, start - 40 * piece.bytes),
    end: Math.min(piece.end, start + 8 * piece.bytes),
  };
  const own = (start - around.start) / piece.bytes;
  mended.change(around, (text) =>
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Word delimits a field with them
    text.replace(/\x13 *FORMCHECKBOX[ \x01\x14]*\x15/g, (field, at) =>
      at < own && own < at + field.length ? checkbox(isChecked(data)).padEnd(field.length, OPTIONAL_HYPHEN) : field,
    ),
  );
}

/** What a text shows: a field has instructions, and then perhaps a result. Fields nest. */
function withoutInstructions(text: string): string {
  const inInstruction: boolean[] = [];
  let hidden = 0;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Word delimits a field with them
  return text.replaceAll(OPTIONAL_HYPHEN, '').replace(/[\x13-\x15]|[^\x13-\x15]+/g, (part) => {
    if (!'\x13\x14\x15'.includes(part)) return hidden > 0 ? '' : part;
    if (part !== '\x13' && inInstruction.pop()) hidden--;
    if (part !== '\x15') inInstruction.push(part === '\x13');
    if (part === '\x13') hidden++;
    return '';
  });
}

/** `text` is the stream "WordDocument". */
export function mendDoc(text: Buffer, stream: (name: string) => Buffer | undefined): Mended {
  const flags = text.readUInt16LE(FIB.flags);
  const tableName = flags & SECOND_TABLE ? '1Table' : '0Table';
  const [table, data] = [stream(tableName), stream('Data')];
  if (!table || flags & ENCRYPTED || text.readUInt16LE(FIB.version) < WORD_97)
    return { streams: {}, held: '', restore: (html) => html };
  const part = (at: number): Buffer => table.subarray(text.readUInt32LE(at)).subarray(0, text.readUInt32LE(at + 4));
  const pieces = piecesOf(part(FIB.pieceTable));
  const mended = new InPlace(text, pieces);
  const fonts = fontNames(part(FIB.fonts));
  const styles = characterStyles(part(FIB.styles));
  for (const { start, end, properties } of runsOf(text, part(FIB.characterPages), styles)) {
    const [deleted, hidden, script] = [SPRM.deleted, SPRM.hidden, SPRM.script].map(
      (sprm) => (properties.get(sprm)?.[0] ?? 0) & 0x7f,
    );
    const symbol = properties.get(SPRM.symbol);
    const position = properties.get(SPRM.position)?.readInt16LE(0) ?? 0;
    const font = fonts[(symbol ?? properties.get(SPRM.font))?.readUInt16LE(0) ?? -1];
    const change = (own: string): string => {
      if (deleted || hidden) return own.replace(/[ -\uFFFF]/g, OPTIONAL_HYPHEN);
      // A sign from the table of symbols is stored as a bracket.
      const stored = symbol ? own.replaceAll('(', String.fromCharCode(symbol.readUInt16LE(2))) : own;
      const shown = isSymbolFont(font) ? inSymbolFont(stored, font) : stored;
      if (script) return shifted(shown, script === 1);
      return isOffTheLine(position, shown) ? shifted(shown, position > 0) : shown;
    };
    const offset = properties.get(SPRM.data);
    const home = data && offset?.length === 4 && pieces.find((each) => each.start <= start && start < each.end);
    if (home && !deleted && !hidden) mendCheckbox(mended, home, start, data.subarray(offset.readUInt32LE(0)));
    if (!(deleted || hidden || script || position || symbol || isSymbolFont(font))) continue;
    for (const piece of pieces.filter((each) => each.start < end && start < each.end))
      mended.change({ ...piece, start: Math.max(start, piece.start), end: Math.min(end, piece.end) }, change);
  }
  const all = mended.restore(pieces.map((piece) => mended.read(piece)).join(''));
  const stories = (['body', 'footnotes', 'endnotes'] as const).map((story) => storyIn(text, story));
  const { table: longer, asides, shown } = withAsides(text, table, part);
  return {
    streams: { WordDocument: text, [tableName]: longer },
    held: [...stories, ...shown].map((story) => withoutInstructions(all.slice(...story))).join(' '),
    asides,
    restore: (html) => mended.restore(html),
  };
}
