// The records and strings of the Workbook stream, as [MS-XLS] defines them.

const [BOF, EOF, CONTINUE] = [0x809, 0x0a, 0x3c];

export interface XlsRecord {
  type: number;
  parts: Buffer[];
}

export interface XlsString {
  text: string;
  /** Where another font sets in. */
  runs: { at: number; font: number }[];
  /** Its record ends before it does. */
  isCut: boolean;
}

/** Each record with those that continue it, up to the end of the sheet, and without the charts inside that. */
export function* recordsFrom(stream: Buffer, start: number): Generator<XlsRecord> {
  for (let [at, depth] = [start, 0]; ; ) {
    if (at + 4 > stream.length) throw new Error('a sheet breaks off');
    const type = stream.readUInt16LE(at);
    const parts: Buffer[] = [];
    do {
      const end = at + 4 + stream.readUInt16LE(at + 2);
      parts.push(stream.subarray(at + 4, end));
      at = end;
    } while (at + 4 <= stream.length && stream.readUInt16LE(at) === CONTINUE);
    if (type === BOF) depth++;
    else if (type === EOF && --depth <= 0) return;
    else if (depth === 1) yield { type, parts };
  }
}

/**
 * Reads strings one after another. One may go on in the next part, with one or two bytes a character anew. Programs
 * other than Excel state wrong lengths and counts, so the end of the record ends a string too.
 */
export function stringReader(parts: Buffer[], start: number, lengthBytes = 2): (knownLength?: number) => XlsString {
  let [part, at] = [0, start];
  const hasMore = (): boolean => {
    while (part < parts.length && at >= parts[part].length) at -= parts[part++].length;
    return part < parts.length;
  };
  const number = (bytes: number): number => {
    let value = 0;
    for (let n = 0; n < bytes && hasMore(); n++) value += parts[part][at++] * 256 ** n;
    return value;
  };
  return (knownLength) => {
    if (!hasMore()) return { text: '', runs: [], isCut: true };
    const length = knownLength ?? number(lengthBytes);
    let flags = number(1);
    const [count, phonetics] = [flags & 8 ? number(2) : 0, flags & 4 ? number(4) : 0];
    let text = '';
    while (text.length < length && part < parts.length) {
      if (at >= parts[part].length) flags = number(1);
      if (part === parts.length) break;
      const end = Math.min(parts[part].length, at + (length - text.length) * (flags & 1 ? 2 : 1));
      text += parts[part].toString(flags & 1 ? 'utf16le' : 'latin1', at, end);
      at = end;
    }
    const runs: XlsString['runs'] = [];
    while (runs.length < count && hasMore()) runs.push({ at: number(2), font: number(2) });
    at += phonetics;
    return { text, runs, isCut: text.length < length };
  };
}
